"""The graph of one forward pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from assignment.spec.failures import Crash
from assignment.spec.layers import WITH_WEIGHTS, LayerKind
from assignment.spec.records import Location, Shape
from assignment.trace.call_tracker import TorchCall
from assignment.trace.torch_private import Operator, argument_defaults

Gradients = Literal["on", "off", "by_hand"]  # by hand: inside a `torch.autograd.Function`
Window = tuple[tuple[int, ...], tuple[int, ...], int]  # size, stride and offset in the memory


@dataclass(eq=False, repr=False)
class Node:
    """One tensor value. A leaf has no operator: it is an input, a parameter or a constant."""

    name: str
    value: Tensor
    call: TorchCall | None = None
    operator: Callable[..., Any] | None = None
    arguments: dict[str, Any] = field(default_factory=dict)  # tensors are replaced by their nodes
    output: int = 0  # which of the operator's results this is
    inputs: list[Node] = field(default_factory=list)  # the arguments whose values it depends on
    leaf: Tensor | None = None  # the model's own tensor, for a parameter or a constant
    draws: bool = False  # the operator uses the random generator
    overwrites: bool = False  # the operator works in place
    gradients: Gradients = "on"  # whether autograd followed the operator
    opaque: bool = False  # it came from the input by way of NumPy or Python numbers

    # Filled in by `Graph.connect`.
    from_input: bool = False  # it depends on the model's input
    on_path: bool = False  # the output depends on it
    users: list[Node] = field(default_factory=list)  # the nodes on the path that use it
    # These two are set only for what is not data, such as a transposed weight or a mask.
    weights: frozenset[Node] = frozenset()  # the parameters that it was computed from
    random: bool = False  # it was computed from random numbers

    # Filled in by the analysis.
    kinds: set[LayerKind] = field(default_factory=set)
    function: str | None = None  # which one of its kind, such as "relu" or "max"
    kernel: Shape | None = None
    stride: Shape | None = None
    dilation: Shape | None = None  # only if it leaves gaps in the kernel
    rate: float | None = None  # the probability of a dropout
    rate_error: float = 0  # how far off it may be, if it was only measured
    changes_mean: bool = False  # a dropout whose values are not rescaled to those of eval mode
    depth: int = 1  # how many maps it stands for: `x @ (a @ b)` is two
    pre_activation: Node | None = None  # the input of the activation or softmax that ends here
    before: Node | None = None  # the input of the dropout that ends here
    is_final: bool = False  # it is one of the activations that all of the output has passed

    @property
    def at(self) -> Location | None:
        """The student's line that made it."""
        return self.call.at if self.call else None

    @property
    def is_parameter(self) -> bool:
        return isinstance(self.leaf, torch.nn.Parameter) or (
            self.leaf is not None and self.leaf.requires_grad
        )

    @property
    def is_map(self) -> bool:
        return not WITH_WEIGHTS.isdisjoint(self.kinds)

    @property
    def data_inputs(self) -> list[Node]:
        """The inputs that are not weights or constants."""
        return [node for node in self.inputs if node.from_input]

    @property
    def operands(self) -> list[Node]:
        """Every node among the arguments, also those of which only the shape is read."""
        return list(nodes_in(list(self.arguments.values())))

    def argument(self, name: str) -> Any:
        """The value that the operator was given under this name, or else its default."""
        if name in self.arguments or not isinstance(self.operator, Operator):
            return self.arguments.get(name)
        return argument_defaults(self.operator).get(name)

    def reduced_axes(self, source: Node) -> Sequence[int]:
        """The axes of `source` that this reduction takes, as stated: they may be negative."""
        stated = self.argument("dim")
        return [stated] if isinstance(stated, int) else stated or range(source.value.dim())


class Escape(NamedTuple):
    """A value that left torch, as a Python number or as an array."""

    position: int  # how many nodes had been recorded by then
    node: Node
    as_array: bool


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)  # in running order
    inputs: list[Node] = field(default_factory=list)  # the first nodes: one for each input tensor
    output: Node | None = None
    crash: Crash | None = None
    escapes: list[Escape] = field(default_factory=list)
    seed: int = 0  # of the random generators, as the pass began
    updates: list[tuple[Tensor, Node]] = field(default_factory=list)  # buffers, with new values

    def connect(self) -> None:
        """Work out what depends on what. Call it again after changing the output or any inputs."""
        for node in self.nodes:
            node.from_input = node in self.inputs or node.opaque or bool(node.data_inputs)
            node.on_path, node.users = node is self.output, []
            if not node.from_input:
                own = [node] if node.is_parameter else []
                node.weights = frozenset(own).union(*(source.weights for source in node.inputs))
                node.random = node.draws or any(source.random for source in node.inputs)
        for node in reversed(self.nodes):
            if node.on_path:
                for source in node.inputs:
                    source.on_path = True
                    source.users.append(node)

    @property
    def batch_size(self) -> int:
        return len(self.inputs[0].value)

    @property
    def uses_input(self) -> bool:
        return bool(self.output and self.output.from_input)

    @property
    def parameters(self) -> dict[Node, Tensor]:
        """The model's own tensor for each parameter that the output depends on."""
        used = (node for node in self.nodes if node.on_path and node.is_parameter)
        return {node: node.leaf for node in used if node.leaf is not None}

    @property
    def data_escapes(self) -> list[Escape]:
        return [escape for escape in self.escapes if escape.node.from_input]

    @property
    def path(self) -> list[Node]:
        """The values between the input and the output."""
        return [node for node in self.nodes if node.from_input and node.on_path]


def nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from nodes_in(item)


def reachable(start: Node | list[Node], neighbours: Callable[[Node], Iterable[Node]]) -> set[Node]:
    waiting = list(nodes_in(start))
    found = set(waiting)
    while waiting:
        fresh = set(neighbours(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def ancestors(node: Node, follow: Callable[[Node], bool] = lambda node: True) -> set[Node]:
    """`node` and what it was computed from, passing only through nodes that `follow` accepts."""
    return reachable(node, lambda each: filter(follow, each.inputs))
