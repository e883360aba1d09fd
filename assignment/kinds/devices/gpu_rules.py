"""The calls that a GPU treats specially, such as those that may mix it with the CPU."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import torch
from torch import Tensor

from assignment.trace.call_tracker import TorchCall
from assignment.trace.tensors import tensors_in
from assignment.trace.torch_private import DispatchMode, Operator, operator_name

# The second argument of these holds lengths or split points, and must be on the CPU.
PACKING = ("pack_padded_sequence", "pad_packed_sequence")  # so is their second result
COUNTING = frozenset({*PACKING, "tensor_split", "lstm", "gru", "rnn_tanh", "rnn_relu"})
# The second argument of these holds indices, which may be on the CPU.
INDEXING = frozenset({"getitem", "setitem", "index_put", "index_put_"})
# These may be given tensors on two devices. The result stays with the first.
CROSSING = frozenset(
    {"copy_", "fill_", "data", "view_as", "expand_as", "reshape_as", "is_same_size"}
    | {"has_compatible_shallow_copy_type", "new_tensor"}
)
# These copy the numbers out of a list of tensors, with no operator to show it.
FROM_LISTS = frozenset({"tensor", "as_tensor", "asarray"})
JOINING = frozenset({"stack", "hstack", "vstack", "dstack", "column_stack", "row_stack"})
READING = ("local_scalar_dense", "item")


class CpuGenerator(torch.Generator):
    def __new__(cls, device: object = None) -> CpuGenerator:
        return super().__new__(cls)


# Code that believes it is on a GPU may turn to the driver, as a recurrent layer does to cuDNN.
WITHOUT_THE_DRIVER = (
    (torch.backends.cudnn, "enabled", False),
    (torch, "Generator", CpuGenerator),
    (torch.cuda, "synchronize", lambda device=None: None),
    (torch.cuda, "current_device", lambda: 0),
)


class NumberWatch(DispatchMode):
    """Finds the tensors that a call only reads as numbers, as `torch.arange(n)` reads `n`.

    They may be anywhere, and have no say in where the result is.
    """

    def __init__(self, call: TorchCall) -> None:
        super().__init__()
        lists = [each for each in call.args[:1] if isinstance(each, (list, tuple))]
        self._read = set(map(id, tensors_in(lists if call.name in FROM_LISTS else ())))
        self._computed_with: set[int] = set()

    def is_number(self, tensor: Tensor) -> bool:
        return id(tensor) in self._read and id(tensor) not in self._computed_with

    def __torch_dispatch__(
        self, func: Operator, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        seen = self._read if operator_name(func) in READING else self._computed_with
        seen.update(map(id, tensors_in((args, kwargs))))
        return func(*args, **(kwargs or {}))


def counts_in(call: TorchCall) -> list[Tensor]:
    """The tensors of the call that must be on the CPU."""
    if call.name not in COUNTING:
        return []
    given = tensors_in((call.args[1:2], call.kwargs.get("tensor_indices_or_sections")))
    return [tensor for tensor in given if not tensor.is_floating_point()]


def indices_in(call: TorchCall) -> list[Tensor]:
    if call.name not in INDEXING:
        return []
    return list(tensors_in((call.args[1:2], call.kwargs.get("indices"))))


def mixes_with_any_device(call: TorchCall, tensor: Tensor) -> bool:
    """A CPU tensor with no dimensions does, unless the call writes to it or stacks it."""
    return tensor.dim() == 0 and tensor is not call.target and call.name not in JOINING


def crosses_devices(call: TorchCall) -> bool:
    """Assigning to a slice copies between devices. Assigning through a list or a mask does not."""
    if call.name != "setitem":
        return call.name in CROSSING
    _, index, value = call.args
    parts = index if isinstance(index, tuple) else (index,)
    return not isinstance(value, Tensor) or value.numel() == 1 or all(map(_gives_a_view, parts))


def _gives_a_view(index: object) -> bool:
    if isinstance(index, Tensor):
        return index.dim() == 0
    return index is None or index is Ellipsis or isinstance(index, (Integral, slice))
