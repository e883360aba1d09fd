"""How a lab's models are trained, and on what."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from assignment.records import Record


class DataSpec(Record):
    source: Literal["mnist", "cifar10", "folder", "synthetic"]
    classes: tuple[str, ...] = Field((), description="The classes to keep, in label order")
    normalise: bool = Field(False, description="Scale channels by the training set's statistics")


class Recipe(Record):
    epochs: PositiveInt = 5
    lr: PositiveFloat = 1e-3
    batch_size: PositiveInt = 64
    optimizer: Literal["adam", "sgd"] = "adam"
    weight_decay: NonNegativeFloat = 0
