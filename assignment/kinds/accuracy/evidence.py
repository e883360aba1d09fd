"""What came of training a model with a task's recipe, and what that is compared with."""

from __future__ import annotations

from pydantic import NonNegativeInt

from assignment.kinds.common.evidence import Section
from assignment.spec.failures import Crash
from assignment.spec.records import Record


class Training(Section):
    """Predictions are for the held-out samples, and -1 where the scores were not finite."""

    parameters: NonNegativeInt = 0
    crash: Crash | None = None
    untrained: tuple[tuple[int, ...], ...] = ()  # what several new models predict for a few
    predictions: tuple[int, ...] = ()
    curve: tuple[float, ...] = ()
    diverged_at: int | None = None  # the step whose loss was not finite


class HeldOutLabels(Record):
    """The right answers for the held-out samples, which only the trusted side has."""

    labels: tuple[int, ...]
