"""Write a graph down as Evidence, with one Operation for each torch call."""

from __future__ import annotations

from assignment.kinds.model.evidence import Operation, Trace
from assignment.spec.layers import LayerKind
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.operators import JOINS, JOINS_BY_REDUCTION, LAYOUT


def describe(graph: Graph, indices: dict[Node, int]) -> Trace:
    groups: list[list[Node]] = []
    position: dict[Node, int] = {}
    for node in graph.nodes:
        if not node.from_input:
            continue
        is_same_call = node not in graph.inputs and node.call is groups[-1][0].call
        # A call that runs several maps, as an LSTM does, gives an operation for each.
        if not is_same_call or (node.is_map and any(each.is_map for each in groups[-1])):
            groups.append([])
        groups[-1].append(node)
        position[node] = len(groups) - 1
    operations = (_operation(group, position, indices) for group in groups)
    return Trace(operations=tuple(operations))


def _operation(group: list[Node], position: dict[Node, int], indices: dict[Node, int]) -> Operation:
    nodes = [node for node in group if node.on_path] or group
    main = next((node for node in nodes if node.is_map), None)
    main = main or next((node for node in reversed(nodes) if node.kinds), nodes[-1])
    sources = [source for node in nodes for source in node.inputs]
    weights = {indices[w] for source in sources for w in source.weights if w in indices}
    kinds = set().union(*(node.kinds for node in nodes))
    if kinds & {LayerKind.POOLING, LayerKind.NORMALISATION}:
        kinds.discard(LayerKind.ACTIVATION)
    joining = (_join(node) for node in nodes if len(node.data_inputs) > 1)
    return Operation(
        name=main.call.name.strip("_") if main.call else main.name,
        shape=tuple(nodes[-1].value.shape),
        inputs=tuple(sorted({position[s] for s in sources if s in position} - {position[main]})),
        kinds=tuple(kind for kind in LayerKind if kind in kinds),
        on_path=main.on_path,
        at=main.at,
        parameters=tuple(sorted(weights)),
        depth=main.depth,
        biased=main.is_map and _is_biased(main),
        function=main.function,
        kernel=main.kernel,
        stride=main.stride,
        dilation=main.dilation,
        rate=main.rate,
        rate_error=main.rate_error,
        changes_mean=main.changes_mean,
        join=next(filter(None, joining), None),
        is_final=any(node.is_final for node in nodes),
    )


def _join(node: Node) -> str | None:
    """How a node combines its data. `torch.stack([a, b]).sum(0)` is a sum."""
    if node.name == "patch":  # several values were assigned to parts of one tensor
        return "concatenate"
    join = JOINS.get(node.name)
    if join != "concatenate" or len(node.users) != 1:
        return join
    [user], axes = node.users, node.value.dim()
    axis = node.argument("dim") % axes
    reduced = [each % axes for each in user.reduced_axes(node)]
    if node.value.shape[axis] == len(node.inputs) and reduced == [axis]:
        return JOINS_BY_REDUCTION.get(user.name, join)
    return join


def _is_biased(node: Node) -> bool:
    bias = node.arguments.get("self" if "add" in node.name else "bias")
    if isinstance(bias, Node) and bias.weights:
        return True
    while len(node.users) == 1 and node.users[0].name in LAYOUT | {"sum", "add", "sub"}:
        node = node.users[0]
        if any(source.weights for source in node.inputs):
            return True
    return False
