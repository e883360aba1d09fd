"""Read which device a torch call asks for, and rewrite the call to stay on the CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor


class Request(NamedTuple):
    """A torch call, rewritten to stay on the CPU."""

    func: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    device: str | None = None  # the kind of device that the call named


def _stay(tensor: Tensor) -> Tensor:
    return tensor


def _kind(device: object) -> str | None:
    if type(device) is int:
        return "cuda"
    if isinstance(device, (str, torch.device)):
        kind = torch.device(device).type
        return None if kind == "meta" else kind  # `meta` holds no values, so it moves nothing
    return None


def kept_on_cpu(
    name: str, func: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Request:
    if name in ("cuda", "cpu"):
        return Request(_stay, args[:1], {}, name)
    if device := _kind(kwargs.get("device")):
        return Request(func, args, kwargs | {"device": "cpu"}, device)
    if name == "to" and len(args) > 1 and (device := _kind(args[1])):
        return Request(func, (args[0], "cpu", *args[2:]), kwargs, device)
    if name == "type" and len(args) > 1 and not isinstance(args[1], (torch.dtype, type(None))):
        legacy = args[1]  # torch.cuda.FloatTensor, or its name
        spelled = legacy if isinstance(legacy, str) else f"{legacy.__module__}.{legacy.__name__}"
        device = "cuda" if ".cuda." in spelled else "cpu"
        return Request(func, (args[0], spelled.replace(".cuda.", ".")), kwargs, device)
    return Request(func, args, kwargs)
