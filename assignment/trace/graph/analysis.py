"""Give each node of a recorded graph its kinds of layer."""

from __future__ import annotations

from assignment.spec.layers import LayerKind
from assignment.trace.graph.attention import unmark_attention
from assignment.trace.graph.dropout import mark_dropout
from assignment.trace.graph.geometry import mark_geometry
from assignment.trace.graph.known_layers import mark_known_layer
from assignment.trace.graph.nodes import Graph
from assignment.trace.graph.nonlinear import mark_by_name, mark_nonlinear
from assignment.trace.graph.repeats import merge_repeated_joins


def analyse(graph: Graph, nonlinear: bool = False) -> None:
    """`nonlinear` says that runs of the whole model have already shown that it is not affine."""
    merge_repeated_joins(graph)
    for node in graph.nodes:
        if node.from_input and node.operator:
            mark_known_layer(node)
            if not node.on_path:
                mark_by_name(node)
        elif node.data_inputs and node.leaf is None:  # an operator that cannot be run again
            node.opaque = True
            node.kinds.add(LayerKind.NONLINEARITY)
    mark_dropout(graph)
    path = graph.path
    mark_geometry(path)
    mark_nonlinear(path)
    unmark_attention(path)
    escapes = graph.data_escapes
    if nonlinear and escapes and all(LayerKind.NONLINEARITY not in n.kinds for n in path):
        # No operator is nonlinear, so a Python `if` must have chosen by the value that escaped.
        later = [n for n in graph.nodes[escapes[0].position :] if n.from_input and n.on_path]
        (later or path[-1:])[0].kinds.add(LayerKind.NONLINEARITY)
