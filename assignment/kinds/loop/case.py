"""What the checks of a loop are given, and the findings that both kinds of loop share."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import cached_property

from assignment.kinds.causes.clues import numbered_lines
from assignment.kinds.common.checks import Blocked, Case, Unseen
from assignment.kinds.common.crashes import crash_finding, signature_finding
from assignment.kinds.comparison.checks.values import as_number, described
from assignment.kinds.comparison.checks.wording import NO_RETURN_HINT
from assignment.kinds.loop.averages import SLIPS, Averages
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.evidence import ROUNDING, Event, Loop, LoopRun, VerifiedLoop
from assignment.spec.result import Finding


def events(run: LoopRun, kind: str) -> list[Event]:
    return [event for event in run.events if event.kind == kind]


class LoopCase(Case[LoopContract]):
    @property
    def runs(self) -> tuple[LoopRun, ...]:
        """The runs of a loop that works. Otherwise the first check says why, and others skip."""
        if any(self.failures()):
            raise Blocked
        return self._all_runs

    @cached_property
    def _all_runs(self) -> tuple[LoopRun, ...]:
        reported, verified = self.section(Loop).runs, self.section(VerifiedLoop).runs
        if not reported or len(reported) != len(verified):
            raise Unseen
        pairs = zip(reported, verified, strict=True)
        return tuple(LoopRun(**dict(seen), **dict(found)) for seen, found in pairs)

    def failures(self) -> Iterator[Finding]:
        loop = self.section(Loop)
        if loop.unusable:
            yield signature_finding(self.job.program, self.task.takes, loop.unusable)
            return
        for run in self._all_runs:
            if run.crash:
                expected = f"your code runs on {batches_of(run)}"
                yield crash_finding(run.crash, expected, self.definition, self.job.program.code())
            elif not events(run, "forward"):
                yield self.finding(
                    "model unused",
                    "the model is called on each batch",
                    "the model was never called",
                    "use the model and the loader that your function gets as arguments",
                    run.at,
                )

    def device_faults(self) -> Iterator[Finding]:
        """A loop that takes `device` must work where that is a GPU."""
        if (fault := self.section(Loop).device_fault) is None:
            return
        mistake = "tensor left behind"
        found = "a tensor from this line is on the CPU, and is used with one on the GPU"
        hint = "the loader gives its batches on the CPU, and `to` returns a new tensor"
        if fault.kind == "numpy":
            mistake, found = "goes through numpy", "a tensor on the GPU is given to NumPy"
            hint = "NumPy works only on the CPU. Take a plain number out of the tensor first"
        expected = "your code also works if `device` is a GPU, and the model is there"
        yield self.finding(mistake, expected, found, hint, fault.at)

    def blame_uncalled(self, methods: str, finding: Finding) -> Finding:
        """Blame a line such as `optimizer.step`, which names one of `methods` and does nothing."""
        statement = re.compile(rf"\s*[\w.]+\.({methods})\s*(#.*)?")
        for line in numbered_lines(self.job.program.code()):
            if statement.fullmatch(line.text):
                hint = "this line names a method, but does not call it. A call needs parentheses"
                return self.finding(
                    "method not called", finding.expected, finding.found, hint, line.at
                )
        return finding

    def wrong_result(self, run: LoopRun) -> Finding | None:
        """Check the returned number. If it is wrong, name the way of averaging that gives it."""
        is_accuracy, averages = self.task.returns == "accuracy", self._averages(run)
        what = "an accuracy" if is_accuracy else "a mean loss"
        expected = f"{what} of {averages.by_sample:.4f} on {batches_of(run)}"
        if run.result is None or run.result.type == "NoneType":
            found = "None: the function returns nothing"
            return self.finding("no return", expected, found, NO_RETURN_HINT, run.at)
        if (number := as_number(run.result)) is None:
            hint = "combine the batches into one number, and return only that number"
            return self.finding("wrong form", expected, described(run.result), hint, run.at)
        # A training loss is a running figure, which is commonly averaged either way.
        if _gave(run, averages.by_sample) or (self.task.trains and _gave(run, averages.by_batch)):
            return None
        advice = "print the result and the size of each batch. Combine them on paper"
        if is_accuracy:
            advice = "print the predictions for one batch. Is there one class for each label?"
        # On one run, a few samples often give such a number by chance.
        known = (
            (mistake, hint)
            for mistake, formula, hint in SLIPS
            if all(_gave(each, formula(self._averages(each))) for each in self.runs)
        )
        mistake, hint = next(known, ("wrong result", advice))
        return self.finding(mistake, expected, f"{number:.4f}", hint, run.at)

    def _averages(self, run: LoopRun) -> Averages:
        is_accuracy = self.task.returns == "accuracy"
        means = [batch.accuracy if is_accuracy else batch.loss for batch in run.batches]
        return Averages(means, [batch.size for batch in run.batches])


def _gave(run: LoopRun, value: float) -> bool:
    number = as_number(run.result) if run.result else None
    return number is not None and math.isclose(number, value, rel_tol=ROUNDING)


def batches_of(run: LoopRun) -> str:
    return f"batches of {', '.join(str(batch.size) for batch in run.batches)} samples"
