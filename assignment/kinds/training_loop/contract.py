from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from assignment.kinds.loop.contract import LoopContract


class TrainingLoopTask(LoopContract):
    """A function that trains a model, with one update for each batch."""

    trains = True

    kind: Literal["training_loop"]
    takes: tuple[
        Literal["model", "loader", "loss_function", "optimizer", "epochs", "device"], ...
    ] = Field(("model", "loader", "loss_function", "optimizer"), description="In the order passed")
    returns: Literal["mean_loss", "nothing"] = "mean_loss"

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> TrainingLoopTask:
        self.require_arguments("model", "loader", "loss_function", "optimizer")
        if "epochs" in self.takes and self.returns == "mean_loss":
            raise ValueError("a loop that takes `epochs` needs `returns: nothing`")
        return self

    @property
    def checks(self) -> tuple[str, ...]:
        return ("updates", "mode") + (("result",) if self.returns == "mean_loss" else ())
