from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from assignment.kinds.loop.contract import LoopContract


class EvaluationLoopTask(LoopContract):
    """A function that measures a model over all the samples of a loader."""

    trains = False

    kind: Literal["evaluation_loop"]
    takes: tuple[Literal["model", "loader", "loss_function", "device"], ...] = Field(
        ("model", "loader"), description="In the order passed"
    )
    returns: Literal["accuracy", "mean_loss"] = "accuracy"

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> EvaluationLoopTask:
        self.require_arguments("model", "loader")
        if self.returns == "mean_loss":
            self.require_arguments("loss_function")
        return self

    @property
    def checks(self) -> tuple[str, ...]:
        return ("result", "mode", "gradients")
