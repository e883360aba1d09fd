"""The checks of a function. An answer whose ordinary results are wrong earns none of the rest."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from assignment.kinds.common.checks import Blocked, Check, first
from assignment.kinds.comparison.checks import observations
from assignment.kinds.comparison.checks.case import ExampleCase, Pair
from assignment.kinds.comparison.checks.distributions import MAIN_STATISTICS, wrong_distribution
from assignment.kinds.comparison.checks.gradients import wrong_gradient
from assignment.kinds.comparison.checks.values import divided, factor_between, floats
from assignment.kinds.comparison.checks.wording import Explanation
from assignment.kinds.comparison.evidence import NOTHING, Observation
from assignment.kinds.function import outcomes
from assignment.kinds.function.contract import FunctionTask
from assignment.spec.result import Finding


class FunctionCase(ExampleCase[FunctionTask]):
    @cached_property
    def returns_something(self) -> bool:
        """If the solution does not, what an answer returns is ignored."""
        results = (each.value for pair in self.pairs for each in pair.reference.outcomes)
        return any(result != NOTHING for result in results)

    @cached_property
    def must_change(self) -> set[str]:
        """The arguments that the solution changes as part of its work."""
        if self.task.in_place and self.returns_something:
            return set()
        return self.changed_by_solution

    @cached_property
    def factor(self) -> float:
        """The student's choice of sign or scale, where they have one. It suits every example."""
        fitted = (
            factor_between(floats(pair.reference.result), floats(pair.call.result))
            for pair in self.pairs
        )
        factor = next(filter(None, fitted), 1.0) if self.task.up_to else 1.0
        return factor if self.task.up_to == "scale" else math.copysign(1, factor)

    @cached_property
    def wrong_values(self) -> list[Finding]:
        found = _wrong_results(self, extreme=False, with_gradients=not self.task.gradients)
        return first(chain(self.misuse(), found))

    @property
    def ordinary(self) -> list[Pair]:
        return [pair for pair in self.pairs if not pair.seeded.example.extreme]

    def require_values(self) -> None:
        if self.wrong_values:
            raise Blocked

    def summarised(self, pair: Pair) -> list[Observation]:
        """What is judged by its distribution, because it has too many outcomes to count."""
        results = [] if pair.reference.has_few_outcomes else pair.reference.of("values")
        changes = [each for each in pair.reference.of("changes") if each.name in self.must_change]
        return [*results, *changes] if self.task.draws else []


def values(case: FunctionCase) -> list[Finding]:
    return case.wrong_values


def variety(case: FunctionCase) -> list[Finding]:
    case.require_values()
    return first(each for pair in case.ordinary for each in _uneven(case, pair))


def extremes(case: FunctionCase) -> list[Finding]:
    case.require_values()
    # Where ordinary gradients are wrong, these would only repeat that.
    return first(_wrong_results(case, extreme=True, with_gradients=not gradients(case)))


def gradients(case: FunctionCase) -> list[Finding]:
    case.require_values()
    return first(wrong_gradient(case, pair, factor=case.factor) for pair in case.ordinary)


def arguments(case: FunctionCase) -> list[Finding]:
    case.require_values()
    return first(observations.changed_arguments(case, case.must_change))


def _uneven(case: FunctionCase, pair: Pair) -> Iterator[Finding | None]:
    if pair.reference.has_few_outcomes and case.returns_something:
        yield outcomes.uneven_outcomes(case, pair)
    for wanted in case.summarised(pair):
        yield wrong_distribution(case, pair, wanted)


def _wrong_results(
    case: FunctionCase, *, extreme: bool, with_gradients: bool
) -> Iterator[Finding | None]:
    pairs = [pair for pair in case.pairs if pair.seeded.example.extreme == extreme]
    for pair in pairs:
        yield from _faults(case, pair)
    if case.task.draws and case.returns_something and not extreme:
        yield outcomes.constant_result(case)
    for pair in pairs if with_gradients else ():
        yield wrong_gradient(case, pair, factor=case.factor)


def _faults(case: FunctionCase, pair: Pair) -> Iterator[Finding | None]:
    task = case.task
    yield case.crash(pair)
    if case.returns_something and not task.draws:
        yield from _mismatches(case, pair)
    elif case.returns_something and pair.reference.has_few_outcomes:
        yield outcomes.impossible_outcome(case, pair)
    for name in sorted(case.must_change):
        yield observations.wrong_change(case, pair, name)
    for wanted in case.summarised(pair):
        yield observations.wrong_form(case, pair, wanted)
        yield wrong_distribution(case, pair, wanted, MAIN_STATISTICS)
    yield from _side_effects(case, pair)


def _side_effects(case: FunctionCase, pair: Pair) -> Iterator[Finding]:
    for name in pair.call.replaced if case.must_change else ():
        if name in pair.reference.updated:
            explanation = Explanation(
                "parameter replaced",
                f"the parameter `{name}` itself is changed",
                "a new one is put in its place",
                "the model still holds the old parameter. Change that one in place",
            )
            yield case.finding_on(pair, explanation, case.definition)
    if pair.call.leaves_gradients_off and not pair.reference.leaves_gradients_off:
        yield case.finding(
            "gradients left off",
            "a model can still be trained afterwards",
            "gradients were still turned off after the function returned",
            "turn gradients off only for one block of code",
        )


def _mismatches(case: FunctionCase, pair: Pair) -> Iterator[Finding | None]:
    factor = case.factor
    rescaled = f" (after dividing your result by {factor:.3g})" if factor != 1 else ""
    for result in [outcome.value for outcome in pair.call.outcomes] or [NOTHING]:
        if finding := case.mismatch(pair, divided(result, factor), "result"):
            yield finding.with_note(rescaled)
    for wanted in pair.reference.of("values") if case.task.float64 else ():
        yield observations.wrong_value(case, pair, wanted, factor=factor)


CHECKS: dict[str, Check[FunctionCase]] = {
    "values": Check("the results are right", values),
    "variety": Check("each possible result appears about as often as it should", variety),
    "extremes": Check("the results are right for very large and very small inputs", extremes),
    "gradients": Check("the gradients are right", gradients),
    "arguments": Check("the function does not change its arguments", arguments),
}
