"""See what the model itself does with its inputs: which parts it reads, and whether it writes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from assignment.kinds.model.child.builds import WorkingModel
from assignment.kinds.model.evidence import MISSING_DEPENDENCES, Culprit, Dependence, InputChange
from assignment.kinds.model.measures.dependence import DependenceProbes, noise_depends_on_data
from assignment.kinds.model.measures.probes import (
    OTHER_KERNEL,
    culprit_at,
    replays_on_other_samples,
)
from assignment.spec.layers import LEAST_MASK
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.operators import LAYOUT
from assignment.trace.tensors import agree

SOME_PADDING = 6  # positions. After many more, an RNN has forgotten how many there were


def own_dependences(working: WorkingModel) -> Iterator[Dependence]:
    """Probe the model at a middle length, since a mask may be wrong only for short inputs.

    The longest length is probed too, if the verifier cannot do that with the recording.
    """
    task = working.built.maker.task
    middle = task.middle_lengths()
    for mode, graph in working.graphs.items():
        if noise_depends_on_data(graph):
            continue
        for lengths in [middle] if replays_on_other_samples(graph) else [middle, {}]:
            built = working.built.at_lengths(lengths)
            run = partial(built.scores, mode)
            record = partial(built.record, mode, built.batch(working.batch))
            faults = DependenceProbes(run, record, built.spec, mode, working.batch).faults
            # What the output must depend on is decided at the full length.
            yield from (f for f in faults(task) if not (lengths and f.on in MISSING_DEPENDENCES))
    evaluation = working.graphs.get("eval")
    is_steady = evaluation and not any(node.draws and node.on_path for node in evaluation.nodes)
    if "padding" in task.checks and is_steady and _follows_amount_of_padding(working):
        yield Dependence(on="padding", mode="eval", by_amount=True)


def _follows_amount_of_padding(working: WorkingModel) -> bool:
    """Pad a sample further. It has some padding already, as far as a kernel may reach."""
    long = working.built
    for name, middle in long.maker.task.middle_lengths().items():
        short = long.at_lengths({name: middle})
        few, many = short.batch(working.batch), long.batch(working.batch)
        real, has_mask = max(1, middle - SOME_PADDING), False
        for given, own, padded in zip(long.spec.inputs, few.tensors, many.tensors, strict=True):
            if given.is_mask and given.axis_of(name):
                own[-1], has_mask = torch.arange(middle) < real, True
                padded.fill_(False)
            _corner(padded, own).copy_(own)
        if not has_mask or real == middle:
            continue
        before, after = short.scores("eval", few), long.scores("eval", many)
        axis = long.spec.outputs[0].axis_of(name)
        if before is None or after is None or (before.shape != after.shape and not axis):
            continue
        before = before.narrow(axis, 0, real) if axis else before
        before, after = before[-1], _corner(after, before)[-1]
        unmasked = before.abs() < LEAST_MASK  # a score of -1e9 would hide any change beside it
        if not agree(before[unmasked], after[unmasked], OTHER_KERNEL):
            return True
    return False


def _corner(tensor: Tensor, smaller: Tensor) -> Tensor:
    return tensor[tuple(map(slice, smaller.shape))]


def observe_input_change(working: WorkingModel) -> InputChange:
    built = working.built
    before = built.batch(working.batch).to(built.dtype)
    for mode, graph in working.graphs.items():
        given = before.map(Tensor.clone)
        built.attempt(mode, partial(built.model, *given.tensors))
        for at, spec in enumerate(built.spec.inputs):
            if not agree(before.tensors[at], given.tensors[at], 0):
                return InputChange(changed=spec.name, culprit=_writer(graph, graph.inputs[at]))
    return InputChange()


def _writer(graph: Graph, given: Node) -> Culprit:
    """The first call that works in place on an input, or on a view of it."""
    views = {given}
    for node in graph.nodes:
        target = node.arguments.get("self")
        if isinstance(target, Node) and target in views:
            if node.overwrites:
                return culprit_at(node)
            if node.name in LAYOUT and node.name != "clone":
                views.add(node)
    return Culprit()
