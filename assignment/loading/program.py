"""The part of a submission that one task needs."""

from __future__ import annotations

from typing import Literal

from assignment.records import Block, Location, Record


class Problem(Record):
    """Why there is nothing to run."""

    kind: Literal["missing", "syntax", "unreadable"]
    message: str
    hint: str = ""
    at: Location | None = None


class Program(Record):
    name: str
    definition: Location | None = None
    problem: Problem | None = None
    folder: str = ""  # the only folder of the submission that the running code may read

    def code(self) -> list[Block]:
        """The student's own lines that run or hold the problem, as they wrote them."""
        return []
