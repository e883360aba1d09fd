"""The base of every file and message that the kit validates, and the pieces they share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

Shape = tuple[int, ...]
RecordT = TypeVar("RecordT", bound="Record")


class Record(BaseModel):
    # Schemas are built on first use, so that a command pays only for the records it touches.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    def replace(self: RecordT, **changes: object) -> RecordT:
        """A copy with some fields changed. Unlike `model_copy`, it is validated."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | changes)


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


def block_holding(code: Iterable[Block], at: Location) -> Block | None:
    for block in code:
        same_text = (block.at.file, block.at.cell) == (at.file, at.cell)
        if same_text and 0 <= at.line - block.at.line <= block.source.count("\n"):
            return block
    return None


def source_line(code: Iterable[Block], at: Location) -> str | None:
    block = block_holding(code, at)
    return block.source.split("\n")[at.line - block.at.line] if block else None
