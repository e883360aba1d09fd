"""Compare the gradients of a call with the solution's."""

from __future__ import annotations

import math

from assignment.kinds.comparison.checks.case import ExampleCase, Pair, rounding_allowed
from assignment.kinds.comparison.checks.distributions import wrong_distribution
from assignment.kinds.comparison.checks.observations import tolerance_between
from assignment.kinds.comparison.checks.values import (
    difference,
    divided,
    floats,
    typical_size,
    zeroed,
)
from assignment.kinds.comparison.checks.wording import NO_RETURN_HINT, Explanation, explain
from assignment.kinds.comparison.evidence import (
    AUTOGRAD_FUNCTION,
    NOTHING,
    Observation,
    Value,
    as_stored,
)
from assignment.spec.result import Finding

CUT_HINT = (
    "`.detach()`, `.data`, `.item()`, `torch.tensor(...)`, `math`, NumPy and `no_grad` all stop"
    " a gradient. So does a random draw from your values, as in `torch.normal(mean, std)`"
)
PARTLY_CUT_HINT = (
    "which values should keep their gradient, and which should lose it?"
    " `.detach()` stops a gradient, and so do `round` and `argmax`"
)
FORMULA_HINT = "a small term can show more in the gradient than in the result. Check each step"
BY_HAND_HINT = "use the chain rule: the given gradient times your derivative, from what `ctx` keeps"


def wrong_gradient(
    case: ExampleCase, pair: Pair, when: str = "", *, factor: float = 1
) -> Finding | None:
    """Nothing is compared where the solution has no gradient at all."""
    gradients = [each for each in pair.reference.of("gradients") if each.when == when]
    if all(each.value == NOTHING for each in gradients):
        return None
    if crash := pair.call.gradient_crash:
        expected = "your code and `backward()` run when the inputs have `requires_grad=True`"
        return case.crash_on(pair, crash, expected)
    size = typical_size([number for each in gradients for number in floats(each.value)])
    findings = (_wrong_gradient(case, pair, wanted, size, factor) for wanted in gradients)
    return next(filter(None, findings), None)


def _wrong_gradient(
    case: ExampleCase, pair: Pair, wanted: Observation, size: float, factor: float
) -> Finding | None:
    given = pair.call.counterpart(wanted)
    at, name = given.at if given else None, wanted.name
    found = divided(given.value, factor) if given else NOTHING
    tolerance = tolerance_between(case, pair, wanted, given, factor)
    is_by_hand = getattr(case.reference, "base", None) == AUTOGRAD_FUNCTION
    # What should be exactly 0 is as large as the rounding of the other gradients.
    noise = tolerance * size / 10 + rounding_allowed(wanted, given)
    if found == NOTHING:
        if all(abs(number) <= noise for number in floats(wanted.value)) and not wanted.is_random:
            return None
        explanation = Explanation(
            "no gradient",
            f"`backward()` gives a gradient to `{name}`",
            f"`{name}.grad` is None",
            NO_RETURN_HINT if is_by_hand else f"is `{name}` used in the result? {CUT_HINT}",
        )
        return case.finding_on(pair, explanation, at, wanted.when)
    if wanted.is_random or (wanted.distribution and given and given.is_random):
        return wrong_distribution(case, pair, wanted)
    expected = zeroed(found) if wanted.value == NOTHING else wanted.value
    if not (differs := difference(expected, _where_defined(expected, found), tolerance, noise)):
        return None
    explanation = explain(differs, pair.seeded, tolerance, f"{name}.grad")
    explanation = explanation._replace(expected=f"{explanation.expected} for the checks' own loss")
    if explanation.mistake != "not finite":
        is_cut = pair.call.cuts_gradient or not any(floats(found))
        hint = BY_HAND_HINT if is_by_hand else CUT_HINT if is_cut else FORMULA_HINT
        if pair.call.cuts_gradient and pair.reference.cuts_gradient and not is_by_hand:
            at, hint = None, PARTLY_CUT_HINT  # the line that stops a gradient may be right
        if wanted.value == NOTHING:
            hint = f"no gradient should reach `{name}`. Read the docstring again"
        explanation = explanation._replace(mistake="wrong gradient", hint=hint)
    return case.finding_on(pair, explanation, at, wanted.when)


def _where_defined(expected: Value, found: Value) -> Value:
    """Where the solution's gradient is not finite, any is right. Axes of length 1 are free."""
    if not (expected.numbers and found.numbers and len(expected.numbers) == len(found.numbers)):
        return found
    pairs = zip(floats(expected), floats(found), strict=True)
    numbers = [as_stored(got if math.isfinite(want) else want) for want, got in pairs]
    return expected.replace(numbers=numbers)
