"""The torch calls in which a real GPU accepts, or needs, a tensor on the CPU."""

from __future__ import annotations

from numbers import Integral

from torch import Tensor

from assignment.trace.call_tracker import TorchCall
from assignment.trace.tensors import tensors_in

# The second argument of these holds lengths or split points, and must be on the CPU.
PACKING = ("pack_padded_sequence", "pad_packed_sequence")  # so is their second result
COUNTING = frozenset({*PACKING, "tensor_split", "lstm", "gru", "rnn_tanh", "rnn_relu"})
# The second argument of these holds indices, which may be on the CPU.
INDEXING = frozenset({"getitem", "setitem", "index_put", "index_put_"})
# These may be given tensors on two devices. The result stays with the first.
CROSSING = frozenset(
    {"copy_", "data", "view_as", "expand_as", "reshape_as", "is_same_size"}
    | {"has_compatible_shallow_copy_type", "new_tensor"}
)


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
