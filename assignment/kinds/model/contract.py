from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from assignment.errors import UserError
from assignment.kinds.common.contract import Contract
from assignment.kinds.model.formula import evaluate
from assignment.spec.layers import LayerKind
from assignment.spec.records import Record, Shape
from assignment.spec.training import Recipe, SampleSpec

ModelCheck = Literal["shape", "layers", "logits", "parameters", "derivation", "overfit", "device"]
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

    op: Literal["affine", "convolution", "activation", "pooling", "normalisation", "dropout"]
    shape: tuple[PositiveInt, ...] | None = Field(None, description="Output shape of one sample")
    function: Activation | Literal["max", "average"] | None = None
    kernel: tuple[PositiveInt, ...] | None = None
    stride: tuple[PositiveInt, ...] | None = None
    rate: float | None = Field(None, gt=0, lt=1, description="The share that dropout zeroes")


class Layers(Record):
    """Rules for the operations on the path from input to output."""

    require: dict[LayerKind, Count] = {}
    forbid: tuple[LayerKind, ...] = ()
    order: tuple[LayerKind, ...] = Field((), description="Kinds that must occur in this order")
    stages: tuple[StageSpec, ...] = Field((), description="A fixed architecture, stage by stage")
    dimensions: PositiveInt | None = Field(None, description="Spatial axes of each convolution")


class ModelContract(Contract):
    """What every task whose answer is a model states."""

    input_shape: tuple[PositiveInt, ...] = Field(min_length=1, description="Shape of one sample")
    outputs: int = Field(ge=2, description="The number of classes")
    objective: Literal["cross_entropy"] = Field("cross_entropy", description="The training loss")
    returns: Literal["logits", "log_probabilities"] = "logits"
    arguments: dict[str, tuple[PositiveInt, ...]] = Field(
        {}, description="Constructor arguments, each with the values to try"
    )
    layers: Layers = Layers()
    parameters: str | None = Field(None, description="Formula; without one, the layers decide")
    max_parameters: PositiveInt | None = None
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

    @property
    def samples(self) -> SampleSpec:
        return SampleSpec(self.input_shape, self.outputs)

    def output_shape(self, batch: int) -> Shape:
        return (batch, self.outputs)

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

    def budgeted(self, fixed_numbers: int) -> int:
        """How many count against the budget. A mean and a deviation for each input are free."""
        return max(0, fixed_numbers - 2 * math.prod(self.input_shape))

    def argument_names(self) -> tuple[str, ...]:
        return tuple(self.arguments)

    def stated_accuracies(self) -> set[float]:
        return {1 / self.outputs}  # what guessing gets


class ModelTask(ModelContract):
    kind: Literal["model"]
    checks: tuple[ModelCheck, ...] = Field(
        ("shape", "layers", "logits", "parameters", "derivation", "overfit", "device"), min_length=1
    )


def require_model(tasks: Mapping[str, Contract], name: str, consequence: str = "") -> ModelContract:
    """The contract of the task `name`, for the commands that work on models only."""
    models = {each: task for each, task in tasks.items() if isinstance(task, ModelContract)}
    if name not in models:
        known = ", ".join(models) or "none"
        raise UserError(f"{name} is not a model{consequence}; this lab's models: {known}")
    return models[name]
