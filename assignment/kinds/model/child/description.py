"""Write a graph down as Evidence: one Operation for each torch call, and the parameters."""

from __future__ import annotations

from collections import Counter

from torch import Tensor
from torch.nn.parameter import is_lazy

from assignment.kinds.model.child.driver import BuiltModel
from assignment.kinds.model.evidence import Operation, Parameter, Trace
from assignment.spec.layers import LayerKind
from assignment.text import printable, shortened
from assignment.trace.call_tracker import CallTracker, TensorHistory
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.operators import LAYOUT


class ParameterTable:
    """The parameters of a model: the registered ones, then those that its graphs turn up."""

    def __init__(self, built: BuiltModel, tracker: CallTracker) -> None:
        self.tracker = tracker
        self.parameters: list[Parameter] = []
        self.new_weights_each_call = False
        self._index: dict[object, int] = {}
        self._unregistered: dict[object, Tensor] = {}
        for name, tensor in built.registered.items():
            self._index[id(tensor)] = self._add(name, tensor, registered=True)

    def _add(self, name: str, tensor: Tensor, *, registered: bool) -> int:
        lazy = is_lazy(tensor)  # it has no size and no memory yet
        history = TensorHistory(None, False) if lazy else self.tracker.history(tensor)
        parameter = Parameter(
            name=shortened(printable(name), 100),
            size=0 if lazy else tensor.numel(),
            at=history.made,
            registered=registered,
            made_in_forward=history.made_in_forward and not registered,
            trainable=tensor.requires_grad,
            frozen_at=history.frozen,
            on_path=False,
        )
        self.parameters.append(parameter)
        return len(self.parameters) - 1

    def note(self, graph: Graph) -> dict[Node, int]:
        """Mark what this graph uses, and give the index of each of its parameters."""
        indices: dict[Node, int] = {}
        alike: Counter[object] = Counter()
        for node in graph.nodes:
            tensor = node.leaf
            if tensor is None or not node.is_parameter or not node.on_path:
                continue
            key: object = id(tensor)
            if key not in self._index:
                # A layer made in `forward` is another object each time, but from the same line.
                origin = (self.tracker.history(tensor).made, tensor.shape)
                alike[origin] += 1
                key = (origin, alike[origin])
                if key not in self._index:
                    self._index[key] = self._add("unregistered", tensor, registered=False)
                first_seen = self._unregistered.setdefault(key, tensor)
                self.new_weights_each_call |= first_seen is not tensor
            index = indices[node] = self._index[key]
            self.parameters[index] = self.parameters[index].replace(on_path=True)
        return indices


def describe(graph: Graph, indices: dict[Node, int]) -> Trace:
    groups: list[list[Node]] = []
    position: dict[Node, int] = {}
    for node in graph.nodes:
        if not node.from_input:
            continue
        last = groups[-1] if groups else None
        if not last or node.call is not last[0].call or (node.is_map and _has_map(last)):
            groups.append([])
        groups[-1].append(node)
        position[node] = len(groups) - 1
    operations = (_operation(group, position, indices) for group in groups)
    return Trace(operations=tuple(operations))


def _has_map(group: list[Node]) -> bool:
    return any(node.is_map for node in group)


def _operation(group: list[Node], position: dict[Node, int], indices: dict[Node, int]) -> Operation:
    nodes = [node for node in group if node.on_path] or group
    main = next((node for node in nodes if node.is_map), None)
    main = main or next((node for node in reversed(nodes) if node.kinds), nodes[-1])
    sources = [source for node in nodes for source in node.inputs]
    weights = {indices[w] for source in sources for w in source.weights if w in indices}
    kinds = set().union(*(node.kinds for node in nodes))
    if kinds & {LayerKind.POOLING, LayerKind.NORMALISATION}:
        kinds.discard(LayerKind.ACTIVATION)
    return Operation(
        name=main.call.name.strip("_") if main.call else main.name,
        shape=tuple(nodes[-1].value.shape),
        inputs=tuple(sorted({position[s] for s in sources if s.from_input} - {position[main]})),
        kinds=tuple(kind for kind in LayerKind if kind in kinds),
        on_path=main.on_path,
        at=main.call.at if main.call else None,
        parameters=tuple(sorted(weights)),
        depth=main.depth,
        biased=main.is_map and _is_biased(main),
        function=main.function,
        kernel=main.kernel,
        stride=main.stride,
        rate=main.rate,
    )


def _is_biased(node: Node) -> bool:
    bias = node.arguments.get("self" if "add" in node.name else "bias")
    if isinstance(bias, Node) and bias.weights:
        return True
    while len(node.users) == 1 and node.users[0].name in LAYOUT | {"sum", "add", "sub"}:
        node = node.users[0]
        if any(source.weights for source in node.inputs):
            return True
    return False
