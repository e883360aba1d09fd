"""Let branches that are joined twice in the same way meet once, as in `(a + b) * (a + b > 0)`."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.operators import JOINS


def merge_repeated_joins(graph: Graph) -> None:
    """Whatever used a later copy now uses the first. The graph computes what it did before."""
    firsts: dict[Hashable, Node] = {}
    repeats: dict[Node, Node] = {}
    for node in graph.nodes:
        if not repeats.keys().isdisjoint(node.inputs):
            node.inputs = _replaced(node.inputs, repeats)
            for name, argument in node.arguments.items():
                node.arguments[name] = _replaced(argument, repeats)
        if node.name in JOINS and len(node.data_inputs) > 1:
            first = firsts.setdefault(_computation(node), node)
            if first is not node:
                repeats[node] = first
    if repeats:
        graph.connect()


def _computation(node: Node) -> Hashable:
    """This is equal for two nodes only if they give the same value and gradient on any input."""
    commutes = node.name in ("add", "mul") and node.argument("alpha") in (None, 1)
    # A node's `repr` is its identity, so no values are printed here.
    arguments = frozenset(node.inputs) if commutes else repr(node.arguments)
    return node.name, node.value.dtype, node.gradients, arguments


def _replaced(argument: Any, repeats: dict[Node, Node]) -> Any:
    if isinstance(argument, (list, tuple)):
        return [_replaced(item, repeats) for item in argument]
    return repeats.get(argument, argument) if isinstance(argument, Node) else argument
