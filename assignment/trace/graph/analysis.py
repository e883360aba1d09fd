"""Give each node of a recorded graph its kinds."""

from __future__ import annotations

from assignment.spec.layers import LayerKind
from assignment.trace.graph.geometry import mark_geometry
from assignment.trace.graph.landmarks import mark_landmark
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.nonlinear import mark_by_name, mark_nonlinear


def analyse(graph: Graph, bends: bool = False) -> None:
    """`bends`: a probe of the whole model has shown that it is not affine."""
    for node in graph.nodes:
        if node.live and node.operator:
            mark_landmark(node)
            if not node.on_path:
                mark_by_name(node)
    path = graph.path
    mark_geometry(path)
    mark_nonlinear(path)
    _mark_unit_scores(path)
    if bends and graph.escapes and not any(LayerKind.NONLINEARITY in node.kinds for node in path):
        # Python's own `if` chose by the data, so no operator shows it.
        later = [node for node in graph.nodes[graph.escapes[0][0] :] if node.live and node.on_path]
        (later or path[-1:])[0].kinds.add(LayerKind.NONLINEARITY)


def _mark_unit_scores(path: list[Node]) -> None:
    """Scores scaled to length 1 are squashed as by an activation, and cannot fit a sample."""
    last = after_last_map(path)
    for node in last:
        if node.name == "div" and LayerKind.NORMALISATION in node.kinds and node.value.dim() == 2:
            lengths = node.value.double().norm(dim=1)
            if ((lengths - 1).abs() < 1e-3).all() and len(last) < len(path):
                for part in last:
                    if part.call is node.call:
                        part.kinds.clear()
                node.kinds |= {LayerKind.ACTIVATION, LayerKind.NONLINEARITY}
                node.beneath = node.arguments["self"]


def after_last_map(path: list[Node]) -> list[Node]:
    """The nodes that no affine map or convolution follows."""
    before: set[Node] = set()
    for node in reversed(path):
        if node.is_map or node in before:
            before.update(node.inputs)
    return [node for node in path if node not in before and not node.is_map]
