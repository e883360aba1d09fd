"""See what the model itself does with its inputs: which parts it reads, and whether it writes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from torch import Tensor

from assignment.kinds.model.child.builds import WorkingModel
from assignment.kinds.model.evidence import MISSING_DEPENDENCES, Culprit, Dependence, InputChange
from assignment.kinds.model.measures.dependence import DependenceProbes, noise_depends_on_data
from assignment.kinds.model.measures.probes import culprit_at, replays_on_other_samples
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.graph.operators import LAYOUT
from assignment.trace.tensors import agree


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
