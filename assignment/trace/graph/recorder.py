"""Record a forward pass as a graph.

A write through one view changes every other view of the same memory, so each storage has a log.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from assignment.trace.call_tracker import CallTracker, TorchCall
from assignment.trace.graph.nodes import Escape, Gradients, Graph, Node, Window, nodes_in
from assignment.trace.graph.operators import SHAPE_ONLY
from assignment.trace.graph.running import patched
from assignment.trace.harness import replaced
from assignment.trace.tensors import agree, as_real, is_dense, storage_of, tensors_in
from assignment.trace.torch_private import (
    DispatchMode,
    Operator,
    argument_names,
    in_autograd_function,
    operator_name,
    unrecorded,
    written_arguments,
)

ARRAY_ESCAPES = ("numpy", "array", "tolist")
SCALAR_ESCAPES = ("local_scalar_dense", "equal", "allclose")


@dataclass
class StorageLog:
    """The nodes whose values lie in one storage, and the in-place writes to it."""

    viewers: list[Node] = field(default_factory=list)
    writes: list[tuple[Node, Window]] = field(default_factory=list)
    by_window: dict[Window, tuple[Node, int]] = field(default_factory=dict)  # as in `_known`
    shared: bool = False  # with a NumPy array, whose writes no operator shows


class Recorder(DispatchMode):
    def __init__(self, tracker: CallTracker, inputs: Sequence[Tensor]) -> None:
        super().__init__()
        self.tracker = tracker
        self.graph = Graph()
        # By a tensor's id: the tensor, its node, and how many writes its storage had by then.
        self._known: dict[int, tuple[Tensor, Node, int]] = {}
        self._memory: defaultdict[object, StorageLog] = defaultdict(StorageLog)
        self.graph.inputs = [self._add(Node("input", each.detach()), each) for each in inputs]

    def notice(self, call: TorchCall) -> None:
        """Note a call such as `.numpy()`, which takes values out of torch with no ATen operator."""
        if call.name in ARRAY_ESCAPES and call.args and isinstance(call.args[0], Tensor):
            with unrecorded():
                node = self.read(tensor := call.args[0])
                self.graph.escapes.append(Escape(len(self.graph.nodes), node, True))
                self._memory[storage_of(tensor)].shared |= call.name != "tolist"
                self._preserve(tensor)

    def __torch_dispatch__(
        self, func: Operator, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if torch.is_inference_mode_enabled():  # here `linear` and the like arrive whole
            with self:
                if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        name = operator_name(func)
        given = dict(zip(argument_names(func), args, strict=False)) | kwargs
        arguments = {key: self._as_nodes(value) for key, value in given.items()}
        reshapes = torch.Tag.inplace_view in func.tags
        written = [] if reshapes else [given.get(key) for key in written_arguments(func)]
        for tensor in tensors_in(written):
            self._preserve(tensor)
        result = func(*args, **kwargs)

        inputs = list(nodes_in(list(arguments.values())))
        if name in SCALAR_ESCAPES:
            self.graph.escapes += [Escape(len(self.graph.nodes), node, False) for node in inputs]
        if torch.Tag.dynamic_output_shape in func.tags:  # Python can read how many a mask chose
            masks = (node for node in inputs if node.value.dtype == torch.bool)
            self.graph.escapes += [Escape(len(self.graph.nodes), mask, False) for mask in masks]
        call = self.tracker.call or TorchCall(name, self.tracker.site())
        for index, tensor in enumerate(tensors_in(result)):
            if isinstance(tensor, nn.Parameter):  # being initialised: it is a leaf from here on
                self._known.pop(id(tensor), None)
                continue
            node = operator_node(func, arguments, tensor.detach(), call, index)
            node.gradients = _gradients()
            if any(tensor is target for target in written):
                node.overwrites = True
                self._memory[storage_of(tensor)].writes.append((node, _real_window(tensor)))
            self._add(node, tensor)
        return result

    def read(self, tensor: Tensor) -> Node:
        """The node that holds the tensor's present value."""
        memory = self._memory[storage_of(tensor)]
        is_parameter = isinstance(tensor, nn.Parameter)
        if id(tensor) in self._known:
            _, node, seen = self._known[id(tensor)]
        elif not is_parameter and not tensor.is_sparse and _window(tensor) in memory.by_window:
            node, seen = memory.by_window[_window(tensor)]
        else:
            # A later pass may change a buffer, as batch norm does, before this one is written.
            value = tensor.detach() if is_parameter else tensor.detach().clone()
            return self._add(Node("constant", value, leaf=tensor), tensor)
        if not is_parameter and seen < len(memory.writes):
            if patch := _patch(tensor, node, memory.writes[seen:]):
                return self._add(patch, tensor)
            self._known[id(tensor)] = (tensor, node, len(memory.writes))
        if not is_parameter and memory.shared and not agree(node.value, tensor, 0):
            changed = tensor.detach().clone()
            return self._add(Node("constant", changed, leaf=changed), tensor)
        return node

    def new_value(self, buffer: Tensor, now: object) -> Node | None:
        """The node that the pass has left in a buffer, or in its place. None if nothing changed."""
        if not isinstance(now, Tensor) or (now.shape, now.dtype) != (buffer.shape, buffer.dtype):
            return None
        memory = self._memory[storage_of(now)]
        if not is_dense(now) or _window(now) not in memory.by_window:
            return None
        self._known.pop(id(now), None)  # it may have been given other memory, through `.data`
        node = self.read(now)
        return node if node.operator else None

    def _as_nodes(self, value: object) -> object:
        if isinstance(value, Tensor) and not is_lazy(value):
            return self.read(value)
        if isinstance(value, (list, tuple)):
            return [self._as_nodes(item) for item in value]
        return value

    def _add(self, node: Node, tensor: Tensor) -> Node:
        memory = self._memory[storage_of(tensor)]
        memory.viewers.append(node)
        memory.by_window[_window(tensor)] = (node, len(memory.writes))
        self._known[id(tensor)] = (tensor, node, len(memory.writes))
        self.graph.nodes.append(node)
        if memory.shared:
            self._preserve(tensor)
        return node

    def _preserve(self, tensor: Tensor) -> None:
        """Let earlier nodes keep their values, which an in-place operation is about to change."""
        memory = self._memory[storage_of(tensor)]
        for node in memory.viewers:
            # A parameter that is made in `forward` holds any bytes until it is filled.
            if not isinstance(node.leaf, nn.Parameter):
                node.value = node.value.clone()
        memory.viewers.clear()


