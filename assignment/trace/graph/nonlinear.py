"""Find the activations, softmaxes and normalisations in the arithmetic between known layers.

Each region and segment is run on test inputs, so that it is known by what it computes.
"""

from __future__ import annotations

from assignment.spec.layers import LayerKind
from assignment.trace.graph import operators
from assignment.trace.graph.nodes import Node, ancestors
from assignment.trace.graph.probes import Subgraph
from assignment.trace.graph.regions import branches_of, regions_of, segments_of

POOLING_OPERATORS = operators.REDUCTIONS | {"maximum", "minimum", "topk", "kthvalue"}
STATISTICS = operators.REDUCTIONS | {"var_mean", "std_mean", "aminmax"}


def mark_nonlinear(path: list[Node]) -> None:
    for region in regions_of(path):
        candidates = [node for node in region if _may_be_nonlinear(node)]
        if not candidates:
            continue
        computing = list(filter(_computes, region))
        if len(computing) == 1 and mark_by_name(computing[0]):
            continue
        subgraph = Subgraph(region)
        if not subgraph.is_affine():
            in_softmax = _mark_softmaxes(region, subgraph)
            _mark_segments(region, subgraph, in_softmax)


def _computes(node: Node) -> bool:
    return node.name not in operators.LAYOUT or len(node.data_inputs) > 1


def _may_be_nonlinear(node: Node) -> bool:
    """False only for an operator that is known to be linear in its data."""
    data = [arg for arg in node.arguments.values() if isinstance(arg, Node) and arg.from_input]
    if node.name in operators.LAYOUT | operators.LINEAR or node.name.startswith("upsample"):
        return node.name == "copy" and not node.value.is_floating_point()
    if node.name == "to_copy":
        return not node.value.is_floating_point()
    if node.name == "mul" or node.name in operators.PRODUCTS:
        return len(data) > 1
    if node.name == "div":
        return data != [node.arguments["self"]] or bool(node.argument("rounding_mode"))
    return True


def mark_by_name(node: Node) -> bool:
    """Mark an operator that is nonlinear whatever it is given, and say whether it was one."""
    if node.name in operators.SOFTMAXES:
        _mark(node, LayerKind.SOFTMAX, node.name.removeprefix("safe_"), node.inputs[0])
    elif node.name in operators.ACTIVATIONS or (
        node.name == "leaky_relu" and node.argument("negative_slope") not in (0, 1)
    ):
        _mark(node, LayerKind.ACTIVATION, node.name, node.inputs[0])
    return LayerKind.NONLINEARITY in node.kinds


def _mark(
    node: Node, kind: LayerKind, function: str | None = None, before: Node | None = None
) -> None:
    node.kinds |= {kind, LayerKind.NONLINEARITY}
    node.function = function
    if before and before.value.numel() == node.value.numel():
        node.pre_activation = before


def _mark_softmaxes(region: list[Node], subgraph: Subgraph) -> set[Node]:
    """Find softmaxes by their totals, and return the nodes that are part of one."""
    in_softmax: set[Node] = set()
    after_exponential: set[Node] = set()
    for node in region:
        is_exponential = node.name in operators.EXPONENTIALS | operators.SIGMOIDS
        if is_exponential or after_exponential.intersection(node.inputs):
            after_exponential.add(node)
        if node.name in operators.SOFTMAXES:
            mark_by_name(node)
            in_softmax.add(node)
        elif node in after_exponential and _may_end_a_softmax(node):
            in_softmax |= _mark_softmax(node, subgraph)
    return in_softmax


def _may_end_a_softmax(node: Node) -> bool:
    return _computes(node) and node.name not in operators.ACTIVATIONS


def _mark_softmax(node: Node, subgraph: Subgraph) -> set[Node]:
    """If a softmax ends at this node, mark it and return the nodes that compute it."""
    function = subgraph.softmax_at(node)
    if function is None:
        return set()
    parts = _softmax_steps(node, function, subgraph.nodes)
    if not parts:
        return set()
    earlier = [part for part in parts if LayerKind.SOFTMAX in part.kinds]
    for softmax in earlier:  # the logarithm of a softmax is one log-softmax
        softmax.function = function
    candidates, entries = list(filter(_may_be_nonlinear, parts)), Subgraph(parts).entries
    before = entries[0] if len(entries) == 1 else candidates[0].data_inputs[0]
    if not earlier:
        _mark(node, LayerKind.SOFTMAX, function, before)
    elif before.value.numel() == node.value.numel():
        node.pre_activation = before
    return set(parts)


