"""Decide what the arithmetic between the landmarks computes: the graph says where, numbers what."""

from __future__ import annotations

from assignment.spec.layers import LayerKind
from assignment.trace.graph import operators
from assignment.trace.graph.nodes import Node, ancestors
from assignment.trace.graph.probes import Probe

LANDMARKS = {
    LayerKind.AFFINE,
    LayerKind.CONVOLUTION,
    LayerKind.POOLING,
    LayerKind.NORMALISATION,
    LayerKind.DROPOUT,
}
LANDMARKS |= {LayerKind.SOFTMAX}  # of a fused attention; others are found below
CHOOSING = operators.REDUCTIONS | {"maximum", "minimum", "topk", "kthvalue"}
STATISTICS = operators.REDUCTIONS | {"var_mean", "std_mean", "aminmax"}


def mark_nonlinear(path: list[Node]) -> None:
    for gap in _gaps(path):
        suspects = [node for node in gap if is_suspect(node)]
        if not suspects:
            continue
        computing = [n for n in gap if n.name not in operators.LAYOUT or len(n.live_inputs) > 1]
        if len(computing) == 1 and mark_by_name(computing[0]):
            continue
        probe = Probe(gap)
        if not probe.is_affine():
            settled = _mark_softmaxes(gap, probe)
            _mark_segments(gap, probe, settled)


def is_suspect(node: Node) -> bool:
    """Anything that is not known to be linear in the values that come from the input."""
    live = [value for value in node.arguments.values() if isinstance(value, Node) and value.live]
    if node.name in operators.LAYOUT | operators.LINEAR or node.name.startswith("upsample"):
        return node.name == "copy" and not node.value.is_floating_point()
    if node.name == "to_copy":
        return not node.value.is_floating_point()
    if node.name == "mul" or node.name in operators.PRODUCTS:
        return len(live) > 1
    if node.name == "div":
        return live != [node.arguments["self"]] or bool(node.argument("rounding_mode"))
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
        node.beneath = before


def _gaps(path: list[Node]) -> list[list[Node]]:
    """The connected groups of nodes that lie between landmarks, each in running order."""
    free = {n for n in path if n.live_inputs and not n.opaque and not n.kinds & LANDMARKS}
    group: dict[Node, Node] = {}
    gaps: dict[Node, list[Node]] = {}
    for node in path:
        if node in free and node not in group:
            group[node], waiting = node, [node]
            while waiting:
                current = waiting.pop()
                for other in current.inputs + current.users:
                    if other in free and other not in group:
                        group[other] = node
                        waiting.append(other)
        if node in free:
            gaps.setdefault(group[node], []).append(node)
    return list(gaps.values())


def _segments(gap: list[Node]) -> list[list[Node]]:
    """Cut a gap at each node through which all of its data flows."""
    position = {node: index for index, node in enumerate(gap)}
    # Entries lie before the first node, and users outside the gap after the last.
    reach = max(
        (position[n] for n in gap if any(s not in position for s in n.live_inputs)), default=0
    )
    segments: list[list[Node]] = [[]]
    for index, node in enumerate(gap):
        segments[-1].append(node)
        if reach <= index:
            segments.append([])
        reach = max([reach, *(position.get(user, len(gap)) for user in node.users)])
    return [segment for segment in segments if segment]


def _mark_softmaxes(gap: list[Node], probe: Probe) -> set[Node]:
    """Find softmaxes by their totals, and return the nodes that are part of one."""
    inside = set(gap)
    settled: set[Node] = set()
    after_exponential: set[Node] = set()
    for node in gap:
        if node.name in operators.EXPONENTIALS or after_exponential.intersection(node.inputs):
            after_exponential.add(node)
        if node.name in operators.SOFTMAXES:
            mark_by_name(node)
            settled.add(node)
        elif node in after_exponential and (is_suspect(node) or len(node.live_inputs) > 1):
            settled |= _mark_softmax(node, probe, inside)
    return settled


def _mark_softmax(node: Node, probe: Probe, inside: set[Node]) -> set[Node]:
    function = probe.softmax_at(node)
    if function is None:
        return set()
    parts = ancestors(node, lambda n: n in inside and n.name not in operators.ACTIVATIONS)
    earlier = [part for part in parts if LayerKind.SOFTMAX in part.kinds]
    for softmax in earlier:  # the logarithm of a softmax is one log-softmax
        softmax.function = function
    suspects = [n for n in probe.nodes if n in parts and is_suspect(n)]
    entries = Probe([n for n in probe.nodes if n in parts]).entries
    before = entries[0] if len(entries) == 1 else suspects[0].live_inputs[0]
    if not earlier:
        _mark(node, LayerKind.SOFTMAX, function, before)
    elif before.value.numel() == node.value.numel():
        node.beneath = before
    return parts


def _mark_segments(gap: list[Node], whole: Probe, settled: set[Node]) -> None:
    stretch: list[tuple[Probe, bool]] = []  # segments that may spell one activation together
    for segment in _segments(gap):
        suspects = [node for node in segment if is_suspect(node) and node not in settled]
        probe = whole if len(segment) == len(gap) else Probe(segment)
        bends = bool(suspects) and (probe is whole or not probe.is_affine())
        if settled.intersection(segment) or (bends and len(probe.exits) > 1):
            _mark_each(suspects)
        elif bends and _is_pooling(probe, suspects):
            _mark(suspects[-1], LayerKind.POOLING, "max")
        elif bends and any(n.name in STATISTICS for n in segment) and probe.ignores_scale():
            _mark(suspects[-1], LayerKind.NORMALISATION)
        elif bends and len(probe.entries) > 1:
            _mark_each(suspects)
        else:
            stretch.append((probe, bends))
            continue
        _mark_activation(stretch)
        stretch = []
    _mark_activation(stretch)


def _is_pooling(probe: Probe, suspects: list[Node]) -> bool:
    entering = sum(entry.value.numel() for entry in probe.entries)
    shrinks = probe.exits[0].value.numel() < entering
    return shrinks and all(node.name in CHOOSING for node in suspects)


def _mark_each(suspects: list[Node]) -> None:
    """In tangled code, each operator that bends on its own is an activation."""
    for node in suspects:
        if not mark_by_name(node) and not Probe([node]).is_affine():
            _mark(node, LayerKind.ACTIVATION, before=node.live_inputs[0])


def _mark_activation(stretch: list[tuple[Probe, bool]]) -> None:
    bending = [index for index, (_, bends) in enumerate(stretch) if bends]
    if not bending:
        return
    first, last = stretch[bending[0]][0], stretch[bending[-1]][0]
    core = Probe([n for probe, _ in stretch[bending[0] : bending[-1] + 1] for n in probe.nodes])
    if len(bending) > 1 and core.is_affine():
        return
    # Linear steps on either side may belong to it, as in 1 / (1 + exp(-x)).
    whole = Probe([node for probe, _ in stretch for node in probe.nodes])
    starts = [p.entries[0] for p, _ in stretch[: bending[0] + 1][-3:] if len(p.entries) == 1]
    ends = [probe.exits[0] for probe, _ in stretch[bending[-1] :][:3]]
    names = (whole.function_between(start, end) for start in starts for end in ends[::-1])
    _mark(last.exits[0], LayerKind.ACTIVATION, next(filter(None, names), None), first.entries[0])
