"""Small questions about tensors that several observers ask."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, UntypedStorage
from torch.nn.parameter import is_lazy

NO_STORAGE = UntypedStorage(0)
INDEX_DTYPES = (torch.int32, torch.int64)


def tensors_in(value: object, depth: int = 4) -> Iterator[Tensor]:
    """Every tracked call passes through here, so it does not recurse for a tensor or a number."""
    if isinstance(value, Tensor):
        value, depth = (value,), 1
    if depth and isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, (list, tuple, dict)):
                yield from tensors_in(item, depth - 1) if item else ()
            elif isinstance(item, Tensor) and not is_lazy(item):
                yield item


def is_dense(tensor: Tensor) -> bool:
    """An ordinary tensor, whose values can be read: not sparse, nested or `meta`."""
    return tensor.layout is torch.strided and not tensor.is_nested and not tensor.is_meta


def as_real(tensor: Tensor) -> Tensor:
    """A complex tensor with its two parts on a last axis. Any other stays as it is."""
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def comparable(tensor: Tensor) -> Tensor:
    """All the values of a tensor in plain float64, also if it is sparse or complex."""
    return as_real(tensor.detach().to_dense()).double()


def storage_of(tensor: Tensor) -> UntypedStorage:
    """What a tensor shares with its views. Sparse and `vmap` tensors all give `NO_STORAGE`."""
    try:
        return tensor.untyped_storage()
    except RuntimeError:
        return NO_STORAGE


def input_dtype(weights: Iterable[Tensor]) -> torch.dtype:
    """The student may choose the dtype, so the input follows the weights."""
    return next((w.dtype for w in weights if w.dtype.is_floating_point), torch.float32)


def copy_as(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """A copy that a model may change. Token ids and masks keep their own dtype."""
    return tensor.to(dtype if tensor.is_floating_point() else tensor.dtype, copy=True)


@contextmanager
def default_dtype(dtype: torch.dtype) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(before)


def count_trainable(weights: Iterable[Tensor]) -> int:
    return sum(w.numel() for w in weights if w.requires_grad and not is_lazy(w))


def agree(first: Tensor, second: Tensor, tolerance: float) -> bool:
    """Equal to within `tolerance` of their largest finite value."""
    if first.shape != second.shape:
        return False
    first, second = comparable(first), comparable(second)
    if not first.numel() or torch.equal(first, second):
        return True
    scale = float(first.nan_to_num(0, 0, 0).abs().max())
    return torch.allclose(first, second, rtol=0, atol=tolerance * scale, equal_nan=True)
