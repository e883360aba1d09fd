"""Give a module seeded weights by name, so that two ways of writing it get the same ones."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Iterable
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from assignment.spec.inputs import MAX_NUMBERS

T = TypeVar("T")
Names = tuple[str, ...] | None


def named_once(members: Iterable[tuple[str, T]], stated: Names = None) -> dict[str, T]:
    """Give each member one name: the solution's (`stated`) if it has it, or else its shortest."""

    def rank(item: tuple[str, T]) -> tuple[bool, int, str]:
        return item[0] not in (stated or ()), item[0].count("."), item[0]

    chosen: dict[int, tuple[str, T]] = {}
    for name, member in sorted(members, key=rank):
        chosen.setdefault(id(member), (name, member))
    return dict(chosen.values())


def parameters_of(module: nn.Module, stated: Names = None) -> dict[str, nn.Parameter]:
    return named_once(nn.Module.named_parameters(module, remove_duplicate=False), stated)


def buffers_of(module: nn.Module, *, every_name: bool = False) -> dict[str, Tensor]:
    named = nn.Module.named_buffers(module, remove_duplicate=False)
    return dict(named) if every_name else named_once(named)


def load_weights(module: nn.Module, seed: object, stated: Names = None) -> None:
    """Fill each parameter with numbers that depend only on the seed, its name and its shape.

    One that the solution does not have keeps its values, since it may be a mask or a table.
    """
    for name, weight in parameters_of(module, stated).items():
        is_due = (stated is None or name in stated) and not is_lazy(weight)
        if is_due and weight.is_floating_point() and weight.numel() <= MAX_NUMBERS:
            numbers = _unit_weights(f"{seed} {name}", weight.numel())
            # A matrix keeps the size of the values that pass it. A vector is never near 0 or 1.
            if weight.squeeze().dim() > 1:
                numbers = numbers * math.sqrt(3 / weight[0].numel())
            else:
                numbers = numbers / 4 + (numbers.sign() / 2 if name.endswith("bias") else 1.5)
            weight.detach().copy_(numbers.view(weight.shape))


@functools.lru_cache(256)
def _unit_weights(seed: str, count: int) -> Tensor:
    stream = random.Random(seed)
    return torch.tensor([2 * stream.random() - 1 for _ in range(count)], dtype=torch.float32)
