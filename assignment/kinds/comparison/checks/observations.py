"""Compare what a call gave and left behind with the solution's: its values and its changes."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from assignment.kinds.comparison.checks.case import ExampleCase, Pair, rounding_allowed
from assignment.kinds.comparison.checks.distributions import wrong_distribution
from assignment.kinds.comparison.checks.values import NOISE, FloatRule, difference, divided, zeroed
from assignment.kinds.comparison.checks.wording import Explanation, part_name
from assignment.kinds.comparison.contract import Precision
from assignment.kinds.comparison.evidence import NOTHING, SIZE, Observation
from assignment.spec.result import Finding

IS_RANDOM = Explanation(
    "random result",
    "the same result on every call",
    "it changes from call to call",
    "when should the random step be off? A module knows its mode from `self.training`",
)


def wrong_value(
    case: ExampleCase, pair: Pair, wanted: Observation, *, factor: float = 1
) -> Finding | None:
    """Compare one observation. A random one is judged by its form and its distribution."""
    given = pair.call.counterpart(wanted)
    if wanted.is_random:
        return wrong_form(case, pair, wanted) or wrong_distribution(case, pair, wanted)
    if given and given.is_random and wanted.distribution:
        # The solution may have a rare result too, which its own draws did not show.
        differs = wrong_distribution(case, pair, wanted)
        return differs and case.finding_on(pair, IS_RANDOM, given.at, wanted.when)
    found = divided(given.value, factor) if given else NOTHING
    tolerance = tolerance_between(case, pair, wanted, given, factor)
    noise = min(NOISE, tolerance / 1000) + rounding_allowed(wanted, given)
    explanation = case.explained(pair, wanted.value, found, wanted.name, tolerance, noise, "any")
    at = given.at if given else None
    return explanation and case.finding_on(pair, explanation, at, wanted.when)


def wrong_form(case: ExampleCase, pair: Pair, wanted: Observation) -> Finding | None:
    """Compare the shapes and types of a random value, unless its size is random too."""
    given, sizes = pair.call.counterpart(wanted), wanted.distribution.get(SIZE, (0,))
    if given is None or sizes[0] != sizes[-1]:
        return None
    expected, found = zeroed(wanted.value), zeroed(given.value)
    rule: FloatRule = "same" if wanted.aspect == "changes" else "any"
    explanation = case.explained(pair, expected, found, wanted.name, 1, float_rule=rule)
    return explanation and case.finding_on(pair, explanation, given.at, wanted.when)


def tolerance_between(
    case: ExampleCase, pair: Pair, wanted: Observation, given: Observation | None, factor: float = 1
) -> float:
    """The strict tolerance holds only where both sides worked in float64, with no fitted scale."""
    is_double = given and wanted.precision == given.precision == "double" and abs(factor) == 1
    rough: Precision = "single" if pair.seeded.example.extreme else "mixed"
    return case.task.tolerance_at("double" if is_double else rough)


def wrong_change(case: ExampleCase, pair: Pair, name: str) -> Finding | None:
    """An argument that the solution changes must end up as the solution leaves it."""
    wanted, given = (
        next((each for each in call.of("changes") if each.name == name), None)
        for call in (pair.reference, pair.call)
    )
    if wanted is None:  # on this example, the solution left it alone
        if given is None:
            return None
        return wrong_value(
            case, pair, given.replace(value=given.before or NOTHING, distribution={})
        )
    if given is not None:
        return None if wanted.is_random else wrong_value(case, pair, wanted)
    if not (differs := difference(wanted.value, wanted.before or NOTHING, 1e-6)):
        return None
    expected = f"`{part_name(name, differs.path)}` is changed"
    hint = "`x = ...` only names a new value. Which line changes the object that you are given?"
    if getattr(pair.seeded.example.inputs[name], "make", None) == "generator":
        hint += " A generator can be read only once"
    explanation = Explanation(
        "argument not changed", expected, "it is the same after the call", hint
    )
    return case.finding_on(pair, explanation, case.definition)


def changed_arguments(case: ExampleCase, allowed: Collection[str] = ()) -> Iterator[Finding]:
    for pair in case.pairs:
        for name, at in pair.call.changed.items():
            if name in allowed:
                continue
            is_input = name in pair.seeded.example.inputs
            expected = f"{f'`{name}`' if is_input else name} is the same after the call"
            found = "your function changed the caller's value (in place)"
            hint = "`x -= y`, `x[i] = y`, `x.sub_(y)` and `x.append(y)` all change the original"
            yield case.finding("changes argument", expected, found, hint, at)
