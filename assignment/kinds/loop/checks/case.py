"""What the checks of a loop are given, and the findings that both kinds of loop share."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from assignment.kinds.crashes import crash_finding, signature_finding
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.checks.values import as_number, described
from assignment.kinds.loop.contract import EvaluationLoopTask, TrainingLoopTask
from assignment.kinds.loop.evidence import Event, LoopRun
from assignment.kinds.verdicts import Blocked, Unseen, seen
from assignment.load.program import Program
from assignment.spec.records import Location
from assignment.spec.result import Finding

ROUNDING = 1e-3


def events(run: LoopRun, kind: str) -> list[Event]:
    return [event for event in run.events if event.kind == kind]


@dataclass(frozen=True)
class LoopCase:
    task: TrainingLoopTask | EvaluationLoopTask
    program: Program
    evidence: Evidence

    @property
    def runs(self) -> tuple[LoopRun, ...]:
        """For the checks after the first, which has said why the loop did not run."""
        if any(self.failures()):
            raise Blocked
        return seen(self.evidence.loop).runs

    def failures(self) -> Iterator[Finding]:
        loop = seen(self.evidence.loop)
        if loop.unusable:
            yield signature_finding(self.program, self.task.takes, loop.unusable)
        elif not loop.runs:
            raise Unseen
        for run in loop.runs:
            if run.crash:
                expected = f"it to run on {batches_of(run)}"
                yield crash_finding(run.crash, expected, self.program.definition)
            elif not events(run, "forward"):
                yield self.finding(
                    "model unused",
                    run.at,
                    "the model to be called on each batch",
                    "it was never called",
                    "use the model and the loader that you are passed",
                )

    def finding(
        self, mistake: str, at: Location | None, expected: str, found: str, hint: str
    ) -> Finding:
        place = at or self.program.definition
        return Finding.of(mistake, place, expected=expected, found=found, hint=hint)

    def wrong_result(self, run: LoopRun) -> Finding | None:
        """Name the way of averaging that gives the returned number."""
        is_accuracy = self.task.returns == "accuracy"
        figures = [batch.accuracy if is_accuracy else batch.loss for batch in run.batches]
        sizes = [batch.size for batch in run.batches]
        total = sum(figure * size for figure, size in zip(figures, sizes, strict=True))
        right, by_batch = total / sum(sizes), sum(figures) / len(figures)
        what = "an accuracy" if is_accuracy else "a mean loss"
        expected = f"{what} of {right:.4f} on {batches_of(run)}"
        number = as_number(run.result) if run.result else None
        if number is None:
            found = described(run.result) if run.result else "nothing"
            return self.finding("wrong form", run.at, expected, found, "return just one number")

        def is_about(value: float) -> bool:
            return math.isclose(number, value, rel_tol=ROUNDING)

        # A training loss is a running figure, which is commonly averaged either way.
        if is_about(right) or (isinstance(self.task, TrainingLoopTask) and is_about(by_batch)):
            return None
        slips = (
            (by_batch, "mean of batches", "should the short last batch count as much as the rest?"),
            (total / len(sizes) / sizes[0], "short batch as full", "how big is the last batch?"),
            (total / len(sizes), "divided by batches", "`len(loader)` counts batches, not samples"),
            (sum(figures) / sum(sizes), "divided twice", "a batch's figure is a mean already"),
            (100 * right, "percentage", "return a share from 0 to 1"),
            (total, "not averaged", "this is a total"),
            (sum(figures), "not averaged", "this is a total"),
            (figures[-1], "last batch only", "this is the last batch's figure alone"),
            (figures[0], "first batch only", "is the `return` inside the loop?"),
        )
        mistake, hint = next(
            ((mistake, hint) for value, mistake, hint in slips if is_about(value)),
            ("wrong result", "print each batch's figure and size, and combine them by hand"),
        )
        return self.finding(mistake, run.at, expected, f"{number:.4f}", hint)


def batches_of(run: LoopRun) -> str:
    return f"batches of {', '.join(str(batch.size) for batch in run.batches)} samples"
