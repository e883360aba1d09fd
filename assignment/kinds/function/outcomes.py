"""Compare a random function with the solution by its outcomes, however it draws them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from assignment.kinds.comparison.checks.case import ExampleCase, Pair
from assignment.kinds.comparison.checks.distributions import NOT_RANDOM
from assignment.kinds.comparison.checks.values import difference, floats
from assignment.kinds.comparison.checks.wording import MAX_SHOWN, Explanation
from assignment.kinds.comparison.evidence import Outcome, Value
from assignment.spec.result import Finding

SURPRISE = 21  # luck is ruled out at odds of about e**21, or a billion, to one


def impossible_outcome(case: ExampleCase, pair: Pair) -> Finding | None:
    """Find an outcome that the solution never gives."""
    possible, tolerance = pair.reference.outcomes, case.task.tolerance_at("single")
    outcomes = pair.call.outcomes
    odd = [it for it in outcomes if _first_match(it.value, possible, tolerance) is None]
    if not (odd or pair.call.has_more_outcomes):
        return None
    for outcome in outcomes if odd else ():
        differs = difference(possible[0].value, outcome.value, tolerance)
        if differs and (differs.kind != "numbers" or len(possible) == 1):
            return case.mismatch(pair, outcome.value, "result")
    found = "many other results"
    if not pair.call.has_more_outcomes:
        wrong, calls = (sum(it.count for it in each) for each in (odd, outcomes))
        found = f"{wrong:,} of {calls:,} calls gave something else"
        if 0 < len(numbers := floats(odd[0].value)) <= MAX_SHOWN:
            found += f", such as {', '.join(f'{number:.4g}' for number in numbers)}"
    expected = "only results that the docstring allows"
    hint = pair.seeded.example.hint or "print a few results on a very small input"
    return case.finding_on(pair, Explanation("impossible outcome", expected, found, hint))


def constant_result(case: ExampleCase) -> Finding | None:
    """Find an answer that never varies. Its one result is allowed, but it is not random."""
    pair = next((pair for pair in case.pairs if len(pair.reference.outcomes) > 1), None)
    if pair is None or any(len(other.call.outcomes) > 1 for other in case.pairs):
        return None
    return case.finding_on(pair, NOT_RANDOM)


def uneven_outcomes(case: ExampleCase, pair: Pair) -> Finding | None:
    possible, tolerance = pair.reference.outcomes, case.task.tolerance_at("single")
    wanted = _counts(possible, possible, tolerance)
    found = _counts(pair.call.outcomes, possible, tolerance)
    # An outcome is missed only if luck cannot explain its absence.
    if any(not found[key] and count > SURPRISE for key, count in wanted.items()):
        explanation = Explanation(
            "missing outcomes",
            "every result that the docstring allows",
            f"{len(found)} of the {len(wanted)} possible results in {found.total():,} calls",
            "does each choice get its own random number? Can it reach both ends of its range?",
        )
    elif _disagreement(wanted, found) > _most_by_luck(len(wanted) - 1):
        explanation = Explanation(
            "uneven outcomes",
            "each result about as often as the docstring says",
            f"some results appear much too often in {found.total():,} calls",
            "check the probability of each choice. Rounding a float makes the two ends less likely",
        )
    else:
        return None
    return case.finding_on(pair, explanation)


def _counts(
    outcomes: Sequence[Outcome], possible: Sequence[Outcome], tolerance: float
) -> Counter[int | None]:
    """How often each possible outcome came, by its index. None counts all others."""
    counts: Counter[int | None] = Counter()
    for outcome in outcomes:
        counts[_first_match(outcome.value, possible, tolerance)] += outcome.count
    return counts


def _first_match(value: Value, possible: Sequence[Outcome], tolerance: float) -> int | None:
    matching = (
        index
        for index, candidate in enumerate(possible)
        if _could_be(candidate.value, value, tolerance)
        and not difference(candidate.value, value, tolerance)
    )
    return next(matching, None)


def _could_be(candidate: Value, value: Value, tolerance: float) -> bool:
    """A cheap comparison that rules most candidates out."""
    if not (candidate.numbers and value.numbers):
        return True
    pairs = zip(map(float, candidate.numbers), map(float, value.numbers), strict=False)
    largest = max(map(abs, map(float, candidate.numbers)))
    return not any(abs(want - got) > 2 * tolerance * largest + 1e-6 for want, got in pairs)


def _disagreement(wanted: Counter[int | None], found: Counter[int | None]) -> float:
    """The chi-squared statistic of two samples."""
    ratio = math.sqrt(found.total() / wanted.total())
    return sum((n * ratio - found[k] / ratio) ** 2 / (n + found[k]) for k, n in wanted.items())


def _most_by_luck(freedom: int) -> float:
    """Laurent and Massart's bound on the tail of the chi-squared distribution."""
    return freedom + 2 * math.sqrt(freedom * SURPRISE) + 2 * SURPRISE
