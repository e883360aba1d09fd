"""Every use of torch's private API, so that a new torch has one file to be checked against."""

from __future__ import annotations

import functools
import sys
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

Operator = torch._ops.OpOverload
# `torch.save` opens its file with this, under whatever name it was imported.
CHECKPOINT_WRITER = torch.serialization, "_open_zipfile_writer"


class DispatchMode(TorchDispatchMode):
    """Sees every ATen operation, below all the Python spellings of it."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # the default imports torch._dynamo, which takes over a second


def is_compiler_loaded() -> bool:
    return "torch._dynamo" in sys.modules


@functools.cache
def uncompiled_optimizer_methods() -> dict[str, Any]:
    """These are wrapped to keep the compiler out. The wrapper imports it, which takes a second."""
    methods = {name: vars(torch.optim.Optimizer)[name] for name in ("add_param_group", "zero_grad")}
    return {name: getattr(method, "__wrapped__", method) for name, method in methods.items()}


def untracked() -> AbstractContextManager[object]:
    """A context in which no `TorchFunctionMode` sees the calls."""
    return torch._C.DisableTorchFunction()


def unrecorded() -> AbstractContextManager[object]:
    """A context in which no `DispatchMode` sees the operators."""
    return _disable_current_modes()


@functools.cache
def operator_name(operator: Operator) -> str:
    """`relu` for both `aten.relu.default` and `aten.relu_.default`."""
    return str(operator._schema.name).partition("::")[2].strip("_")


def buffers_of(layer: torch.nn.Module) -> dict[str, Any]:
    return layer._buffers


def is_aten(operator: Operator) -> bool:
    return bool(operator.namespace == "aten")


@functools.lru_cache(4096)
def aten_operator(name: str) -> Operator | None:
    """The operator with a name such as `addmm.default`, if there is one."""
    forms, _, overload = name.partition(".")
    try:
        operator = getattr(getattr(torch.ops.aten, forms), overload)
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return None
    return operator if isinstance(operator, Operator) else None


def in_autograd_function() -> bool:
    """Whether the `forward` of a `torch.autograd.Function` is running. `no_grad` is not that."""
    return not torch._C._is_fwd_grad_enabled() and not torch.is_inference_mode_enabled()


@functools.cache
def argument_names(operator: Operator) -> tuple[str, ...]:
    return tuple(argument.name for argument in operator._schema.arguments)


@functools.cache
def argument_defaults(operator: Operator) -> dict[str, Any]:
    return {argument.name: argument.default_value for argument in operator._schema.arguments}


@functools.cache
def writes_to_out(operator: Operator) -> bool:
    """Whether this is the form of an operator that is called with `out=`."""
    return any(argument.is_out for argument in operator._schema.arguments)


@functools.cache
def written_arguments(operator: Operator) -> tuple[str, ...]:
    return tuple(
        argument.name
        for argument in operator._schema.arguments
        if argument.alias_info is not None and argument.alias_info.is_write
    )
