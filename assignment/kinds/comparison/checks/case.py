"""What the checks that compare an answer with the solution are given, and findings they share."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from assignment.kinds.common.checks import Case, Unseen
from assignment.kinds.common.crashes import crash_finding, signature_finding
from assignment.kinds.comparison.checks.values import NOISE, FloatRule, difference, type_difference
from assignment.kinds.comparison.checks.wording import Explanation, explain, situation
from assignment.kinds.comparison.contract import ExampleContract
from assignment.kinds.comparison.evidence import Call, Calls, Observation, Value
from assignment.kinds.comparison.examples import SeededExample, seeded_examples
from assignment.spec.failures import Crash
from assignment.spec.records import Location
from assignment.spec.result import Finding

FORBIDDEN = "forbidden call"
WORSE_ROUNDING = 10


class Pair(NamedTuple):
    """One example, with what the student's answer and the solution did on it."""

    seeded: SeededExample
    call: Call
    reference: Call


ExampleT = TypeVar("ExampleT", bound=ExampleContract)


class ExampleCase(Case[ExampleT]):
    @cached_property
    def pairs(self) -> list[Pair]:
        examples, calls = seeded_examples(self.job), self.section(Calls).calls
        if len(calls) != len(examples):
            raise Unseen
        if not isinstance(self.reference, Calls) or len(self.reference.calls) < len(calls):
            name = self.job.program.name
            raise ValueError(f"{name} cannot be judged without the solution's results")
        return [Pair(*row) for row in zip(examples, calls, self.reference.calls, strict=False)]

    @property
    def changed_by_solution(self) -> set[str]:
        return {each.name for pair in self.pairs for each in pair.reference.of("changes")}

    def misuse(self) -> Iterator[Finding]:
        """A wrong signature or a forbidden call, either of which makes the results worthless."""
        seen, wanted = self.section(Calls), self.reference
        if isinstance(wanted, Calls) and wanted.base and seen.base != wanted.base:
            name = self.job.program.name
            expected, found = f"`{name}` is a subclass of `{wanted.base}`", f"`{name}` is not one"
            hint = "keep the `class` line of the starter file"
            yield self.finding("wrong base class", expected, found, hint)
        elif seen.unusable:
            yield signature_finding(self.job.program, self.task.takes, seen.unusable)
        else:
            yield from self.forbidden_calls()

    def forbidden_calls(self) -> Iterator[Finding]:
        expected = "your own version, made from simpler operations"
        hint = "your task is to write this step. The docstring lists what you must not call"
        for call in filter(None, (pair.call.forbidden for pair in self.pairs)):
            found = f"a call that uses `{call.name}`"
            yield self.finding(FORBIDDEN, expected, found, hint, call.at)

    def situation(self, pair: Pair) -> str:
        return situation(pair.seeded)

    def crash(self, pair: Pair) -> Finding | None:
        crash = pair.call.crash
        return self.crash_on(pair, crash, "your code runs") if crash else None

    def crash_on(self, pair: Pair, crash: Crash, expected: str) -> Finding:
        expected = f"{expected} {self.situation(pair)}".strip()
        finding = crash_finding(crash, expected, self.definition, self.job.program.code())
        return finding.replace(hint=_about_hidden(pair.seeded) + finding.hint)

    def mismatch(
        self, pair: Pair, found: Value, name: str, float_rule: FloatRule = "or wider"
    ) -> Finding | None:
        """How `found` differs from the solution's result, which the student knows as `name`."""
        expected, tolerance = pair.reference.result, self.task.tolerance_at("single")
        noise = NOISE + max(map(rounding_allowed, pair.reference.of("values")), default=0)
        explanation = self.explained(pair, expected, found, name, tolerance, noise, float_rule)
        return explanation and self.finding_on(pair, explanation)

    def explained(
        self,
        pair: Pair,
        expected: Value,
        found: Value,
        name: str,
        tolerance: float,
        noise: float = NOISE,
        float_rule: FloatRule | None = None,
    ) -> Explanation | None:
        """Say how the values differ. With a `float_rule`, compare their types too."""
        differs = difference(expected, found, tolerance, noise)
        if not differs and float_rule and self.task.types:
            differs = type_difference(expected, found, float_rule)
        if not differs:
            return None
        explanation = explain(differs, pair.seeded, tolerance, name)
        if differs.kind == "numbers" and _is_reordered(expected, found, tolerance):
            hint = "all the parts are right, but their order is not. Read the docstring again"
            explanation = explanation._replace(mistake="wrong order", hint=hint)
        return explanation

    def finding_on(
        self, pair: Pair, explanation: Explanation, at: Location | None = None, when: str = ""
    ) -> Finding:
        """A finding that also says which example it is about."""
        mistake, expected, found, hint = explanation
        expected = ", ".join(filter(None, [expected, when, self.situation(pair)]))
        hint = _about_hidden(pair.seeded) + hint
        return self.finding(mistake, expected, found, hint, at or pair.call.at)


def rounding_allowed(wanted: Observation, given: Observation | None = None) -> float:
    """An answer that works in float32 may round worse than the solution does there."""
    return 0 if given and given.precision == "double" else WORSE_ROUNDING * wanted.rounding


def _about_hidden(seeded: SeededExample) -> str:
    """Words that say what a hidden example is about. Its hint is all that a student reads."""
    return "" if seeded.public or not seeded.example.about else f"try {seeded.example.about}: "


def _is_reordered(expected: Value, found: Value, tolerance: float) -> bool:
    """Whether a sequence has all the right parts, in any order."""
    left = list(found.parts or ())
    if expected.keys or not (expected.parts and 0 < len(left) <= 100):
        return False
    for wanted in expected.parts:
        matches = (at for at, given in enumerate(left) if not difference(wanted, given, tolerance))
        if (at := next(matches, None)) is None:
            return False
        del left[at]
    return True
