"""What a model is trained to do, and how its success is measured."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import cross_entropy  # bound now, so that a student cannot replace it


@dataclass(frozen=True)
class Objective:
    """Both functions take a batch's outputs and its targets."""

    loss: Callable[[Tensor, Tensor], Tensor]  # the mean over the batch
    metric: Callable[[Tensor, Tensor], Tensor] | None = None  # one value for each sample

    def metric_sum(self, outputs: Tensor, targets: Tensor) -> float:
        """Sums can be added up over batches. Without a metric, the sum is zero."""
        return self.metric(outputs, targets).sum().item() if self.metric else 0


def is_correct(scores: Tensor, labels: Tensor) -> Tensor:
    """Whether each sample's highest score is that of its label. The mean is the accuracy."""
    return scores.argmax(1) == labels


# Log-softmax leaves log-probabilities as they are, so for them this loss is the NLL.
CROSS_ENTROPY = Objective(cross_entropy, is_correct)

OBJECTIVES = {"cross_entropy": CROSS_ENTROPY}  # by the name that a task's contract gives
