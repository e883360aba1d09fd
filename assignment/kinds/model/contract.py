from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from assignment.errors import UserError
from assignment.kinds.common.contract import Contract
from assignment.kinds.model.formula import evaluate
from assignment.kinds.model.signature import (
    Length,
    ModelInput,
    Size,
    Sizes,
    require_workable,
    settled,
)
from assignment.spec.layers import LayerKind
from assignment.spec.records import Record, Shape
from assignment.spec.training import CallSpec, ObjectiveName, Recipe, SampleSpec

ModelCheck = Literal[
    "shape",
    "layers",
    "logits",
    "causality",
    "padding",
    "parameters",
    "derivation",
    "gradients",
    "arguments",
    "overfit",
    "device",
]
CLASSIFIER_CHECKS = ("shape", "layers", "logits", "parameters", "derivation", "overfit", "device")
JOINS = {"add": "sum", "concatenate": "concatenation", "multiply": "product"}  # and their results
INPUT = "input"  # the name of a model's only input
Activation = Literal["relu", "leaky_relu", "tanh", "sigmoid", "gelu", "silu", "elu", "softplus"]


class Count(Record):
    """How many of a kind follow one another. Operations side by side count as one."""

    min: NonNegativeInt = 1
    max: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Count:
        if self.max is not None and self.max < self.min:
            raise ValueError(f"max ({self.max}) is below min ({self.min})")
        return self


class StageSpec(Record):
    """One stage of a fixed architecture. What is left out is not checked."""

    op: Literal[
        "affine",
        "convolution",
        "embedding",
        "activation",
        "pooling",
        "normalisation",
        "dropout",
        "add",
        "concatenate",
        "multiply",
    ]
    name: str | None = Field(None, description="What later stages call this one's result")
    after: str | None = Field(None, description="The result that it takes, if not the one above")
    joins: tuple[str, ...] = Field((), description="The results that it joins to that one")
    shape: tuple[PositiveInt, ...] | None = Field(None, description="Output shape of one sample")
    function: Activation | Literal["max", "average"] | None = None
    kernel: tuple[PositiveInt, ...] | None = None
    stride: tuple[PositiveInt, ...] | None = None
    rate: float | None = Field(None, gt=0, lt=1, description="The share that dropout zeroes")

    @model_validator(mode="after")
    def _joins_branches(self) -> StageSpec:
        if bool(self.joins) != (self.op in JOINS):
            raise ValueError(f"each of {', '.join(JOINS)} needs `joins`, and no other stage has it")
        return self


class Layers(Record):
    """Rules for the operations on the path from input to output."""

    require: dict[LayerKind, Count] = {}
    forbid: tuple[LayerKind, ...] = ()
    order: tuple[LayerKind, ...] = Field((), description="Kinds that must occur in this order")
    stages: tuple[StageSpec, ...] = Field((), description="A fixed architecture, stage by stage")
    dimensions: PositiveInt | None = Field(None, description="Spatial axes of each convolution")

    @property
    def has_branches(self) -> bool:
        return any(stage.after or stage.joins for stage in self.stages)

    def stage_sources(self, inputs: list[str]) -> list[set[int]]:
        """The results that each stage takes. The inputs are numbered first, then the stages."""
        places = {name: place for place, name in enumerate(inputs)}
        sources, above = [], 0
        for place, stage in enumerate(self.stages, len(inputs)):
            for name in filter(None, [stage.after, *stage.joins]):
                if name not in places:
                    raise ValueError(f"no earlier stage is named {name!r}: use {', '.join(places)}")
            own = places[stage.after] if stage.after else above
            sources.append({own, *(places[name] for name in stage.joins)})
            if len(sources[-1]) <= len(stage.joins):
                raise ValueError(f"a stage `{stage.op}` joins a result with itself")
            if stage.name in places and self.has_branches:
                raise ValueError(f"the name {stage.name!r} is given twice")
            places |= {stage.name: place} if stage.name else {}
            above = place
        if unused := set(range(len(inputs), above)).difference(*sources):
            raise ValueError(f"no stage takes the result of stage {min(unused) - len(inputs) + 1}")
        return sources


