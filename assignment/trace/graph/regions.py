"""Cut the path into regions between known layers, and those into segments that form a row."""

from __future__ import annotations

from assignment.spec.layers import WITH_WEIGHTS, LayerKind
from assignment.trace.graph.nodes import Node, reachable

KNOWN_LAYERS = {
    *WITH_WEIGHTS,
    LayerKind.POOLING,
    LayerKind.NORMALISATION,
    LayerKind.DROPOUT,
    LayerKind.SOFTMAX,  # so far only one that was done in NumPy
}


def regions_of(path: list[Node]) -> list[list[Node]]:
    """The connected groups of nodes that lie between known layers, each in running order."""
    free = {n for n in path if n.data_inputs and not n.opaque and not n.kinds & KNOWN_LAYERS}
    first_of: dict[Node, Node] = {}
    regions: dict[Node, list[Node]] = {}
    for node in (node for node in path if node in free):
        if node not in first_of:
            connected = reachable(node, lambda each: free.intersection(each.inputs + each.users))
            first_of |= dict.fromkeys(connected, node)
        regions.setdefault(first_of[node], []).append(node)
    return list(regions.values())


def segments_of(region: list[Node]) -> list[list[Node]]:
    """Cut a region at each node through which all of its data flows."""
    position = {node: index for index, node in enumerate(region)}
    # `reach` is the furthest node that a value from before the current node goes to.
    reach = max(
        (position[n] for n in region if any(s not in position for s in n.data_inputs)), default=0
    )
    segments: list[list[Node]] = [[]]
    for index, node in enumerate(region):
        segments[-1].append(node)
        if reach <= index:
            segments.append([])
        reach = max([reach, *(position.get(user, len(region)) for user in node.users)])
    return [segment for segment in segments if segment]


def branches_of(segment: list[Node]) -> list[list[Node]]:
    """The parts of a segment that have one source. A value that leaves a part starts a new one."""
    whole = map(set, _by_source(segment, forks=set()))
    forks = {node for part in whole for node in part if not part.issuperset(node.users)}
    return _by_source(segment, forks)


def _by_source(segment: list[Node], forks: set[Node]) -> list[list[Node]]:
    source_of: dict[Node, Node] = {}
    branches: dict[Node, list[Node]] = {}
    for node in segment:
        source, *others = {source_of.get(each, each) for each in node.data_inputs}
        if not others:
            source_of[node] = node if node in forks else source
            branches.setdefault(source, []).append(node)
    return list(branches.values())
