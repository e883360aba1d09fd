"""Run the operators of a graph again, on other values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from assignment.trace.graph.nodes import Graph, Node, Window, nodes_in
from assignment.trace.tensors import as_real, tensors_in
from assignment.trace.torch_private import (
    Operator,
    argument_names,
    writes_to_out,
    written_arguments,
)

# What an operator raises for values that it does not take. Torch's versions differ in their choice.
REFUSALS = (RuntimeError, IndexError, TypeError, ValueError)

Values = dict[Node, Tensor]
OperatorCall = Callable[[Values], list[Tensor]]


class Float64Run:
    """Recomputes in float64 those of `nodes` that depend on `entries`, as often as it is called.

    A node in `stand_ins` is computed by that function, and not by its own operator.
    """

    def __init__(
        self,
        nodes: Iterable[Node],
        entries: Iterable[Node],
        stand_ins: dict[Node, OperatorCall] | None = None,
    ) -> None:
        self._entries = list(entries)
        changed, self._calls = set(self._entries), {}
        for node in nodes:
            if node.operator and node not in changed and changed.intersection(node.inputs):
                changed.add(node)
                self._calls[node] = operator_of(node)
        self._calls |= stand_ins or {}
        fixed = {operand for node in self._calls for operand in node.operands} - changed
        self._fixed = {node: node.value.to(widened(node.value.dtype)) for node in fixed}

    @classmethod
    def of_path(cls, graph: Graph) -> Float64Run:
        return cls(graph.path, graph.inputs)

    def __call__(self, given: Iterable[Tensor]) -> Values | None:
        """The values that follow from one for each entry. None if an operator refuses them."""
        previous, results = None, []
        try:
            values = self._fixed | dict(zip(self._entries, given, strict=True))
            for node, call in self._calls.items():
                if node.arguments is not previous:  # one operator's results share their arguments
                    previous, results = node.arguments, call(values)
                values[node] = results[node.output]
        except REFUSALS:
            return None
        return values


def widened(dtype: torch.dtype) -> torch.dtype:
    """The most precise dtype of the same sort. Integers are exact already."""
    if dtype.is_complex:
        return torch.complex128
    return torch.float64 if dtype.is_floating_point else dtype


def operator_of(node: Node, *, in_float64: bool = True) -> OperatorCall:
    """A function that gives all the results of the node's operator for other values.

    An argument that is not among those values stays as it was recorded.
    """

    def fill(item: Any, values: Values) -> Any:
        if isinstance(item, Node):
            tensor = values.get(item, item.value)
            return tensor.to(widened(tensor.dtype)) if in_float64 else tensor
        if isinstance(item, (list, tuple)):
            return [fill(part, values) for part in item]
        return widened(item) if in_float64 and isinstance(item, torch.dtype) else item

    varying = {name: item for name, item in node.arguments.items() if any(nodes_in(item))}
    fixed = {name: fill(item, {}) for name, item in node.arguments.items() if name not in varying}
    call = _call_of(node)
    return lambda values: call(fixed | {name: fill(item, values) for name, item in varying.items()})


def _call_of(node: Node) -> Callable[[dict[str, Any]], list[Tensor]]:
    operator = node.operator
    assert operator is not None
    if not isinstance(operator, Operator):
        return lambda given: [operator(**given)]
    if node.name in ("view", "unsafe_view", "reshape_alias") and "size" in node.arguments:
        return lambda given: [given["self"].reshape(given["size"])]  # strides may have changed
    if node.name == "resize" and node.arguments["self"].value.numel():
        return lambda given: [
            given["self"].flatten()[: math.prod(given["size"])].view(given["size"])
        ]
    has_out, written = writes_to_out(operator), written_arguments(operator)
    first = [name for name in argument_names(operator)[:1] if name in node.arguments]
    is_unfilled = "empty" in node.name or node.name == "resize"

    def call(given: dict[str, Any]) -> list[Tensor]:
        if has_out:  # autograd refuses these, so the model ran it without gradients
            given = {k: v.detach() if isinstance(v, Tensor) else v for k, v in given.items()}
        for name in written:
            if isinstance(given.get(name), Tensor):
                given[name] = given[name].clone()
        leading = [given.pop(name) for name in first]  # it may be named `self`
        result = operator(*leading, **given)
        if is_unfilled:  # it would hold whatever was in the memory
            result.zero_()
        return [result] if type(result) is Tensor else list(tensors_in(result))

    return call


def patched(values: list[Tensor], windows: list[Window], size: int, is_complex: bool) -> Tensor:
    """Write each value into its window of a memory of `size` numbers, and read the last window."""
    cells = torch.arange(size, device=values[0].device)
    *places, own = (cells.as_strided(*window) for window in windows)
    memory = as_real(values[0]).new_zeros(size)
    for value, place in zip(values, places, strict=True):
        memory[place] = as_real(value)
    read = memory[own]
    return torch.view_as_complex(read.contiguous()) if is_complex else read
