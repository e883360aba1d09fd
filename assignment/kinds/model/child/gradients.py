"""Find out whether the loss reaches every weight on the path, and if not, where it is cut off."""

from __future__ import annotations

from collections.abc import Collection

from torch import Tensor

from assignment.kinds.model.child.builds import WorkingModel
from assignment.kinds.model.evidence import Culprit, Fit
from assignment.kinds.model.measures.probes import culprit_at
from assignment.kinds.model.measures.samples import CALL_SEED
from assignment.learn.data.batches import InputBatch
from assignment.spec.failures import Crash
from assignment.trace.graph.nodes import Graph, Node, reachable
from assignment.trace.graph.operators import ACTIVATIONS, EXPONENTIALS

# A block that is skipped at random has no gradient on some calls.
TRIES = 12


def gradient_fault(working: WorkingModel) -> Fit | None:
    graph, built = working.graphs[working.training_mode], working.built
    names = {
        id(weight): name
        for name, weight in built.registered.items()
        # `parameters` alone reports a part that should be frozen, and only runs under `no_grad`.
        if weight.requires_grad and not built.maker.task.frozen_part(name)
    }
    weights = {node: leaf for node, leaf in graph.parameters.items() if id(leaf) in names}
    if crash := _backward_until_reached(working, built.batch(working.batch), weights.values()):
        return Fit(crash=crash)
    missed = {node: names[id(leaf)] for node, leaf in weights.items() if leaf.grad is None}
    return _cut_off(graph, missed) if missed else None


def input_gradient_fault(working: WorkingModel) -> Fit | None:
    """The same for the float inputs, through which an earlier layer would have to learn."""
    built, mode = working.built, working.training_mode
    batch = built.batch(working.batch).map_floats(Tensor.requires_grad_)
    used = [at for at, node in enumerate(working.graphs[mode].inputs) if node.on_path]
    floats = {at: batch.tensors[at] for at in used if batch.tensors[at].requires_grad}
    if floats and (crash := _backward_until_reached(working, batch, floats.values())):
        return Fit(crash=crash)
    if not (missed := [at for at, given in floats.items() if given.grad is None]):
        return None
    graph = built.record(mode, batch)
    return _cut_off(graph, {graph.inputs[at]: built.spec.inputs[at].name for at in missed})


def _backward_until_reached(
    working: WorkingModel, batch: InputBatch, wanted: Collection[Tensor]
) -> Crash | None:
    built, mode = working.built, working.training_mode
    for seed in range(CALL_SEED, CALL_SEED + TRIES):
        attempt = built.run(mode, batch, seed, gradients=True)
        scores = built.scores_of(attempt, len(batch))
        if scores is not None and scores.requires_grad:
            attempt = built.harness.attempt(scores.sum().backward)
        if crash := attempt.crash:
            return crash.replace(at=crash.at or _changed_in_place(working.graphs[mode]).at)
        if all(tensor.grad is not None for tensor in wanted):
            break
    return None


def _changed_in_place(graph: Graph) -> Culprit:
    """The in-place call that most likely overwrote a value which the backward pass needs."""
    writers = [node for node in graph.path if node.overwrites]
    kept_for_backward = ACTIVATIONS | EXPONENTIALS
    after_activation = (
        node for node in writers if any(n.name in kept_for_backward for n in node.data_inputs[:1])
    )
    return culprit_at(next(after_activation, writers[0] if writers else None))


def _cut_off(graph: Graph, missed: dict[Node, str]) -> Fit:
    return Fit(unreached=tuple(missed.values()), cut=_cut(graph, list(missed)))


def _cut(graph: Graph, missed: list[Node]) -> Culprit:
    onward = reachable(missed, lambda node: node.users)
    drops = [(n, n.call) for n in graph.nodes if n in onward and n.call and n.call.drops_gradient]
    for node, call in drops:
        if call.gradients_off_at:
            return Culprit(at=call.gradients_off_at, operation="no_grad")
        if node.value.is_floating_point():
            return culprit_at(node)
    return culprit_at(drops[0][0] if drops else None)
