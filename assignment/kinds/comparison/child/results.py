"""Write down whatever an answer returned, within a fixed size."""

from __future__ import annotations

import dataclasses
import hashlib
import inspect
import numbers
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from assignment.kinds.comparison.evidence import AUTOGRAD_FUNCTION, MAX_NUMBERS, Value, as_stored
from assignment.text import printable, shortened
from assignment.trace.tensors import comparable, is_dense

MAX_DEPTH = 8
ROOM = 4 * MAX_NUMBERS  # nested lists take more than the array that they spell out
BASES = {AUTOGRAD_FUNCTION: torch.autograd.Function, "nn.Module": torch.nn.Module}


def value_of(result: object) -> Value:
    return _ValueWriter().value(result, MAX_DEPTH)


def fingerprint(result: Any) -> Hashable:
    """A key that equal results share. For a tensor it is much quicker than `value_of`."""
    if type(result) is Tensor and is_dense(result):
        return result.shape, result.dtype, comparable(result).numpy().tobytes()
    if (
        type(result) in (list, tuple)
        and len(result) < 100
        and all(type(part) is Tensor for part in result)
    ):
        return tuple(map(fingerprint, result))
    return value_of(result)


def torch_base(answer: object) -> str | None:
    """The class of torch's that an answer extends, if it is one that decides how it is used."""
    bases = (name for name, base in BASES.items() if base in getattr(answer, "__mro__", ()))
    return next(bases, None)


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
            array = (dense.float() if dense.dtype is torch.bfloat16 else dense).numpy(force=True)
            return self.array("tensor", array, str(result.dtype).removeprefix("torch."))
        if isinstance(result, np.ndarray):
            return self.array("ndarray", result, _text(str(result.dtype)))
        if isinstance(result, np.generic | numbers.Complex):
            return self.array(kind, np.asarray(result))
        if dataclasses.is_dataclass(result) and hasattr(result, "__dict__"):
            result = {name: part for name, part in vars(result).items() if name[0] != "_"}
        if isinstance(result, set | frozenset) and len(result) <= self.room:
            result = sorted(result, key=_key)
        if isinstance(result, list | tuple | Mapping) and depth and len(result) <= self.room:
            return self.collection(kind, result, depth - 1)
        if result is None or isinstance(result, str | bytes):
            kind, text = _plain_text(result)
            is_cut = _text(text) != text
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest() if is_cut else None
            return Value(type=kind, text=_text(text), digest=digest)
        return Value(type=kind, text=f"a {kind}")

    def collection(self, kind: str, items: Any, depth: int) -> Value:
        self.room -= len(items)
        if not isinstance(items, Mapping):
            return Value(type=kind, parts=tuple(self.value(item, depth) for item in items))
        return Value(
            type=kind,
            keys=tuple(_text(key if isinstance(key, str) else _key(key)) for key in items),
            other_keys=tuple(_text(_key(key)) for key in items if not isinstance(key, str)),
            parts=tuple(self.value(item, depth) for item in items.values()),
        )

    def array(self, kind: str, array: np.ndarray, dtype: str | None = None) -> Value:
        if array.dtype.kind not in "biufc":
            return Value(type=kind, text=f"a {kind} of {array.dtype}")
        if array.size > self.room:
            return Value(type=kind, shape=array.shape)
        if array.dtype.kind == "c":
            parts = [self.array(kind, part, dtype) for part in (array.real, array.imag)]
            return Value(type=f"complex {kind}", keys=(".real", ".imag"), parts=parts)
        self.room -= array.size
        whole, digits = array.dtype.kind != "f", ".10g" if array.itemsize > 4 else ".7g"
        flat = array.astype(float).ravel().tolist()
        if not whole:
            flat = [as_stored(float(format(number, digits))) for number in flat]
        return Value(type=kind, shape=array.shape, numbers=flat, whole=whole, dtype=dtype)


def _plain_text(value: str | bytes | None) -> tuple[str, str]:
    plain = value if value is None else str(value) if isinstance(value, str) else bytes(value)
    return type(plain).__name__, repr(plain)


def _key(key: object) -> str:
    """Keys that Python takes as equal are spelled alike, such as NumPy's integers and its own."""
    if isinstance(key, tuple):
        return f"({', '.join(map(_key, key))}{',' * (len(key) == 1)})"
    return repr(key.item() if isinstance(key, np.generic) else key)


def _type_name(value: object) -> str:
    return _text(type(value).__name__)


def _text(text: str) -> str:
    return shortened(printable(text), 200)
