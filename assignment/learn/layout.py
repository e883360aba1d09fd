"""Channels-last memory, where it changes nothing but the speed.

On a CPU it makes convolution and max pooling much quicker.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import nn
from torch.nn.parameter import is_lazy
from torch.overrides import TorchFunctionMode

from assignment.learn.seeding import torch_random_state_kept

PROBE_SAMPLES = 4
ROUNDING = 1e-3  # relative, over all outputs or all gradients


@contextlib.contextmanager
def channels_last_if_safe(model: nn.Module, batch: torch.Tensor) -> Iterator[nn.Module]:
    """Give the module to call in place of `model`. It trains the model's own parameters.

    Inputs need no conversion. A model that would fail, or give other outputs or gradients on
    `batch`, is given back as it is. On leaving, the model has its usual layout again.
    """
    if batch.dim() != 4 or not any(is_lazy(p) or p.dim() == 4 for p in model.parameters()):
        yield model
        return
    batch = batch[:PROBE_SAMPLES]
    expected = _probe(model, batch)
    if expected is not None:
        for candidate in (model, _ViewsMayCopy(model)):
            with _channels_last(model):
                if _agree(_probe(candidate, batch), expected):
                    yield candidate
                    return
    yield model


@contextlib.contextmanager
def _channels_last(model: nn.Module) -> Iterator[None]:
    kernels = [p for p in model.parameters() if not is_lazy(p) and p.dim() == 4]
    strides = [kernel.stride() for kernel in kernels]
    for kernel in kernels:
        kernel.data = kernel.data.to(memory_format=torch.channels_last)
    try:
        yield
    finally:
        for kernel, stride in zip(kernels, strides, strict=True):
            kernel.data = kernel.new_empty_strided(kernel.shape, stride).copy_(kernel.data)
            kernel.grad = None


class _ReshapeForView(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        return (torch.Tensor.reshape if func is torch.Tensor.view else func)(*args, **kwargs or {})


class _ViewsMayCopy(nn.Module):
    """`x.view(len(x), -1)` raises on channels-last memory, where `reshape` copies."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        self.training = model.training

    def forward(self, x: torch.Tensor) -> Any:
        with _ReshapeForView():
            return self.model(x)


def _probe(model: nn.Module, batch: torch.Tensor) -> list[torch.Tensor] | None:
    """Outputs and gradients in eval mode, or None if the model fails in either mode."""
    modes = [(module, module.training) for module in model.modules()]
    try:
        with torch_random_state_kept(batch.device), torch.enable_grad():
            model.eval()
            results = _outputs_and_gradients(model, batch)
            with _buffers_kept(model):
                model.train()
                _outputs_and_gradients(model, batch)
        return results
    except Exception:  # the model's own fault, which its first real step will report
        return None
    finally:
        for module, training in modes:
            module.training = training


@contextlib.contextmanager
def _buffers_kept(model: nn.Module) -> Iterator[None]:
    before = {name: buffer.clone() for name, buffer in model.named_buffers()}
    try:
        yield
    finally:
        for name, values in before.items():
            model.get_buffer(name).detach().copy_(values)


def _outputs_and_gradients(model: nn.Module, batch: torch.Tensor) -> list[torch.Tensor]:
    outputs = model(batch.clone())
    trainable = [p for p in model.parameters() if p.requires_grad and not is_lazy(p)]
    gradients = torch.autograd.grad(outputs.square().sum(), trainable, allow_unused=True)
    return [outputs.detach(), torch.cat([g.flatten() for g in gradients if g is not None])]


def _agree(found: list[torch.Tensor] | None, expected: list[torch.Tensor]) -> bool:
    return found is not None and all(
        ours.shape == theirs.shape and (ours - theirs).norm() <= ROUNDING * theirs.norm()
        for ours, theirs in zip(found, expected, strict=True)
    )
