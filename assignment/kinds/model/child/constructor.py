"""Build a student's model from its class, for checking and for training."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from torch import nn


@dataclass(frozen=True)
class Arguments:
    """A lab's arguments, in the form that one student's function takes them."""

    positional: tuple[object, ...] = ()
    named: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def for_call(cls, function: Callable[..., Any], values: dict[str, int]) -> Arguments | None:
        """Pass `values` by name, or else by position. None if `function` takes neither."""
        for candidate in (cls(named=values), cls(positional=tuple(values.values()))):
            try:
                inspect.signature(function).bind(*candidate.positional, **candidate.named)
            except (TypeError, ValueError):
                continue
            return candidate
        return None


def construct(answer: Callable[..., object], arguments: Arguments) -> nn.Module:
    model = answer(*arguments.positional, **arguments.named)
    if not isinstance(model, nn.Module):
        raise TypeError(f"it makes a {type(model).__name__}, which is not an nn.Module")
    return model