class ModelContract(Contract):
    """What every task whose answer is a model states."""

    input_shape: Sizes | None = Field(None, min_length=1, description="Shape of one sample")
    inputs: dict[str, ModelInput] = Field({}, description="The arguments of `forward`, in order")
    outputs: Size | Sizes = Field(description="The number of classes, or one sample's shape")
    also_returns: dict[str, Sizes] = Field({}, description="The later tensors of a returned tuple")
    lengths: dict[str, Length] = Field({}, description="Sizes that differ from call to call")
    causal: str | None = Field(None, description="The length along which no position sees ahead")
    objective: ObjectiveName = Field("cross_entropy", description="The training loss")
    returns: Literal["logits", "log_probabilities"] = "logits"
    arguments: dict[str, tuple[PositiveInt, ...]] = Field(
        {}, description="Constructor arguments, each with the values to try"
    )
    layers: Layers = Layers()
    parameters: str | None = Field(None, description="Formula; without one, the layers decide")
    max_parameters: PositiveInt | None = None
    frozen: tuple[str, ...] = Field((), description="Attributes whose parameters must be frozen")
    training: Recipe = Field(Recipe(), description="The defaults of `lab train`")
    checks: tuple[str, ...]

    @field_validator("parameters", mode="before")
    @classmethod
    def _a_number_is_a_formula(cls, value: object) -> object:
        return str(value) if type(value) is int else value

    @model_validator(mode="after")
    def _formula_works(self) -> ModelContract:
        if not all(self.arguments.values()):
            raise ValueError("each of `arguments` needs at least one value")
        for arguments in self.variants():
            self.parameter_count(arguments)
        return self

    @model_validator(mode="after")
    def _shapes_work(self) -> ModelContract:
        if bool(self.input_shape) == bool(self.inputs):
            raise ValueError("give either `input_shape` or `inputs`")
        if twice := self.lengths.keys() & self.arguments.keys():
            raise ValueError(f"{min(twice)!r} is in both `lengths` and `arguments`")
        require_workable(spec := self.call_spec())
        # Every job validates its task, so sizes that are plain numbers are tried only once.
        sizes = (size for each in spec.inputs + spec.outputs for size in each.sizes)
        for arguments in self.variants() if self.inputs or not all(map(str.isdigit, sizes)) else ():
            for lengths in [{}, *self.shorter_lengths()]:
                require_workable(self.call_spec(arguments | lengths))
        if self.layers.has_branches:
            self.layers.stage_sources([each.name for each in spec.inputs])
        self._require_what_rules_name(spec)
        return self

    def _require_what_rules_name(self, spec: CallSpec) -> None:
        for name, each in self.inputs.items():
            one_length = len(each.shape) == 1 and each.shape[0] in self.lengths
            if each.mask and (each.tokens or not one_length):
                raise ValueError(f"the mask {name!r} needs a shape of one of `lengths`, as in [T]")
        if self.causal:
            given = any(each.axis_of(self.causal) for each in spec.inputs if not each.is_mask)
            if not (self.causal in self.lengths and given and spec.outputs[0].axis_of(self.causal)):
                raise ValueError("`causal` must name one of `lengths` that input and output have")
        if "causality" in self.checks and not self.causal:
            raise ValueError("the check causality needs the key `causal`")
        if "padding" in self.checks and not any(each.is_mask for each in spec.inputs):
            raise ValueError("the check padding needs one of `inputs` with `mask: true`")
        if self.returns == "log_probabilities" and not spec.class_axis:
            raise ValueError(f"the objective {self.objective} takes no log-probabilities")

    @property
    def _output_sizes(self) -> Sizes:
        return self.outputs if isinstance(self.outputs, tuple) else (self.outputs,)

    @property
    def is_classifier(self) -> bool:
        """Whether it maps one float input of a fixed shape to one row of class scores."""
        plain = not (self.inputs or self.lengths or self.also_returns)
        return plain and self.objective == "cross_entropy" and len(self._output_sizes) == 1

    @property
    def learns_from_data_sets(self) -> bool:
        """Whether labelled images are all that its training needs."""
        rebuilds = self.objective == "reconstruction" and not (self.inputs or self.also_returns)
        return self.is_classifier or rebuilds

    @property
    def probes_dependence(self) -> bool:
        return "causality" in self.checks or "padding" in self.checks

    def call_spec(self, values: Mapping[str, int] | None = None) -> CallSpec:
        """Where `values` has none, an argument has its first value and a length its maximum."""
        longest = {name: length.max for name, length in self.lengths.items()}
        values = {**self.variants()[0], **longest, **(values or {})}
        inputs = [each.settled(name, values) for name, each in self.inputs.items()]
        outputs = [("output", self._output_sizes), *self.also_returns.items()]
        return CallSpec(
            tuple(inputs or [settled(INPUT, self.input_shape or (), values)]),
            tuple(settled(name, sizes, values) for name, sizes in outputs),
            self.objective,
            self.is_classifier,
        )

    def middle_lengths(self) -> dict[str, int]:
        return {name: length.middle for name, length in self.lengths.items()}

    def shorter_lengths(self) -> list[dict[str, int]]:
        """Each length in turn at the values below its maximum that are tried."""
        return [{name: value} for name, each in self.lengths.items() for value in each.shorter]

    @property
    def samples(self) -> SampleSpec:
        """What a data set must hold for a task that has an `input_shape`."""
        spec = self.call_spec()
        return SampleSpec(spec.inputs[0].shape, spec.classes if self.is_classifier else 0)

    def output_shape(self, batch: int) -> Shape:
        return self.call_spec().output_shape(batch)

    def variants(self, extra: dict[str, tuple[int, ...]] | None = None) -> list[dict[str, int]]:
        """The arguments to build with: every first value, then each other value in turn."""
        first = {name: values[0] for name, values in self.arguments.items()}
        return [first] + [
            first | {name: value}
            for name, values in self.arguments.items()
            for value in dict.fromkeys(values + (extra or {}).get(name, ()))
            if value != first[name]
        ]

    def parameter_count(self, arguments: dict[str, int]) -> int | None:
        return None if self.parameters is None else evaluate(self.parameters, arguments)

    def frozen_part(self, parameter: str) -> str | None:
        """The part in `frozen` that holds the parameter of this name."""
        return next((part for part in self.frozen if f"{parameter}.".startswith(f"{part}.")), None)

    def budgeted(self, fixed_numbers: int) -> int:
        """How many count against the budget. A mean and a deviation for each input are free."""
        return max(0, fixed_numbers - 2 * math.prod(self.samples.input_shape))

    def argument_names(self) -> tuple[str, ...]:
        return tuple(self.arguments)

    def stated_accuracies(self) -> set[float]:
        return {1 / self.samples.classes} if self.is_classifier else set()  # what guessing gets


class ModelTask(ModelContract):
    kind: Literal["model"]
    checks: tuple[ModelCheck, ...] = Field((), min_length=1, description="Default: all that apply")

    @model_validator(mode="after")
    def _has_checks(self) -> ModelTask:
        if not self.checks:
            object.__setattr__(self, "checks", self._usual_checks())  # the record is frozen
        return self

    def _usual_checks(self) -> tuple[str, ...]:
        if self.is_classifier:
            return CLASSIFIER_CHECKS
        applies = {
            "layers": self.layers != Layers(),
            "logits": self.call_spec().class_axis,
            "causality": self.causal,
            "padding": any(each.mask for each in self.inputs.values()),
            "derivation": False,
            "gradients": not self.frozen,  # a frozen part may run under `no_grad`
        }
        return tuple(name for name in get_args(ModelCheck) if applies.get(name, True))


def require_model(tasks: Mapping[str, Contract], name: str, consequence: str = "") -> ModelContract:
    """The contract of the task `name`, for the commands that work on models only."""
    models = {each: task for each, task in tasks.items() if isinstance(task, ModelContract)}
    if name not in models:
        known = ", ".join(models) or "none"
        raise UserError(f"{name} is not a model{consequence}; this lab's models: {known}")
    return models[name]
