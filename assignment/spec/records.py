"""The base of every file and message that the kit validates, and the pieces they share."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict

Shape = tuple[int, ...]


class Record(BaseModel):
    # Schemas are built on first use, so that a command pays only for the records it touches.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class Location(Record):
    """A line of a student's file. In a notebook, `cell` counts all cells from 1."""

    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return f"{self.file}, cell {self.cell}, line {self.line}"


class Block(Record):
    """Consecutive lines of a student's code, starting at `at`."""

    at: Location
    source: str
