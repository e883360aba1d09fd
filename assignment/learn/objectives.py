"""What a model is trained to do, and how its success is measured."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import cross_entropy  # bound now, so that a student cannot replace it


@dataclass(frozen=True)
class Objective:
    """A loss, and the way in which a model's outputs are read as answers."""

    loss: Callable[..., Tensor]  # of outputs and targets; it takes `reduction`, as torch's do
    prediction: Callable[[Tensor], Tensor]  # the target that each sample's outputs stand for

    def count_correct(self, outputs: Tensor, targets: Tensor) -> int:
        return int((self.prediction(outputs) == targets).sum())


# By the `objective` of a task's contract.
OBJECTIVES = {
    # Log-softmax leaves log-probabilities as they are, so for them this loss is the NLL.
    "cross_entropy": Objective(cross_entropy, lambda scores: scores.argmax(1)),
}
