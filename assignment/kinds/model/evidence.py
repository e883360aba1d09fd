"""What was seen of a model: first what its own process reports, then what the verifier finds."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, NonNegativeInt, model_validator

from assignment.kinds.common.evidence import Section
from assignment.kinds.devices.evidence import DeviceFault
from assignment.spec.failures import Crash
from assignment.spec.layers import LayerKind
from assignment.spec.records import Location, Record, Shape

Mode = Literal["eval", "train"]
MISSING_DEPENDENCES = ("not its own", "no earlier")  # the other sorts must not exist
NOT_DENSE = "sparse, nested or meta tensor"


class Operation(Record):
    """One torch call on values that come from the input."""

    name: str
    shape: Shape
    inputs: tuple[int, ...] = ()  # earlier operations, by index
    kinds: tuple[LayerKind, ...] = ()
    on_path: bool = True
    at: Location | None = None
    parameters: tuple[int, ...] = ()  # indices into `Construction.parameters`
    depth: int = 1  # a map whose weight is a product of weights stands for several
    biased: bool = False
    function: str | None = None  # what an activation, pooling or softmax computes
    kernel: Shape | None = None
    stride: Shape | None = None
    dilation: Shape | None = None  # only if it leaves gaps in the kernel
    rate: float | None = None
    rate_error: float = 0  # how far off it may be, if it was only measured
    changes_mean: bool = False  # a dropout whose values are not rescaled to those of eval mode
    join: str | None = None  # how it combines several values from the input, such as "add"
    is_final: bool = False  # one of the activations that all of a free design's output has passed


class Trace(Record):
    """One forward pass, in running order. The first operations are the inputs."""

    operations: tuple[Operation, ...]

    @model_validator(mode="after")
    def _runs_forward(self) -> Trace:
        if any(not 0 <= i < at for at, op in enumerate(self.operations) for i in op.inputs):
            raise ValueError("an operation takes its input from a later one")
        return self


class Parameter(Record):
    name: str
    size: int = Field(ge=0, le=10**15)
    at: Location | None = None  # where it, or its layer, was made
    registered: bool = True
    made_in_forward: bool = False
    trainable: bool = True
    frozen_at: Location | None = None
    on_path: bool = False


class MadeLayer(Record):
    """A layer of torch's that the student's code made, whether or not it was used."""

    name: str
    family: str  # the file of `torch.nn.modules` that defines it, such as "pooling"
    at: Location
    called_at: tuple[Location, ...] = ()


class Definition(Record):
    """The class as written, before it is built."""

    is_module: bool
    methods: dict[str, Location | None] = {}
    has_forward: bool = True
    misplaced_forward: Location | None = None  # a `forward` outside the class, or inside `__init__`
    constructor_arguments: tuple[str, ...] = ()
    constructor_locals: dict[str, Location] = {}


class Output(Record):
    """What one call of the model gave."""

    mode: Mode
    batch: int
    lengths: dict[str, int] = {}  # those that were below their maximum
    crash: Crash | None = None
    type: str | None = None
    shape: Shape | None = None
    parts: tuple[Shape | None, ...] = ()  # of a tuple, the shape of each that is a float tensor
    floating: bool = False
    is_layer: bool = False
    fits: bool = False  # it is what the task asks for, in type and shape
    classes: int | None = None  # scores for each sample, if there are any beneath the wrapping
    at: Location | None = None  # the `return`, where the output does not fit
    trace: Trace | None = None  # the operations that ran, where the output does not fit

    @property
    def has_scores(self) -> bool:
        return self.fits or bool(self.classes)


class Build(Record):
    """The model made with one set of constructor arguments."""

    arguments: dict[str, int]
    accepted: bool = True  # False: the constructor has no place for them
    crash: Crash | None = None
    outputs: tuple[Output, ...] = ()
    trainable: int | None = None


class Culprit(Record):
    """The line and the operation behind a fault that was found, as far as they are known."""

    at: Location | None = None
    operation: str | None = None


class Dependence(Record):
    """An output that follows a part of the inputs that it must not, or fails to follow one."""

    on: Literal["later", "other samples", "last call", "padding", "not its own", "no earlier"]
    mode: Mode
    position: int = 0  # of the output
    source: int = 0  # the later position
    by_amount: bool = False  # it follows how much padding there is, and not its values
    culprit: Culprit = Culprit()


class FixedNumbers(Record):
    """The buffers and constants on the path, without the running statistics of batch norm."""

    count: NonNegativeInt = 0
    at: Location | None = None  # of the largest tensor


class Construction(Section):
    """The builds and calls of the class. These can cost points, and earn none by themselves."""

    extended_by_hidden_run = "builds"

    definition: Definition
    builds: tuple[Build, ...] = ()
    parameters: tuple[Parameter, ...] = ()  # of the first build that runs
    layers: tuple[MadeLayer, ...] = ()
    transforms: tuple[Location, ...] = ()  # the lines that run a transform of torchvision's
    modes: tuple[Mode, ...] = ()  # in which that build was recorded
    mixes_samples: Culprit | None = None
    varies: Culprit | None = None
    nan_when_tested: bool = False  # in eval mode with no gradients, but not in training
    dependences: tuple[Dependence, ...] = ()


class CountCall(Record):
    arguments: dict[str, int]
    value: int | None = None
    type: str | None = None
    at: Location | None = None
    crash: Crash | None = None
    built: Culprit | None = None  # the first tensor or module that it made or read


class Derivation(Section):
    """What `parameter_count` did."""

    extended_by_hidden_run = "calls"

    defined: bool
    takes_self: bool = False
    at: Location | None = None
    calls: tuple[CountCall, ...] = ()


class Fit(Record):
    """What came of training on a few samples."""

    crash: Crash | None = None
    unreached: tuple[str, ...] = ()  # parameters on the path whose gradient is None
    cut: Culprit | None = None
    first_loss: float | None = None
    best_loss: float | None = None  # over all the samples; None if it was never finite
    curve: tuple[float, ...] = ()
    constant_start: Culprit | None = None  # where the weights were all set to one value

    @property
    def halved(self) -> bool:
        first, best = self.first_loss, self.best_loss
        learned = first is not None and best is not None and best <= first / 2
        return learned and not (self.crash or self.unreached)


class OwnOverfit(Section):
    """The model's own training, which is needed only if its recording may train differently."""

    fit: Fit | None = None