def _softmax_steps(end: Node, function: str, region: list[Node]) -> list[Node]:
    """The steps of the softmax that ends here, without an activation that comes before it."""
    behind = ancestors(end, set(region).__contains__)
    segments = segments_of([node for node in region if node in behind])
    for first in range(len(segments)):
        steps = [node for segment in segments[first:] for node in segment]
        if Subgraph(steps).is_only(function):
            return steps
    # It is not exact, as in `log(p + 0.001)`, so the names must decide.
    if not any(node.name in operators.EXPONENTIALS for node in behind):
        return []
    named = ancestors(end, lambda n: n in behind and n.name not in operators.ACTIVATIONS)
    return [node for node in region if node in named]


def _mark_segments(region: list[Node], whole: Subgraph, in_softmax: set[Node]) -> None:
    """Mark each nonlinear segment as pooling, as normalisation, or as part of an activation."""
    chain: list[tuple[Subgraph, bool]] = []  # segments that may be one activation together
    for segment in segments_of(region):
        candidates = [n for n in segment if _may_be_nonlinear(n) and n not in in_softmax]
        subgraph = whole if len(segment) == len(region) else Subgraph(segment)
        nonlinear = bool(candidates) and (subgraph is whole or not subgraph.is_affine())
        if in_softmax.intersection(segment):
            _mark_each(candidates)
        elif nonlinear and len(subgraph.exits) > 1:
            _mark_branches(segment)
        elif nonlinear and _is_pooling(subgraph, candidates):
            _mark(candidates[-1], LayerKind.POOLING, "max")
        elif nonlinear and any(n.name in STATISTICS for n in segment) and subgraph.ignores_scale():
            _mark(candidates[-1], LayerKind.NORMALISATION)
        elif nonlinear and len(subgraph.entries) > 1:
            _mark_branches(segment)
        else:
            chain.append((subgraph, nonlinear))
            continue
        _mark_activation(chain)
        chain = []
    _mark_activation(chain)


def _is_pooling(subgraph: Subgraph, candidates: list[Node]) -> bool:
    entering = sum(entry.value.numel() for entry in subgraph.entries)
    shrinks = subgraph.exits[0].value.numel() < entering
    return shrinks and all(node.name in POOLING_OPERATORS for node in candidates)


def _mark_branches(segment: list[Node]) -> None:
    """Where branches meet, as at a skip connection, look at each part that has one source."""
    left = dict.fromkeys(filter(_may_be_nonlinear, segment))
    for branch in branches_of(segment):
        by_hand = any(node in left and node.name not in operators.ACTIVATIONS for node in branch)
        if by_hand and len((subgraph := Subgraph(branch)).exits) == 1:
            if not subgraph.is_affine():
                _mark_segments(branch, subgraph, set())
            for node in branch:
                left.pop(node, None)
    _mark_each(list(left))


def _mark_each(candidates: list[Node]) -> None:
    """In tangled code, each operator that is nonlinear on its own is an activation."""
    for node in candidates:
        if not mark_by_name(node) and not Subgraph([node]).is_affine():
            _mark(node, LayerKind.ACTIVATION, before=node.data_inputs[0])


def _mark_activation(chain: list[tuple[Subgraph, bool]]) -> None:
    """Mark consecutive segments, each given with whether it is nonlinear, as one activation."""
    nonlinear_at = [index for index, (_, nonlinear) in enumerate(chain) if nonlinear]
    if not nonlinear_at:
        return
    parts, first, last = [part for part, _ in chain], nonlinear_at[0], nonlinear_at[-1]
    core = Subgraph([node for part in parts[first : last + 1] for node in part.nodes])
    if first != last and core.is_affine():
        return
    # Up to two linear steps on either side may belong to it, as in 1 / (1 + exp(-x)).
    whole = Subgraph([node for part in parts for node in part.nodes])
    starts = [part.entries[0] for part in parts[: first + 1][-3:] if len(part.entries) == 1]
    ends = [part.exits[0] for part in parts[last:][:3]]
    names = (whole.function_between(start, end) for start in starts for end in ends[::-1])
    function = next(filter(None, names), None)
    _mark(parts[last].exits[0], LayerKind.ACTIVATION, function, parts[first].entries[0])
