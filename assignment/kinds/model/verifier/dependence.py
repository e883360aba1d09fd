"""Find in a recording what its output depends on, and how far its gradients reach."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Culprit, Dependence, Mode
from assignment.kinds.model.measures.dependence import DependenceProbes, noise_depends_on_data
from assignment.kinds.model.measures.probes import culprit_at
from assignment.kinds.model.verifier.fixed_numbers import is_running_statistic
from assignment.learn.data.batches import InputBatch
from assignment.trace.graph.nodes import Graph, Node, reachable
from assignment.trace.graph.operators import FLAT
from assignment.trace.graph.running import Float64Run
from assignment.trace.recording.replay import is_range_check, is_unlisted


def dependences(graph: Graph, mode: Mode, task: ModelContract) -> list[Dependence]:
    """Probe the recording. If values left torch, it cannot tell, and the child's probes must."""
    seen = (escape.node for escape in graph.data_escapes)
    holds_numbers = any(n.value.dtype != torch.bool and not is_range_check(n) for n in seen)
    is_broken = any(node.opaque or is_unlisted(node) for node in graph.path)
    if holds_numbers or is_broken or noise_depends_on_data(graph):
        return []
    if "causality" in task.checks and (state := _kept_state(graph)):
        return [Dependence(on="last call", mode=mode, culprit=culprit_at(state))]
    spec, size = task.call_spec(), graph.batch_size
    probes = DependenceProbes(_in_float64(graph), lambda: graph, spec, mode, size)
    return probes.faults(task)


def _kept_state(graph: Graph) -> Node | None:
    """A value from the input that the model stores, in a tensor that its next output will use."""
    used = {n.leaf for n in graph.nodes if n.on_path and not is_running_statistic(n)}
    return next((new for leaf, new in graph.updates if new.from_input and leaf in used), None)


def _in_float64(graph: Graph) -> Callable[[InputBatch], Tensor | None]:
    """The path as a function, precise enough for a faint leak. Dropout keeps its recorded masks."""
    path, run = graph.path, Float64Run.of_path(graph)
    # A filter's spectrum was rounded in the model's own dtype, so it is only that nearly causal.
    dtype = torch.float32 if any(node.name.startswith("fft") for node in path) else torch.float64

    def output(batch: InputBatch) -> Tensor | None:
        torch.default_generator.manual_seed(0)
        values = run(batch.to(torch.float64).tensors)
        return values[path[-1]].to(dtype) if values else None

    return output


def gradient_stop(graph: Graph) -> Culprit | None:
    """A step that keeps the gradient from a trainable weight or a float input on the path."""
    if any(node.gradients == "by_hand" for node in graph.nodes):
        return None  # only the model's own backward pass can tell
    reached = reachable(graph.path[-1:], lambda node: () if _stops(node) else node.inputs)
    wanted = [node for node in graph.inputs if node.value.is_floating_point()]
    wanted += [node for node in graph.nodes if node.leaf is not None and node.leaf.requires_grad]
    missed = [node for node in wanted if node.on_path and node not in reached]
    onward = reachable(missed, lambda node: node.users)
    stop = next((node for node in graph.nodes if node in onward and _stops(node)), None)
    return culprit_at(stop) if stop else None


def _stops(node: Node) -> bool:
    is_whole = not (node.value.is_floating_point() or node.value.is_complex())
    return is_whole or node.gradients == "off" or node.name == "detach" or node.name in FLAT
