"""What `grade` says at the end."""

from __future__ import annotations

import shlex
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from assignment.text import printable, shortened
from autograder.batch.out_folder import Receipt
from autograder.results import Confinement, RunRecord

LISTED = 20
LINE_LENGTH = 300


@dataclass(frozen=True)
class Summary:
    run: RunRecord
    out: Path
    receipts: dict[str, Receipt]
    changed: tuple[str, ...]  # the students whose results this run wrote
    max_score: float
    confinement: Confinement

    @property
    def errors(self) -> tuple[str, ...]:
        """The students who have no score, through the grader's own fault."""
        return tuple(student for student, kept in self.receipts.items() if kept.score is None)

    def text(self) -> str:
        return "\n".join(printable(line.replace("\n", " ")) for line in self._lines())

    def _lines(self) -> Iterator[str]:
        count, unchanged = len(self.receipts), len(self.receipts) - len(self.changed)
        students = f"{count} student{'s' * (count != 1)}"
        yield f"{self.run.lab}: {students}, {len(self.changed)} graded now, {unchanged} unchanged."
        if scores := [kept.score for kept in self.receipts.values() if kept.score is not None]:
            yield (
                f"Scores out of {self.max_score:g}: mean {statistics.fmean(scores):.1f}, "
                f"median {statistics.median(scores):g}, from {min(scores):g} to {max(scores):g}."
            )
        if self.confinement == "none":
            yield "Student code ran without confinement."
        yield from _section("Files that match no student", list(self.run.unmatched))
        yield from _section("Nothing to grade", self._flagged("missing"))
        looks = self._flagged("limit", "ambiguous", "unreadable")
        more = [f"and {len(looks) - LISTED} more"] if len(looks) > LISTED else []
        yield from _section("Needs a look", looks[:LISTED] + more)
        yield from _section("Grader errors, so no score yet", self._flagged("error")[:LISTED])
        yield f"Results: {self.out / 'index.html'} and {self.out / 'grades.csv'}"
        yield f"Next: autograder export {shlex.quote(str(self.out))} --to csv   (or canvas, moodle)"

    def _flagged(self, *kinds: str) -> list[str]:
        return [
            f"{student}: {flag.message}"
            for student, kept in self.receipts.items()
            for flag in kept.flags
            if flag.kind in kinds
        ]


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"{title}:"
        yield from (f"  {shortened(line, LINE_LENGTH)}" for line in lines)
