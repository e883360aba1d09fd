"""Run recorded graphs in the place of the model that made them, on any batch and with gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import torch
from torch import Tensor, nn

from assignment.learn.layout import channels_last, kernels_among
from assignment.spec.failures import Crash
from assignment.trace.faults import crash_of, is_out_of_memory
from assignment.trace.graph.nodes import Graph, Node, reachable
from assignment.trace.graph.running import REFUSALS, operator_of
from assignment.trace.recording import steps
from assignment.trace.recording.allowed import is_allowed
from assignment.trace.tensors import is_dense
from assignment.trace.torch_private import Operator

READ_RAW_MEMORY = ("as_strided", "resize")

T = TypeVar("T")


class ReplayFailed(Exception):
    """An operator refused its values, as it would have in the model itself."""

    def __init__(self, error: Exception, node: Node) -> None:
        crash = crash_of(error, lambda *_: None)
        self.crash: Crash = crash.replace(at=node.at, inside=None)


def is_unlisted(node: Node) -> bool:
    refused = isinstance(node.operator, Operator) and not is_allowed(node.operator)
    return refused or node.name == steps.UNLISTED


def trains_like_its_model(graph: Graph) -> bool:
    """Whether a replay has the model's outputs and gradients on every batch.

    It may not if Python has looked at a value, or if autograd was told anything special.
    """
    path = [node for node in graph.nodes if node.on_path]
    # Torch itself detaches each tensor that it makes, such as a mask or a zero state.
    learning = (node for node in path if node.from_input or node.weights)
    seen = (escape.node for escape in graph.escapes)
    return not (
        any(map(is_unlisted, path))
        or any(node.gradients != "on" or node.name == "detach" for node in learning)
        or any(_may_change(node, graph) for node in seen)
    )


def _may_change(seen: Node, graph: Graph) -> bool:
    """Whether Python could choose other steps by this value in another call."""
    varies = seen.from_input or seen.weights or seen.random or graph.updates
    return bool(varies) and not is_range_check(seen)


def is_range_check(seen: Node) -> bool:
    """`one_hot` reads its smallest and largest id, only to refuse those that do not fit."""
    is_bound = seen.name in ("aminmax", "min", "max")
    return is_bound and bool(seen.call and seen.call.name == "one_hot")


class Replay:
    """One graph as a function of a batch of any size."""

    def __init__(self, graph: Graph) -> None:
        assert graph.output is not None
        self._inputs, self._output = graph.inputs, graph.output
        self.size = graph.batch_size
        self._updates = [(leaf, n) for leaf, n in graph.updates if n.value.shape == leaf.shape]
        # Python chose the steps by these random numbers, so they must not be drawn again.
        seen = reachable([escape.node for escape in graph.escapes], lambda node: node.inputs)
        self._fixed = {node for node in seen if node.draws and not node.from_input}
        ends = [self._output, *(node for _, node in self._updates)]
        needed = reachable(ends, lambda node: () if node in self._fixed else node.operands)
        self.nodes = [node for node in graph.nodes if node in needed and node not in self._inputs]
        self._prepare()
        self.leaves = {node: node.leaf for node in self.nodes if node.leaf is not None}

    def _prepare(self) -> None:
        computed = (node for node in self.nodes if node.operator and node not in self._fixed)
        self._calls = {node: operator_of(node, in_float64=False) for node in computed}

    @property
    def takes_any_layout(self) -> bool:
        """Whether the kernels may be held in channels-last memory."""
        return not any(
            node.name in READ_RAW_MEMORY or (node.name == "view" and "dtype" in node.arguments)
            for node in self.nodes
        )

    def forget_values(self, graph: Graph) -> None:
        """Free the recorded values that a replay never reads. Their shapes stay."""
        for node in graph.nodes:
            if node in self._inputs or (node.operator and node not in self._fixed):
                node.value = torch.zeros((), dtype=node.value.dtype).expand(node.value.shape)

    def move(self, device: str) -> None:
        for node in self.nodes:
            if node.leaf is not None:
                node.leaf.data = node.leaf.data.to(device)
            elif not node.operator or node in self._fixed:
                node.value = node.value.to(device)
            elif "device" in node.arguments:
                node.arguments["device"] = torch.device(device)
        self._prepare()

    def __call__(self, *inputs: Tensor) -> Tensor:
        """The graph holds the batch size that it was recorded with. Samples repeat to fill it."""
        given = len(inputs[0])
        if given == self.size:
            return self._run(*inputs)
        count = -(-given // self.size) * self.size
        rows = torch.arange(count, device=inputs[0].device) % given
        parts = zip(*(each[rows].split(self.size) for each in inputs), strict=True)
        return torch.cat([self._run(*part) for part in parts])[:given]

    def _run(self, *inputs: Tensor) -> Tensor:
        values = {node: t if t.requires_grad else t.detach() for node, t in self.leaves.items()}
        values.update(zip(self._inputs, inputs, strict=True))
        previous, results = None, []
        for node, call in self._calls.items():
            try:
                if node.arguments is not previous:  # one operator's results share their arguments
                    previous, results = node.arguments, call(values)
            except REFUSALS as error:
                if is_out_of_memory(error):
                    raise
                raise ReplayFailed(error, node) from error
            result = results[node.output]
            values[node] = result.detach() if node.gradients == "off" else result
        for leaf, node in self._updates:
            leaf.data = values.get(node, node.value).detach().to(leaf.dtype)
        return values.get(self._output, self._output.value)


class ReplayedModel(nn.Module):
    """In train mode, each call draws one of `training`, since Python may choose steps at random."""

    def __init__(self, evaluation: Replay, training: Sequence[Replay]) -> None:
        super().__init__()
        self._evaluation, self._training = evaluation, training
        self.replays = [evaluation, *training]
        self.tensors = [*dict.fromkeys(t for each in self.replays for t in each.leaves.values())]
        self.weights = nn.ParameterList(t for t in self.tensors if isinstance(t, nn.Parameter))

    def in_quickest_layout(self, train: Callable[[], T]) -> T:
        """Train with channels-last kernels or, if an operator refuses those, again without."""
        kernels = [weight for weight in kernels_among(self.weights) if is_dense(weight)]
        if kernels and all(replay.takes_any_layout for replay in self.replays):
            first = [tensor.detach().clone() for tensor in self.tensors]
            with suppress(ReplayFailed, *REFUSALS), channels_last(kernels):
                return train()
            for tensor, values in zip(self.tensors, first, strict=True):
                tensor.data = values
        return train()

    def move(self, device: str, *inputs: Tensor) -> str:
        """Returns where it is now: on the CPU still, if the device refuses any part of it."""
        if device == "cpu":
            return device
        try:
            for replay in self.replays:
                replay.move(device)
                output = replay(*(each.to(device, copy=True) for each in inputs))
                if output.requires_grad:  # a device may lack only an operator's backward pass
                    trained = [leaf for leaf in replay.leaves.values() if leaf.requires_grad]
                    torch.autograd.grad(output.sum(), trained, allow_unused=True)
        except (ReplayFailed, *REFUSALS) as error:
            if is_out_of_memory(error):
                raise
            for replay in self.replays:
                replay.move(device := "cpu")
        return device

    def forward(self, *inputs: Tensor) -> Tensor:
        if not self.training:
            return self._evaluation(*inputs)
        choices = len(self._training)
        return self._training[int(torch.randint(choices, ())) if choices > 1 else 0](*inputs)
