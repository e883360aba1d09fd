"""Describe a value by its type. No property, `__len__` or `__repr__` of the student's is run."""

from __future__ import annotations

import types
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from assignment.spec.failures import MAX_OPERANDS, MAX_TEXT, Operand, OperandKind
from assignment.text import printable, shortened

UNKNOWN = object()
TENSORS = (Tensor, nn.Parameter)
FUNCTIONS = (
    types.FunctionType,
    types.MethodType,
    types.BuiltinFunctionType,
    types.MethodDescriptorType,
    staticmethod,
)
EXACT_KINDS: dict[type, OperandKind] = {
    **dict.fromkeys(TENSORS, "tensor"),
    **dict.fromkeys(FUNCTIONS, "function"),
    np.ndarray: "array",
    types.ModuleType: "module",
    tuple: "tuple",
    torch.Size: "tuple",
    list: "list",
    dict: "dict",
    bool: "bool",
    int: "int",
    float: "float",
    np.float64: "float",
    type(None): "none",
}
SEQUENCES = ("tuple", "list", "pair")


def short(text: str) -> str:
    return shortened(printable(text[: 2 * MAX_TEXT]), MAX_TEXT)


def kind_of_value(value: object) -> OperandKind:
    if value is UNKNOWN:
        return "unknown"
    if issubclass(type(value), type):
        return "class"
    if issubclass(type(value), nn.Module):
        return "layer"
    if issubclass(type(value), torch.utils.data.Dataset):
        return "dataset"
    if type(value).__module__ == "torch.return_types":
        return "pair"
    return EXACT_KINDS.get(type(value), "other")


def operand_of(value: Any, text: str = "", depth: int = 1) -> Operand:
    kind = kind_of_value(value)
    named = value if kind in ("class", "function") else type(value)
    facts: dict[str, Any] = {"type": "" if kind == "unknown" else short(named.__name__)}
    if kind == "array" or (kind == "tensor" and not value.is_nested):
        facts.update(shape=tuple(value.shape), dtype=short(str(value.dtype)).removeprefix("torch."))
    if kind == "tensor":
        facts.update(requires_grad=value.requires_grad, is_leaf=value.is_leaf)
        facts.update(contiguous=value.layout is not torch.strided or value.is_contiguous())
    elif kind in ("int", "float") and abs(value) < 2**53:
        facts.update(number=value)
    elif kind in (*SEQUENCES, "dict"):
        parts = islice(value, MAX_OPERANDS if depth else 0)
        facts.update(length=len(value), parts=[operand_of(part, "", depth - 1) for part in parts])
    return Operand(kind=kind, text=short(text), **facts)
