"""Adam and SGD on torch's functional API.

Building any `torch.optim` optimiser imports `torch._dynamo`, which takes over a second.
"""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch.optim.adam import adam
from torch.optim.sgd import sgd


class Optimizer:
    """Updates tensors from their gradients. Those without a gradient are left alone."""

    def __init__(
        self, parameters: Iterable[torch.Tensor], lr: float, weight_decay: float = 0.0
    ) -> None:
        self.parameters = list({id(p): p for p in parameters}.values())
        self.lr = lr
        self.weight_decay = weight_decay

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    def step(self) -> None:
        groups: dict[bool, tuple[list[torch.Tensor], list[torch.Tensor]]] = {}
        for parameter in self.parameters:
            if (gradient := parameter.grad) is not None:
                gradient = gradient.to_dense() if gradient.is_sparse else gradient
                parameters, gradients = groups.setdefault(_fusable(parameter, gradient), ([], []))
                parameters.append(parameter)
                gradients.append(gradient)
        with torch.no_grad():
            for fused, (parameters, gradients) in groups.items():
                self._update(parameters, gradients, fused)

    def _update(
        self, parameters: list[torch.Tensor], gradients: list[torch.Tensor], fused: bool
    ) -> None:
        raise NotImplementedError


class SGD(Optimizer):
    """`torch.optim.SGD` without momentum."""

    def _update(
        self, parameters: list[torch.Tensor], gradients: list[torch.Tensor], fused: bool
    ) -> None:
        # Without momentum the update is one pass over memory, fused or not.
        sgd(
            parameters,
            gradients,
            [None] * len(parameters),
            foreach=False,
            weight_decay=self.weight_decay,
            momentum=0,
            lr=self.lr,
            dampening=0,
            nesterov=False,
            maximize=False,
        )


class Adam(Optimizer):
    """`torch.optim.Adam` with its default betas and epsilon."""

    def __init__(
        self, parameters: Iterable[torch.Tensor], lr: float, weight_decay: float = 0.0
    ) -> None:
        super().__init__(parameters, lr, weight_decay)
        self._states: dict[int, tuple[torch.Tensor, torch.Tensor, torch.Tensor]] = {}

    def _state(self, parameter: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Both moments, laid out as the parameter is now, and the count of its steps."""
        state = self._states.get(id(parameter))
        if state is None or state[0].stride() != parameter.stride():
            mean, square = torch.zeros_like(parameter), torch.zeros_like(parameter)
            steps = torch.zeros((), dtype=torch.float32, device=parameter.device)
            if state is not None:
                mean, square, steps = mean.copy_(state[0]), square.copy_(state[1]), state[2]
            state = self._states[id(parameter)] = (mean, square, steps)
        return state

    def _update(
        self, parameters: list[torch.Tensor], gradients: list[torch.Tensor], fused: bool
    ) -> None:
        means, squares, steps = map(list, zip(*map(self._state, parameters), strict=True))
        adam(
            parameters,
            gradients,
            means,
            squares,
            [],
            steps,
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


def _fusable(parameter: torch.Tensor, gradient: torch.Tensor) -> bool:
    """A fused kernel walks raw memory, and is silently wrong where layouts differ or have gaps."""
    if not (parameter.is_cpu or parameter.is_cuda) or not parameter.is_floating_point():
        return False
    return (parameter.is_contiguous() and gradient.is_contiguous()) or any(
        parameter.is_contiguous(memory_format=layout)
        and gradient.is_contiguous(memory_format=layout)
        for layout in (torch.channels_last, torch.channels_last_3d)
    )
