"""The right and the wrong ways to combine the results of batches into one number."""

from __future__ import annotations

from collections.abc import Callable

SUM = "this is a sum, not a mean"
FULL = "is the last batch full?"
REPLACED = "only the last batch counts. Does each batch add to the total, or replace it?"
EARLY_RETURN = "only the first batch counts. Is the `return` inside the loop?"


class Averages:
    """The mean and the size of each batch, with the sums and counts that follow from them."""

    def __init__(self, means: list[float], sizes: list[int]) -> None:
        self.means, self.sizes = means, sizes
        self.totals = [mean * size for mean, size in zip(means, sizes, strict=True)]
        self.total, self.samples, self.batches = sum(self.totals), sum(sizes), len(sizes)
        self.by_sample, self.by_batch = self.total / self.samples, sum(means) / self.batches


# Each slip has a name, the number that it gives, and a hint.
SLIPS: tuple[tuple[str, Callable[[Averages], float], str], ...] = (
    (
        "mean of batches",
        lambda a: a.by_batch,
        "the last batch is smaller. Should it count the same?",
    ),
    ("short batch as full", lambda a: a.total / a.batches / a.sizes[0], FULL),
    ("short batch as full", lambda a: sum(a.means) * a.sizes[0] / a.samples, FULL),
    (
        "divided by batches",
        lambda a: a.total / a.batches,
        "`len(loader)` counts batches, not samples",
    ),
    ("divided twice", lambda a: sum(a.means) / a.samples, "each batch already gives a mean"),
    (
        "one batch too few",
        lambda a: sum(a.means) / max(1, a.batches - 1),
        "`enumerate` starts at 0. Is the last counter the number of batches?",
    ),
    ("percentage", lambda a: 100 * a.by_sample, "return a number from 0 to 1, not a percentage"),
    ("not averaged", lambda a: a.total, SUM),
    ("not averaged", lambda a: sum(a.means), SUM),
    ("last batch only", lambda a: a.means[-1], "this is the result of the last batch only"),
    ("total replaced", lambda a: a.means[-1] / a.batches, REPLACED),
    ("total replaced", lambda a: a.totals[-1] / a.samples, REPLACED),
    ("first batch only", lambda a: a.totals[0] / a.samples, EARLY_RETURN),
    ("first batch only", lambda a: a.means[0], EARLY_RETURN),
)
