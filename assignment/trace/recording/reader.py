"""Rebuild graphs from a recording by running its operators. A recording is untrusted input.

Its sizes are bounded here. The time and memory that its operators take are bounded by the limits
of the process that reads it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from torch import Tensor, nn

from assignment.learn.seeding import seed_everything
from assignment.spec.recording import numbered_site
from assignment.spec.records import Location
from assignment.trace.call_tracker import TorchCall
from assignment.trace.faults import is_out_of_memory
from assignment.trace.graph.nodes import Escape, Graph, Node, nodes_in
from assignment.trace.graph.recorder import operator_node
from assignment.trace.graph.running import operator_of, patched
from assignment.trace.recording import steps
from assignment.trace.recording.allowed import RARE, has_safe_arguments, is_allowed
from assignment.trace.recording.packing import DTYPES, BadRecording, unpack
from assignment.trace.recording.steps import Leaf, Pass, Passes, Step
from assignment.trace.tensors import copy_as
from assignment.trace.torch_private import Operator, aten_operator

PassesT = TypeVar("PassesT", bound=Passes)

MAX_RESULTS = 100_000  # of all the steps of a pass

rare_operators_run: set[str] = set()  # in this process


class RecordingReader(Generic[PassesT]):
    """All the graphs of one recording have the same tensors as their leaves."""

    def __init__(self, data: bytes, kind: type[PassesT], heartbeat: Callable[[], None]) -> None:
        self.passes, tensors = unpack(data, kind)
        self._heartbeat = heartbeat
        dtypes = [DTYPES.get(self.passes.input_dtype), DTYPES.get(self.passes.default_dtype)]
        floating = [dtype for dtype in dtypes if dtype and dtype.is_floating_point]
        if len(floating) < len(dtypes) or len(tensors) != len(self.passes.leaves):
            raise BadRecording("its dtypes or its tensors are not as it says")
        # Use the graphs under the second: an operator that names no dtype takes torch's default.
        self.input_dtype, self.default_dtype = floating
        self.tensors = list(map(_in_role, tensors, self.passes.leaves))
        self.leaves = dict(zip(self.tensors, self.passes.leaves, strict=True))

    def made_at(self, tensor: Tensor) -> Location | None:
        site = self.leaves[tensor].site
        return None if site is None else numbered_site(site)

    def graph(self, written: Pass, *inputs: Tensor) -> Graph:
        if sum(len(step.results) for step in written.steps) > MAX_RESULTS:
            raise BadRecording(f"one call makes more than {MAX_RESULTS:,} tensors")
        self._heartbeat()
        seed_everything(written.seed)
        copies = [copy_as(each, self.input_dtype) for each in inputs]
        return _GraphBuilder(self.tensors, copies).build(written)


def _in_role(tensor: Tensor, leaf: Leaf) -> Tensor:
    if leaf.role not in ("trainable", "frozen"):
        return tensor
    return nn.Parameter(tensor, requires_grad=leaf.role == "trainable")


class _GraphBuilder:
    """A step that cannot be run does no harm unless the output needs it, as with logging."""

    def __init__(self, tensors: list[Tensor], inputs: list[Tensor]) -> None:
        self.tensors = tensors
        self.inputs = [Node("input", each) for each in inputs]
        self.nodes: list[Node | BadRecording] = [*self.inputs]  # each, or why it is missing
        self.call: TorchCall | None = None

    def build(self, written: Pass) -> Graph:
        for step in written.steps:
            if step.call:
                self.call = TorchCall(step.call.name, numbered_site(step.call.site))
            try:
                self.nodes += self._nodes_of(step)
            except BadRecording as cause:
                self.nodes += [cause] * len(step.results)
        graph = Graph(inputs=self.inputs, output=self._node(written.output), seed=written.seed)
        kept_before = []
        for node in self.nodes:
            kept_before.append(len(graph.nodes))
            graph.nodes += nodes_in(node)
        kept_before.append(len(graph.nodes))
        for position, index, as_array in written.escapes:
            for node in nodes_in(self.nodes[index : min(index + 1, position)]):
                later = kept_before[min(position, len(self.nodes))]
                graph.escapes.append(Escape(later, node, as_array))
        graph.updates = [(self._tensor(n), self._node(at)) for n, at in written.updates.items()]
        graph.connect()
        return graph

    def _node(self, index: int) -> Node:
        if not 0 <= index < len(self.nodes):
            raise BadRecording("a step uses a value that comes later, or never")
        if isinstance(node := self.nodes[index], BadRecording):
            raise node.with_traceback(None)
        return node

    def _tensor(self, number: int | None) -> Tensor:
        if number is None or number >= len(self.tensors):
            raise BadRecording("a step uses a tensor that is not there")
        return self.tensors[number]

    def _nodes_of(self, step: Step) -> list[Node]:
        arguments = {
            name: steps.decoded(value, lambda distance: self._node(len(self.nodes) - distance))
            for name, value in step.arguments.items()
        }
        if step.operator == steps.LEAF:
            leaf = self._tensor(step.tensor)
            return [Node("constant", leaf.detach(), leaf=leaf)]
        sources = list(dict.fromkeys(nodes_in(list(arguments.values()))))
        if step.operator == steps.UNLISTED:
            value = self._tensor(step.tensor).detach()
            return [Node(steps.UNLISTED, value, self.call, inputs=sources)]
        value = self.inputs[0].value  # until the operator has run
        if step.operator == steps.PATCH and sources:
            nodes = [Node("patch", value, sources[-1].call, patched, arguments, 0, sources)]
        else:
            operator = _allowed_operator(step.operator)
            nodes = [operator_node(operator, arguments, value, self.call, n) for n in step.results]
        self._run(nodes, step)
        return nodes

    def _run(self, nodes: list[Node], step: Step) -> None:
        rare_operators_run.update(RARE & {nodes[0].name})
        try:
            if not has_safe_arguments(nodes[0]):
                raise ValueError("its arguments make no sense")
            results = operator_of(nodes[0], in_float64=False)({})
            for node in nodes:
                node.value, node.gradients = results[node.output], step.gradients
        except Exception as error:
            if is_out_of_memory(error):
                raise
            raise BadRecording(f"`{step.operator[:60]}` could not be run again") from error


def _allowed_operator(name: str) -> Operator:
    operator = aten_operator(name)
    if operator is None or not is_allowed(operator):
        raise BadRecording("it computes with a tensor or an operator that cannot be recorded")
    return operator
