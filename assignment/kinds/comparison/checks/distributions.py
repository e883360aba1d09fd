"""Compare a random result with the solution's by its distribution, however it is drawn.

Each statistic gets a two-sample Kolmogorov-Smirnov test. For two samples of n draws from one
distribution, the chance of a distance d or more is at most e * exp(-n * d**2) (Wei and Dudley).
That bound is shared among all the tests of a task.
"""

from __future__ import annotations

import math

from assignment.kinds.comparison.checks.case import ExampleCase, Pair
from assignment.kinds.comparison.checks.wording import Explanation
from assignment.kinds.comparison.evidence import (
    MOST_SUMMARISED,
    OF_TWO_DRAWS,
    QUANTILES,
    REPETITION,
    SCALE,
    Observation,
)
from assignment.spec.result import Finding

BAD_LUCK = 1e-7  # the most chance that a right answer fails
MAIN_STATISTICS = 5  # the size, share of zeros, scale and mean of the result, and its noise
ROUNDING = 1e-4
NOT_RANDOM = Explanation(
    "not random",
    "results that change",
    "the same result on every call",
    "choose new random numbers on every call. Do not set a seed inside your code",
)


def wrong_distribution(
    case: ExampleCase, pair: Pair, wanted: Observation, statistics: int | None = None
) -> Finding | None:
    """Compare each statistic of the draws. With `statistics`, only so many of the first count."""
    given = pair.call.counterpart(wanted)
    tests = sum(len(it.distribution) for each in case.pairs for it in each.reference.observations)
    draws = min(case.task.draws, MOST_SUMMARISED)
    scale = wanted.distribution.get(SCALE, (0,))[QUANTILES // 2]
    for name, quantiles in list(wanted.distribution.items())[:statistics]:
        found = given.distribution.get(name) if given else None
        steps = steps_allowed(draws // 2 if name.startswith(OF_TWO_DRAWS) else draws, tests)
        if found and are_alike(quantiles, found, steps, scale):
            continue
        if wanted.is_random and given and not given.is_random:
            return case.finding_on(pair, NOT_RANDOM, given.at, wanted.when)
        subject = f"{wanted.name}.grad" if wanted.aspect == "gradients" else wanted.name
        explanation = Explanation(
            "wrong distribution",
            f"in `{subject}`, {name} is {_usual(quantiles)}",
            f"it is {_usual(found)}" if found else "there is no such value",
            pair.seeded.example.hint
            or "which distribution does the docstring name? Does each value get its own draw?",
        )
        if found and REPETITION in name:
            is_more = found[QUANTILES // 2] > quantiles[QUANTILES // 2]
            explanation = explanation._replace(
                expected=f"random numbers in `{subject}` are shared only as the docstring says",
                found=f"they repeat {'more' if is_more else 'less'}, between samples or channels",
                hint="check your probabilities and the shape of your random numbers. "
                "Broadcasting repeats them",
            )
        return case.finding_on(pair, explanation, given.at if given else None, wanted.when)
    return None


def steps_allowed(draws: int, tests: int) -> int:
    """By how many quantiles two samples may be apart before luck is ruled out."""
    distance = math.sqrt(math.log(math.e * max(1, tests) / BAD_LUCK) / draws)
    return math.ceil((QUANTILES - 1) * distance * draws / (draws - 1))


def are_alike(one: tuple[float, ...], other: tuple[float, ...], steps: int, scale: float) -> bool:
    """Values that differ only by rounding count as equal."""
    return all(
        low <= high + ROUNDING * (abs(high) + scale)
        for first, second in [(one, other), (other, one)]
        for low, high in zip(first, second[steps:], strict=False)
    )


def _usual(quantiles: tuple[float, ...]) -> str:
    low, high = (f"{quantiles[place]:.3g}" for place in (QUANTILES // 10, -1 - QUANTILES // 10))
    return low if low == high else f"about {quantiles[QUANTILES // 2]:.3g} (mostly {low} to {high})"
