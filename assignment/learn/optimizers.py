"""Adam and SGD, with the results of `torch.optim`.

Building a `torch.optim` optimizer imports `torch._dynamo`. That takes 1.0 s of CPU time, where all
of `lab check` takes 1.6 s, and `lab train` takes 3.7 s for a linear model on MNIST.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam

DENSE_LAYOUTS = (torch.contiguous_format, torch.channels_last, torch.channels_last_3d)


class Optimizer(ABC):
    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float = 0.0) -> None:
        self.weights = list(dict.fromkeys(weights))
        self.lr = lr
        self.weight_decay = weight_decay
        self.state: dict[Tensor, tuple[Tensor, ...]] = {}  # what is kept for each weight

    def zero_grad(self) -> None:
        for weight in self.weights:
            weight.grad = None

    def step(self) -> None:
        with torch.no_grad():
            self._update({w: w.grad.to_dense() for w in self.weights if w.grad is not None})

    @abstractmethod
    def _update(self, gradients: dict[Tensor, Tensor]) -> None:
        """Change each of these weights in place, by its gradient."""


class SGD(Optimizer):
    """`torch.optim.SGD` without momentum."""

    def _update(self, gradients: dict[Tensor, Tensor]) -> None:
        for weight, gradient in gradients.items():
            if self.weight_decay:
                gradient = gradient.add(weight, alpha=self.weight_decay)
            weight.add_(gradient, alpha=-self.lr)


class Adam(Optimizer):
    """`torch.optim.Adam` with its default betas and epsilon, through torch's own function."""

    def _update(self, gradients: dict[Tensor, Tensor]) -> None:
        groups: dict[bool, list[tuple[Tensor, ...]]] = {}
        for weight, gradient in gradients.items():
            if weight not in self.state:
                steps = torch.zeros((), dtype=torch.float32, device=weight.device)
                self.state[weight] = (torch.zeros_like(weight), torch.zeros_like(weight), steps)
            mean, square, steps = self.state[weight]
            fused = _can_fuse(weight, gradient, mean)
            groups.setdefault(fused, []).append((weight, gradient, mean, square, steps))
        for fused, group in groups.items():
            weights, grads, means, squares, counts = map(list, zip(*group, strict=True))
            adam(
                weights,
                grads,
                means,
                squares,
                [],
                counts,
                foreach=False,
                fused=fused,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.lr,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )


OPTIMIZERS: dict[str, type[Optimizer]] = {"adam": Adam, "sgd": SGD}


def _can_fuse(weight: Tensor, *others: Tensor) -> bool:
    """A fused kernel walks raw memory, and is silently wrong where layouts differ or have gaps."""
    if not (weight.is_cpu or weight.is_cuda) or not weight.is_floating_point():
        return False
    return any(
        all(tensor.is_contiguous(memory_format=layout) for tensor in (weight, *others))
        for layout in DENSE_LAYOUTS
    )
