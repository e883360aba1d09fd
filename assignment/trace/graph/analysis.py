"""Give each node of a recorded graph its kinds of layer."""

from __future__ import annotations

from assignment.spec.layers import LayerKind
from assignment.trace.graph.geometry import mark_geometry
from assignment.trace.graph.known_layers import mark_known_layer
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.nonlinear import mark_by_name, mark_nonlinear


def analyse(graph: Graph, nonlinear: bool = False) -> None:
    """`nonlinear` says that runs of the whole model have already shown that it is not affine."""
    for node in graph.nodes:
        if node.from_input and node.operator:
            mark_known_layer(node)
            if not node.on_path:
                mark_by_name(node)
    path = graph.path
    mark_geometry(path)
    mark_nonlinear(path)
    _mark_unit_length(path)
    if nonlinear and graph.escapes and all(LayerKind.NONLINEARITY not in n.kinds for n in path):
        # No operator is nonlinear, so a Python `if` must have chosen by the value that escaped.
        later = [n for n in graph.nodes[graph.escapes[0].position :] if n.from_input and n.on_path]
        (later or path[-1:])[0].kinds.add(LayerKind.NONLINEARITY)


def _mark_unit_length(path: list[Node]) -> None:
    """Scaling each row of the output to length 1 bounds it, so it counts as an activation."""
    last = after_last_map(path)
    for node in last:
        if node.name == "div" and LayerKind.NORMALISATION in node.kinds and node.value.dim() == 2:
            lengths = node.value.double().norm(dim=1)
            if ((lengths - 1).abs() < 1e-3).all() and len(last) < len(path):
                for part in last:
                    if part.call is node.call:
                        part.kinds.clear()
                node.kinds |= {LayerKind.ACTIVATION, LayerKind.NONLINEARITY}
                node.pre_activation = node.arguments["self"]


def after_last_map(path: list[Node]) -> list[Node]:
    """The nodes that no affine map or convolution follows."""
    before: set[Node] = set()
    for node in reversed(path):
        if node.is_map or node in before:
            before.update(node.inputs)
    return [node for node in path if node not in before and not node.is_map]