def _patch(tensor: Tensor, old: Node, writes: list[tuple[Node, Window]]) -> Node | None:
    """The value of a tensor whose memory was written through other views of it.

    None if every write was beside it, as when an LSTM activates each of its gates in place.
    """
    size = tensor.untyped_storage().nbytes() // as_real(tensor).element_size()
    cells, own = torch.arange(size), _real_window(tensor)
    parts = [(old, own), *writes]
    writer = torch.zeros(size, dtype=torch.long)
    for index, (_, window) in enumerate(parts):
        writer[cells.as_strided(*window)] = index
    if not any(writers := writer[cells.as_strided(*own)].unique().tolist()):
        return None
    parts = [parts[index] for index in writers]
    inputs, windows = [node for node, _ in parts], [window for _, window in parts]
    arguments: dict[str, Any] = {"values": inputs, "windows": [*windows, own], "size": size}
    arguments["is_complex"] = tensor.is_complex()
    return Node("patch", tensor.detach(), inputs[-1].call, patched, arguments, 0, inputs[:])


@contextmanager
def plain_operators() -> Iterator[None]:
    """Record in here. A fused LSTM or attention hides its maps, and exists only on some devices."""
    fused_attention = torch.backends.cuda.flash_sdp_enabled()  # this switch rules the CPU too
    torch.backends.cuda.enable_flash_sdp(False)
    try:
        with replaced(torch.backends.mkldnn, "enabled", False):
            yield
    finally:
        torch.backends.cuda.enable_flash_sdp(fused_attention)


def operator_node(
    operator: Operator,
    arguments: dict[str, Any],
    value: Tensor,
    call: TorchCall | None,
    output: int,
) -> Node:
    name, draws = operator_name(operator), torch.Tag.nondeterministic_seeded in operator.tags
    inputs = _value_inputs(name, operator, arguments)
    return Node(name, value, call, operator, arguments, output, inputs, draws=draws)


def _gradients() -> Gradients:
    if torch.is_grad_enabled():
        return "on"
    return "by_hand" if in_autograd_function() else "off"


def _window(tensor: Tensor) -> Window:
    if tensor.layout is not torch.strided:
        return ((), (), 0)
    return (tuple(tensor.shape), tensor.stride(), int(tensor.storage_offset()))


def _real_window(tensor: Tensor) -> Window:
    """The window counted in real numbers, since `z.real` and `z.imag` are views of `z`."""
    size, stride, offset = _window(tensor)
    if not tensor.is_complex():
        return size, stride, offset
    return (*size, 2), (*(2 * step for step in stride), 1), 2 * offset


def _value_inputs(name: str, operator: Operator, arguments: dict[str, Any]) -> list[Node]:
    """The arguments whose values the result depends on. For `zeros_like(x)` there are none."""
    ignored = {"out"}
    refills = name in ("bernoulli", "normal") and (written_arguments(operator) or "p" in arguments)
    times_zero = name == "mul" and arguments.get("other") == 0
    if name in SHAPE_ONLY or refills or times_zero:
        ignored.add("self")
    used = [value for key, value in arguments.items() if key not in ignored]
    return list(dict.fromkeys(nodes_in(used)))
