"""Look at what a model does to its output after its last layer with weights."""

from __future__ import annotations

from assignment.spec.layers import LayerKind
from assignment.spec.training import CallSpec
from assignment.trace.graph import operators
from assignment.trace.graph.nodes import Graph, Node, reachable
from assignment.trace.tensors import INDEX_DTYPES


def mark_unit_length(graph: Graph) -> None:
    """Scaling each row of scores to length 1 bounds them, so it counts as an activation."""
    last = _after_last_map(graph)
    for node in last:
        if node.name == "div" and LayerKind.NORMALISATION in node.kinds and node.value.dim() == 2:
            lengths = node.value.double().norm(dim=1)
            if ((lengths - 1).abs() < 1e-3).all() and len(last) < len(graph.path):
                for part in last:
                    if part.call is node.call:
                        part.kinds.clear()
                node.kinds |= {LayerKind.ACTIVATION, LayerKind.NONLINEARITY}
                node.pre_activation = node.arguments["self"]


def mark_final_activations(graph: Graph, spec: CallSpec) -> None:
    """Mark the activations that end a free design. A gate beside a raw branch is not one."""
    path = graph.path
    limits = {node for node in path if _bounds_its_values(node, path[-1])}
    ends = reachable(path[-1:], lambda n: () if n.is_map or n in limits else n.data_inputs)
    is_raw = any(node.is_map for node in ends)
    for node in path:
        node.is_final = not is_raw and node in ends and node in limits
        # Only scores are trained without their activation. To other outputs it may belong.
        if not (node.is_final and spec.class_axis):
            node.pre_activation = None


def _bounds_its_values(node: Node, output: Node) -> bool:
    """Whether it is a softmax or a true activation.

    A product of two branches and the squares in a distance are nonlinear, but bound nothing.
    """
    if LayerKind.ACTIVATION not in node.kinds or node.value.numel() > output.value.numel():
        return LayerKind.SOFTMAX in node.kinds
    shapes = [source.value.shape for source in node.data_inputs]
    is_product = operators.JOINS.get(node.name) == "multiply" and len(shapes) > 1
    return bool(node.function) or not (is_product or len(set(shapes)) > 1)


def gives_log_probabilities(graph: Graph, spec: CallSpec) -> bool:
    if not (graph.output and spec.class_axis):
        return False
    return bool(graph.output.value.double().logsumexp(spec.class_axis).abs().max() < 1e-4)


def ends_in_activation(graph: Graph) -> bool:
    """A softmax counts too. A log-softmax does not, because it leaves the loss as it is."""
    last = _after_last_map(graph)
    return any(_raw_input(node) and node.function != "log_softmax" for node in last)


def cut_final_activation(graph: Graph) -> None:
    """Take the final activation or softmax out of the graph, so that it gives the raw scores."""
    for node in _after_last_map(graph):
        if source := _raw_input(node):
            shape = node.value.shape
            node.operator = lambda value, shape=shape: value.reshape(shape)
            node.arguments, node.inputs, node.output = {"value": source}, [source], 0
    graph.connect()


def _raw_input(node: Node) -> Node | None:
    """The input of an activation, if it can take the activation's place."""
    source = node.pre_activation
    if not (source and source.value.is_floating_point() and node.value.is_floating_point()):
        return None
    # An index or a length that is computed from the activation relies on its range.
    later = reachable(node, lambda each: each.users)
    return None if any(each.value.dtype in INDEX_DTYPES for each in later) else source


def _after_last_map(graph: Graph) -> list[Node]:
    path = graph.path
    before = reachable([node for node in path if node.is_map], lambda node: node.data_inputs)
    return [node for node in path if node not in before]
