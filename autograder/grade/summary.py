"""What `grade` says at the end."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assignment.text import listed, printable, shell_word, shortened
from autograder.grade.out_folder import ResultMetadata
from autograder.grade.plan import GradingPlan
from autograder.spec.results import DROPPED, ClassRecord, Confinement
from autograder.spec.rubric import Rubric

LISTED = 20
LINE_LENGTH = 300


@dataclass(frozen=True)
class GradeSummary:
    run: ClassRecord
    out: Path
    results: dict[str, ResultMetadata]
    before: dict[str, ResultMetadata]  # as the run found them
    plan: GradingPlan
    faults: dict[str, str]  # why a student has no result
    rubric: Rubric
    confinement: Confinement
    held: Sequence[str]  # why a file of the class still has its earlier content

    @property
    def changed(self) -> tuple[str, ...]:
        """The students whose results this run wrote."""
        return tuple(work.student for work in self.plan.to_grade if work.student in self.results)

    @property
    def errors(self) -> tuple[str, ...]:
        """The students whose result is not whole, through no fault of theirs."""
        failed = [
            student
            for student, result in self.results.items()
            if any(flag.kind == "error" for flag in result.flags)
        ]
        return (*failed, *self.faults, *self.run.outdated)

    def text(self) -> str:
        return "\n".join(printable(line.replace("\n", " ")) for line in self._lines())

    def _lines(self) -> Iterator[str]:
        count, unchanged = len(self.results), len(self.results) - len(self.changed)
        students = f"{count} student{'s' * (count != 1)}"
        yield f"{self.run.lab}: {students}, {len(self.changed)} graded now, {unchanged} unchanged."
        current = (it for student, it in self.results.items() if student not in self.run.outdated)
        if scores := [it.score for it in current if it.score is not None]:
            yield (
                f"Scores out of {self.rubric.max_score:g}: mean {statistics.fmean(scores):.1f}, "
                f"median {statistics.median(scores):g}, from {min(scores):g} to {max(scores):g}."
            )
        if questions := [name for name, most in self.rubric.question_points.items() if most]:
            review = f"autograder review {shell_word(self.out)}"
            yield f"These scores do not include {', '.join(questions)}. To mark them: {review}"
        yield from self._class_changes()
        if self.confinement == "none":
            yield "Student code ran without confinement."
        yield from _section("Files that match no student", list(self.run.unmatched))
        yield from _section("Nothing to grade", self._flagged("missing"))
        yield from _section("Needs a look", self._needing_a_look())
        faults = [f"{student}: {why}" for student, why in self.faults.items()]
        yield from _section("Grader errors", self._flagged("error")[:LISTED] + faults)
        yield from (f"Out of date: {why}." for why in self.held)
        yield f"Results: {self.out / 'index.html'} and {self.out / 'grades.csv'}"
        yield f"Next: autograder export {shell_word(self.out)} --to csv   (or canvas, moodle)"

    def _class_changes(self) -> Iterator[str]:
        if kept := self.plan.kept:
            names = listed(kept, LISTED)
            yield f"Kept from earlier downloads (--drop-others takes them out): {names}"
        if dropped := self.plan.dropped:
            yield f"Moved out of the class, to {self.out / DROPPED}: {listed(dropped, LISTED)}"
        if outdated := self.run.outdated:
            yield (
                "Graded by an earlier lab or rubric, so left out of exports until you grade their "
                f"download again: {listed(outdated, LISTED)}"
            )
        yield from _section("Changed work, with a lower score", list(self._lowered_scores()))

    def _lowered_scores(self) -> Iterator[str]:
        for student in self.changed:
            old, new = self.before.get(student), self.results[student]
            if not (old and old.work and new.work and old.work.digest != new.work.digest):
                continue
            if old.score and new.score is not None and new.score < old.score:
                yield f"{student}: {new.score:g}, where it was {old.score:g}"

    def _needing_a_look(self) -> list[str]:
        """Every such flag, with tampering first. The other two kinds have their own sections."""
        kinds = {flag.kind for result in self.results.values() for flag in result.flags}
        others = kinds - {"tampering", "missing", "error"}
        return self._flagged("tampering") + self._flagged(*others)

    def _flagged(self, *kinds: str) -> list[str]:
        return [
            f"{student}: {flag.message}"
            for student, result in self.results.items()
            for flag in result.flags
            if flag.kind in kinds
        ]


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"{title}:"
        yield from (f"  {shortened(line, LINE_LENGTH)}" for line in lines)
