"""How a lab's models are trained, and on what."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from assignment.spec.records import Record, Shape


class SampleSpec(NamedTuple):
    """What one sample of a task is. Samples are drawn, and data sets are read, to fit it."""

    input_shape: Shape
    classes: int


class DataSpec(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # MNIST's classes are typed as [3, 8]

    source: Literal["mnist", "cifar10", "folder", "synthetic"]
    classes: tuple[str, ...] = Field((), description="The classes to keep, in label order")
    normalise: bool = Field(False, description="Scale channels by the training set's statistics")

    @field_validator("classes")
    @classmethod
    def _each_class_once(cls, classes: tuple[str, ...]) -> tuple[str, ...]:
        if len({name.casefold() for name in classes}) < len(classes):
            raise ValueError("a class is named twice")
        return classes


class Hyperparameters(Record):
    epochs: PositiveInt = 5
    lr: PositiveFloat = 1e-3
    batch_size: PositiveInt = 64
    optimizer: Literal["adam", "sgd"] = "adam"
    weight_decay: NonNegativeFloat = 0
    schedule: Literal["constant", "cosine"] = Field("constant", description="Cosine ends at lr 0")


class Recipe(Hyperparameters):
    data: DataSpec | None = Field(None, description="This task's data, if it is not the lab's")
