"""What was seen of an answer on each example, to be compared with the solution's."""

from __future__ import annotations

import math
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from assignment.kinds.common.evidence import Section
from assignment.kinds.comparison.contract import Precision
from assignment.spec.failures import Crash
from assignment.spec.records import Location, Record, Shape

MAX_NUMBERS = 20_000  # in a solution's result; a far larger one is recorded by its shape alone
MAX_OUTCOMES = 200
FEWEST_REPEATS = 8  # with fewer, the solution may have outcomes that it never showed
QUANTILES = 41
MOST_SUMMARISED = 2000  # of the draws of a random answer
AUTOGRAD_FUNCTION = "torch.autograd.Function"

# The names of statistics, or parts of them, that the checks look for.
SIZE = "the number of values"
SCALE = "the root of the mean square"
OF_TWO_DRAWS = "for the difference of two results, the "
REPETITION = "repetition of"

# What is compared. The inputs and outputs of layers are not judged, and only help to find a line.
Aspect = Literal["values", "gradients", "changes", "buffers", "parameters", "layers"]
Quantiles = Annotated[tuple[float, ...], Field(min_length=QUANTILES, max_length=QUANTILES)]
Number = float | Literal["nan", "inf", "-inf"]


def as_stored(number: float) -> Number:
    """JSON has no infinity or NaN, so they are kept as text."""
    if math.isfinite(number):
        return number
    return "nan" if math.isnan(number) else "inf" if number > 0 else "-inf"


class Value(Record):
    """A result: an array if it has `shape`, a sequence or dict if it has `parts`, or else text."""

    type: str
    shape: Shape | None = None
    numbers: tuple[Number, ...] | None = None
    whole: bool = False  # it holds integers
    dtype: str | None = None  # of a tensor or a NumPy array
    parts: tuple[Value, ...] | None = None
    keys: tuple[str, ...] | None = None
    other_keys: tuple[str, ...] = ()  # those of `keys` that are not text, such as numbers
    text: str | None = None
    digest: str | None = None  # of a text that is too long to keep whole

    @model_validator(mode="after")
    def _is_consistent(self) -> Value:
        if self.shape is not None and min(self.shape, default=0) < 0:
            raise ValueError("a size is negative")
        if self.numbers is not None and (
            self.shape is None or len(self.numbers) != math.prod(self.shape)
        ):
            raise ValueError("the numbers do not fill the shape")
        if self.keys is not None and len(self.keys) != len(self.parts or ()):
            raise ValueError("the keys do not match the parts")
        return self


NOTHING = Value(type="NoneType", text="None")


class Observation(Record):
    """One thing that a call gave or left behind, such as a gradient or a buffer."""

    aspect: Aspect
    name: str
    when: str = ""  # which call of several
    value: Value
    before: Value | None = None  # of something that the call changed
    distribution: dict[str, Quantiles] = {}  # of statistics of the value, over a task's `draws`
    precision: Precision = "single"
    rounding: float = 0  # of a solution: how far float32 moves it, if that is unusually far
    at: Location | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.aspect, self.name, self.when

    @property
    def is_random(self) -> bool:
        return any(quantiles[0] != quantiles[-1] for quantiles in self.distribution.values())


class Outcome(Record):
    value: Value
    count: PositiveInt = 1


class ForbiddenCall(Record):
    name: str
    at: Location | None = None


class Call(Record):
    """What an answer did on one example. A data set's outcome is the sequence of its items."""

    outcomes: tuple[Outcome, ...] = ()  # the distinct results; a random function has several
    has_more_outcomes: bool = False  # too many to list, so only the first ones are there
    observations: tuple[Observation, ...] = ()
    is_unsteady: bool = False  # a second run gave other observations
    length: NonNegativeInt | None = None  # of a data set
    crash: Crash | None = None
    gradient_crash: Crash | None = None  # when the inputs need gradients, or in the backward pass
    cuts_gradient: bool = False  # a value that went into the result had lost its gradient
    at: Location | None = None  # the `return` that gave the result
    length_at: Location | None = None
    changed: dict[str, Location | None] = {}  # the arguments that the call altered
    buffers_with_history: dict[str, Location | None] = {}  # these would keep every call's graph
    aliases: dict[str, str] = {}  # further names of parameters, each with the observed name
    updated: tuple[str, ...] = ()  # the parameters among the inputs that the call changed
    replaced: tuple[str, ...] = ()  # those that it took out of their list or dict
    leaves_gradients_off: bool = False
    forbidden: ForbiddenCall | None = None

    def of(self, *aspects: Aspect) -> list[Observation]:
        return [each for each in self.observations if each.aspect in aspects]

    def counterpart(self, wanted: Observation) -> Observation | None:
        return next((each for each in self.observations if each.key == wanted.key), None)

    @property
    def has_few_outcomes(self) -> bool:
        """Whether a random solution has shown all its results, so that each can be counted."""
        counts = [outcome.count for outcome in self.outcomes]
        is_complete = min(counts, default=0) >= FEWEST_REPEATS and not self.has_more_outcomes
        return is_complete and len(counts) <= MAX_OUTCOMES // 2

    @property
    def result(self) -> Value:
        return self.outcomes[0].value if self.outcomes else NOTHING


class Calls(Section):
    """The examples in order, as far as they ran: the public ones come first."""

    extended_by_hidden_run = "calls"

    unusable: str | None = None  # how the definition differs from what can be called
    base: str | None = None  # the class of torch's that the answer extends
    calls: tuple[Call, ...] = ()
