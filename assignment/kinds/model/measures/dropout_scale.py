"""Whether hand-written dropout keeps the mean of its values as it is in eval mode."""

from __future__ import annotations

from assignment.kinds.model.measures.probes import replays_on_other_samples
from assignment.spec.layers import LayerKind
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.running import REFUSALS, Float64Run, OperatorCall, widened
from assignment.trace.tensors import agree, comparable

ALLOWED_ERROR = 0.02  # a student may divide by 0.67 for two thirds
ROUNDING = 1e-6


def mark_dropout_scale(evaluation: Graph, training: Graph) -> None:
    """With each mask replaced by its mean, train mode must give the scores of eval mode.

    So it does not matter where, or in which of the modes, the student rescales.
    """
    dropouts = [node for node in training.path if node.before]
    by_hand = [node for node in dropouts if node.call and "dropout" not in node.call.name]
    if not by_hand or not _differ_only_in_dropout(evaluation, training):
        return
    factors = {node: _mean_factor(node) for node in dropouts}
    at_mean = {node: _scaling(node, factors[node]) for node in dropouts}
    slightly_wrong = {node: _scaling(node, factors[node] * _allowance(node)) for node in by_hand}
    inputs = [node.value.to(widened(node.value.dtype)) for node in training.inputs]
    wanted = Float64Run.of_path(evaluation)(inputs)
    found = Float64Run(training.path, training.inputs, at_mean)(inputs)
    nearby = Float64Run(training.path, training.inputs, at_mean | slightly_wrong)(inputs)
    if not (wanted and found and nearby):
        return
    right, scores = wanted[evaluation.path[-1]], found[training.path[-1]]
    try:
        is_far = (right - scores).norm() > (nearby[training.path[-1]] - scores).norm()
    except REFUSALS:  # the scores are whole numbers, or a mask has given them other shapes
        return
    if not is_far or agree(right, scores, ROUNDING):
        return
    # The guilty dropout is the last one before the modes part.
    pairs = zip(_layers(evaluation), _layers(training), strict=True)
    parted = (own for other, own in pairs if not agree(wanted[other], found[own], ROUNDING))
    before = training.path[: training.path.index(next(parted, training.path[-1])) + 1]
    next((node for node in reversed(by_hand) if node in before), by_hand[0]).changes_mean = True


def _layers(graph: Graph) -> list[Node]:
    return [node for node in graph.path if node.kinds - {LayerKind.DROPOUT}]


def _differ_only_in_dropout(evaluation: Graph, training: Graph) -> bool:
    """Batch norm, other noise and weights made in `forward` part the modes for other reasons."""

    def outline(graph: Graph) -> tuple[object, ...]:
        layers = [(node.kinds, node.function) for node in _layers(graph)]
        shapes = [node.value.shape for node in (*graph.inputs, graph.path[-1])]
        return layers, shapes, set(map(id, graph.parameters.values()))

    steady = evaluation.path + [n for n in training.path if LayerKind.DROPOUT not in n.kinds]
    return (
        not any(node.draws or any(each.random for each in node.inputs) for node in steady)
        and all(graph.uses_input for graph in (evaluation, training))
        and all(map(replays_on_other_samples, (evaluation, training)))
        and outline(evaluation) == outline(training)
    )


def _mean_factor(dropout: Node) -> float:
    """What the dropout multiplies a value by, on average."""
    leaving = comparable(dropout.value)
    arriving = comparable((dropout.before or dropout).value)
    kept_factor = leaving.norm() / arriving[leaving != 0].norm()
    return float(kept_factor) * (1 - (dropout.rate or 0))


def _allowance(dropout: Node) -> float:
    return 1 + ALLOWED_ERROR + dropout.rate_error / max(1 - (dropout.rate or 0), ROUNDING)


def _scaling(dropout: Node, factor: float) -> OperatorCall:
    """A fixed factor in the place of the dropout."""
    return lambda values: [values[dropout.before or dropout] * factor]
