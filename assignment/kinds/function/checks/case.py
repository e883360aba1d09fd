"""What the checks of a function or data set are given, and the findings that they share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from assignment.kinds.crashes import crash_finding, signature_finding
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.checks.values import difference
from assignment.kinds.function.checks.wording import Telling, situation, tell
from assignment.kinds.function.contract import ExampleContract
from assignment.kinds.function.evidence import Call, Value
from assignment.kinds.function.examples import SeededExample
from assignment.kinds.job import Job
from assignment.kinds.verdicts import Unseen, seen
from assignment.spec.records import Location
from assignment.spec.result import Finding

NOTHING = Value(type="NoneType", text="None")


class Pair(NamedTuple):
    """One example, with what the student's answer and the solution did on it."""

    trial: SeededExample
    call: Call
    reference: Call


def result_of(call: Call) -> Value:
    return call.outcomes[0].value if call.outcomes else NOTHING


@dataclass(frozen=True)
class ExampleCase:
    job: Job
    task: ExampleContract
    evidence: Evidence
    reference: Evidence | None

    @cached_property
    def pairs(self) -> list[Pair]:
        program = self.job.program
        tried = self.job.plan.trials(program.name, self.task)
        calls = seen(self.evidence.calls).calls
        if len(calls) != len(tried):
            raise Unseen
        if not (self.reference and self.reference.calls):
            raise ValueError(f"{program.name} cannot be judged without the solution's results")
        return [Pair(*row) for row in zip(tried, calls, self.reference.calls.calls, strict=True)]

    def misuse(self) -> Iterator[Finding]:
        """What makes the answer's results beside the point."""
        if unusable := seen(self.evidence.calls).unusable:
            yield signature_finding(self.job.program, self.task.examples[0].inputs, unusable)
            return
        for forbidden in filter(None, (pair.call.forbidden for pair in self.pairs)):
            yield Finding.of(
                "forbidden call",
                forbidden.at or self.job.program.definition,
                expected="your own version, built from simpler operations",
                found=f"a call that uses `{forbidden.name}`",
                hint="writing this step is the task; the docstring says what you may not call",
            )

    def crash(self, pair: Pair) -> Finding | None:
        if pair.call.crash is None:
            return None
        expected = f"it to run {situation(pair.trial)}"
        return crash_finding(pair.call.crash, expected, self.job.program.definition)

    def mismatch(self, pair: Pair, found: Value, name: str) -> Finding | None:
        """How `found` differs from the solution's result, which the student knows as `name`."""
        expected, tolerance = result_of(pair.reference), self.task.tolerance
        if not (differs := difference(expected, found, tolerance)):
            return None
        telling = tell(differs, pair.trial, tolerance, name)
        if differs.kind == "numbers" and _is_reordered(expected, found, tolerance):
            hint = "all the right parts are there: check their order against the docstring"
            telling = telling._replace(mistake="wrong order", hint=hint)
        return self.finding(pair, telling)

    def finding(self, pair: Pair, telling: Telling, at: Location | None = None) -> Finding:
        return Finding.of(
            telling.mistake,
            at or pair.call.at or self.job.program.definition,
            expected=f"{telling.expected}, {situation(pair.trial)}",
            found=telling.found,
            hint=telling.hint,
        )


def _is_reordered(expected: Value, found: Value, tolerance: float) -> bool:
    if not (expected.parts and found.parts and len(found.parts) <= 100):
        return False
    return all(
        any(not difference(wanted, given, tolerance) for given in found.parts)
        for wanted in expected.parts
    )