class OwnGradients(Section):
    """What the model's own backward pass failed to reach, among its weights and float inputs."""

    fault: Fit | None = None


class InputChange(Section):
    """Whether a call changed one of its arguments."""

    changed: str | None = None  # its name
    culprit: Culprit = Culprit()


class Portability(Section):
    """What went wrong after a move to another device and to float64."""

    fault: DeviceFault | None = None


class Weight(Record):
    """A parameter that the output depends on."""

    size: int = Field(ge=0, le=10**15)
    trainable: bool
    replaced: bool = False  # it is not the same tensor in every pass


class Computation(Section):
    """What the recorded model computes."""

    from_verifier = True

    traces: dict[Mode, Trace] = {}  # of the modes that give scores
    wrong_shape: Output | None = None  # the first pass whose scores have another shape
    weights: dict[NonNegativeInt, Weight] = {}  # by their place in `Construction.parameters`
    fixed: FixedNumbers = FixedNumbers()
    uses_input: bool = False
    mixes_samples: Culprit | None = None
    varies: Culprit | None = None
    dependences: tuple[Dependence, ...] = ()
    log_probabilities: bool = False
    not_finite: Culprit | None = None  # the step from which the output has a NaN or an infinity
    gradient_stop: Culprit | None = None  # a step that keeps gradients from a weight or an input

    @model_validator(mode="after")
    def _weights_exist(self) -> Computation:
        used = (i for t in self.traces.values() for op in t.operations for i in op.parameters)
        if not self.weights.keys() >= set(used):
            raise ValueError("an operation uses a parameter that is not listed")
        return self


class Overfit(Section):
    """What came of training the recording."""

    from_verifier = True

    fit: Fit | None = None  # None if the recording may not train as the model itself does
