"""What a training or evaluation loop did to the kit's own model."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from assignment.kinds.common.evidence import Section
from assignment.kinds.comparison.evidence import Value
from assignment.kinds.devices.evidence import DeviceFault
from assignment.spec.failures import Crash
from assignment.spec.records import Location, Record

ROUNDING = 1e-3  # the relative error allowed in a result, a gradient or an update

Gradient = Literal["fresh", "accumulated", "none", "other"]
Weights = Literal["unchanged", "trained", "other"]  # trained: as by one update for each batch


class Event(Record):
    kind: Literal["forward", "backward", "zero_grad", "step"]
    at: Location | None = None
    training: bool = False  # the mode of the forward pass
    forward_at: Location | None = None  # of a backward pass
    tracked: bool = False  # whether the forward pass recorded gradients
    gradient: Gradient | None = None  # at a step, compared with that of the batch that is due


class Batch(Record):
    """What a right loop finds on one batch."""

    size: PositiveInt
    loss: float
    accuracy: float


class ReportedRun(Record):
    """What the child saw a loop do."""

    events: tuple[Event, ...] = ()
    crash: Crash | None = None
    result: Value | None = None
    at: Location | None = None  # the `return`
    left_frozen: bool = False  # parameters, or autograd as a whole, stayed switched off


class Loop(Section):
    """One run of the loop for each batch size."""

    extended_by_hidden_run = "runs"

    unusable: str | None = None  # how the definition differs from what can be called
    runs: tuple[ReportedRun, ...] = ()
    device_fault: DeviceFault | None = None


class Snapshots(Record):
    """A loop's recording holds, for each run, the weights before each step and at the end."""

    steps: tuple[NonNegativeInt, ...]


class VerifiedRun(Record):
    """What follows from the weights of one run."""

    batches: tuple[Batch, ...] = Field(min_length=1)  # of every epoch
    weights: Weights


class VerifiedLoop(Section):
    from_verifier = True
    extended_by_hidden_run = "runs"

    runs: tuple[VerifiedRun, ...]


class LoopRun(ReportedRun, VerifiedRun):
    """One run, as the checks see it."""
