"""The one record that feeds the terminal, JSON, pages and gradebooks."""

from __future__ import annotations

from typing import Literal

from assignment.spec.records import Block, Location, Record, Shape, source_line

Status = Literal["passed", "failed", "skipped", "error"]


class Finding(Record):
    file: str | None = None
    line: int | None = None
    cell: int | None = None
    expected: str
    found: str
    hint: str
    mistake: str  # a short, stable name for the kind of mistake, to group students by

    @classmethod
    def of(
        cls, mistake: str, at: Location | None, *, expected: str, found: str, hint: str
    ) -> Finding:
        return cls(mistake=mistake, expected=expected, found=found, hint=hint, **dict(at or ()))

    def with_note(self, note: str) -> Finding:
        """The same finding, with `note` added to what was found."""
        return self.replace(found=self.found + note)

    @property
    def at(self) -> Location | None:
        if self.file is None or self.line is None:
            return None
        return Location(file=self.file, line=self.line, cell=self.cell)


class CheckResult(Record):
    status: Status
    title: str
    score: int | float | None = None
    max_score: int | float | None = None
    credit: float = 0  # the share of the points earned, from 0 to 1
    findings: tuple[Finding, ...] = ()


class Stage(Record):
    """One operation of a model as it ran, for summaries and diagrams."""

    name: str
    shape: Shape  # with the batch axis
    kinds: tuple[str, ...] = ()
    parameters: int = 0  # a parameter used twice is counted at its first stage
    inputs: tuple[int, ...] = ()  # earlier stages, by index; stage 0 is the input
    at: Location | None = None


class TaskResult(Record):
    title: str
    score: int | float | None = None
    max_score: int | float | None = None
    checks: dict[str, CheckResult]
    definition: Location | None = None
    code: tuple[Block, ...] = ()  # the student's own lines that this task ran
    stages: tuple[Stage, ...] = ()  # after a crash, those before it
    loss_curve: tuple[float, ...] = ()
    metrics: dict[str, float] = {}  # such as "accuracy" and "parameters", for a leaderboard

    @property
    def passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks.values())

    def source_line(self, at: Location) -> str | None:
        return source_line(self.code, at)


class Result(Record):
    format: Literal[1] = 1
    lab: str
    tasks: dict[str, TaskResult]
    notes: tuple[str, ...] = ()  # for the student, such as which of two files counted

    @property
    def passed(self) -> bool:
        return all(task.passed for task in self.tasks.values())

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True, indent=1)
