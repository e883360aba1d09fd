"""Write down whatever an answer returned, within a fixed size."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from assignment.kinds.function.evidence import MAX_NUMBERS, Number, Value, as_stored
from assignment.text import printable, shortened

MAX_DEPTH = 8
ROOM = 4 * MAX_NUMBERS  # nested lists take more than the array that they spell out


def value_of(result: object) -> Value:
    return _ValueWriter().value(result, MAX_DEPTH)


def fingerprint(result: object) -> Hashable:
    """A key that equal results share. For a tensor it is much quicker than `value_of`."""
    if type(result) is Tensor and result.layout is torch.strided:
        return result.shape, result.detach().double().numpy().tobytes()
    return value_of(result)


def why_unusable(answer: Any, names: Sequence[str]) -> str | None:
    """Why `answer` cannot be called with these arguments, or None if it can."""
    if not callable(answer):
        return f"a {_type_name(answer)}, which cannot be called"
    try:
        inspect.signature(answer).bind(*names)
    except TypeError as error:
        return f"a definition that does not fit that call: {_text(str(error))}"
    except ValueError:  # some of torch's own functions have no signature
        return None
    return None


class _ValueWriter:
    def __init__(self) -> None:
        self.room = ROOM

    def value(self, result: Any, depth: int) -> Value:
        kind = _type_name(result)
        if isinstance(result, Tensor) and not (result.is_meta or result.is_nested):
            if result.numel() > self.room:
                return Value(type="tensor", shape=tuple(result.shape))
            dense = result.detach().to_dense()
            array = (dense.double() if dense.is_floating_point() else dense).numpy(force=True)
            return self.array("tensor", array)
        if isinstance(result, np.ndarray | np.generic | numbers.Real):
            return self.array(kind, np.asarray(result))
        if isinstance(result, list | tuple | Mapping) and depth and len(result) <= self.room:
            return self.collection(kind, result, depth - 1)
        plain = result is None or type(result) is str
        return Value(type=kind, text=_text(repr(result)) if plain else f"a {kind}")

    def collection(self, kind: str, items: Any, depth: int) -> Value:
        self.room -= len(items)
        keys = tuple(_text(str(key)) for key in items) if isinstance(items, Mapping) else None
        members = items if keys is None else items.values()
        return Value(type=kind, keys=keys, parts=tuple(self.value(m, depth) for m in members))

    def array(self, kind: str, array: np.ndarray) -> Value:
        if array.dtype.kind not in "biuf":
            return Value(type=kind, text=f"a {kind} of {array.dtype}")
        if array.size > self.room:
            return Value(type=kind, shape=array.shape)
        self.room -= array.size
        whole = array.dtype.kind != "f"
        flat = array.astype(float).ravel().tolist()
        written = tuple(flat if whole else map(_rounded, flat))
        return Value(type=kind, shape=array.shape, numbers=written, whole=whole)


def _rounded(number: float) -> Number:
    return as_stored(float(f"{number:.7g}"))


def _type_name(value: object) -> str:
    return _text(type(value).__name__)


def _text(text: str) -> str:
    return shortened(printable(text), 200)
