"""The contracts of training and evaluation loops, which run on a model that the kit supplies."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, PositiveInt, model_validator

from assignment.spec.records import Record


class LoopContract(Record):
    title: str
    input_shape: tuple[PositiveInt, ...] = Field(min_length=1, description="Shape of one sample")
    outputs: int = Field(ge=2, description="The number of classes")


def _require(takes: tuple[str, ...], *needed: str) -> None:
    if missing := [name for name in needed if name not in takes]:
        raise ValueError(f"`takes` must include {' and '.join(missing)}")
    if len(set(takes)) < len(takes):
        raise ValueError("`takes` names an argument twice")


class TrainingLoopTask(LoopContract):
    """A function that trains a model, with one update for each batch."""

    kind: Literal["training_loop"]
    takes: tuple[
        Literal["model", "loader", "loss_function", "optimizer", "epochs", "device"], ...
    ] = Field(("model", "loader", "loss_function", "optimizer"), description="In the order passed")
    returns: Literal["mean_loss", "nothing"] = "mean_loss"

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> TrainingLoopTask:
        _require(self.takes, "model", "loader", "loss_function", "optimizer")
        if "epochs" in self.takes and self.returns == "mean_loss":
            raise ValueError("a loop that takes `epochs` needs `returns: nothing`")
        return self

    @property
    def checks(self) -> tuple[str, ...]:
        return ("updates", "mode") + (("result",) if self.returns == "mean_loss" else ())


class EvaluationLoopTask(LoopContract):
    """A function that measures a model over all the samples of a loader."""

    kind: Literal["evaluation_loop"]
    takes: tuple[Literal["model", "loader", "loss_function", "device"], ...] = Field(
        ("model", "loader"), description="In the order passed"
    )
    returns: Literal["accuracy", "mean_loss"] = "accuracy"

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> EvaluationLoopTask:
        _require(self.takes, "model", "loader")
        if self.returns == "mean_loss":
            _require(self.takes, "loss_function")
        return self

    @property
    def checks(self) -> tuple[str, ...]:
        return ("result", "mode", "gradients")
