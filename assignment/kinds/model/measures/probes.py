"""Call the whole model in eval mode on chosen batches, and compare its scores."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from assignment.kinds.model.evidence import Culprit
from assignment.kinds.model.measures.samples import CALL_SEED, trial_batch
from assignment.learn.data.batches import InputBatch
from assignment.learn.seeding import drew_since
from assignment.spec.training import CallSpec
from assignment.trace.graph.nodes import Graph, Node, ancestors, reachable
from assignment.trace.graph.running import Float64Run
from assignment.trace.recording.replay import is_unlisted
from assignment.trace.tensors import agree, comparable

SAME_KERNEL = 1e-6  # equal batch sizes run the same code, so even the rounding agrees
OTHER_KERNEL = 1e-3
RANDOM_REPEATS = 24
PACKING = "pack_padded_sequence"  # the steps after it hold the lengths of this one batch


def culprit_at(node: Node | None) -> Culprit:
    if node is None or node.call is None:
        return Culprit()
    return Culprit(at=node.call.at, operation=node.call.name.strip("_"))


def first_not_finite(graph: Graph) -> Culprit | None:
    """Where a NaN or an infinity in the output began. A mask's `-inf` is harmless in itself."""
    if not graph.output or graph.output.value.isfinite().all():
        return None
    is_bad = Tensor.isnan if graph.output.value.isnan().any() else Tensor.isinf
    bad = {node for node in graph.nodes if node.on_path and is_bad(comparable(node.value)).any()}
    behind = reachable(graph.output, lambda node: bad.intersection(node.inputs))
    return culprit_at(next((node for node in graph.nodes if node in behind and node.call), None))


def replays_on_other_samples(graph: Graph) -> bool:
    """Whether the graph computes what its model does on any other batch of the same size."""
    return not graph.data_escapes and not any(
        node.opaque or is_unlisted(node) or node.name == PACKING for node in graph.path
    )


class NumericProbes:
    """`scores` calls the model on a batch. It gives None where there are no scores to compare."""

    def __init__(
        self, scores: Callable[[InputBatch, int], Tensor | None], graph: Graph, spec: CallSpec
    ) -> None:
        self.scores, self.graph, self.spec = scores, graph, spec
        batch = trial_batch(spec, graph.batch_size)
        # The first sample is dim, so that the others decide any maximum over the batch.
        self.batch = batch.with_row(0, batch.map_floats(lambda each: 0.5 * each))
        self.first = self._scores(self.batch)
        self.draws = drew_since(CALL_SEED)
        self.repeats = self._same(self._scores(self.batch), SAME_KERNEL)

    def _scores(self, batch: InputBatch, seed: int = 0) -> Tensor | None:
        return self.scores(batch, CALL_SEED + seed)

    def _same(self, scores: Tensor | None, tolerance: float) -> bool:
        return self.first is None or scores is None or agree(self.first, scores, tolerance)

    def varies(self, *, new_weights_each_call: bool = False) -> Culprit | None:
        """The cause, if the same batch can give other scores.

        New weights on every call are not counted as a cause, since `parameters` reports them.
        """
        noisy = (
            node
            for node in self.graph.path
            if node.draws or any(source.random and not source.weights for source in node.inputs)
        )
        culprit = next(noisy, None)
        may_vary = self.draws and (culprit or not new_weights_each_call)
        seeds = range(1, RANDOM_REPEATS) if may_vary else ()
        steady = (self._same(self._scores(self.batch, seed), SAME_KERNEL) for seed in seeds)
        if self.repeats and all(steady):
            return None
        # The noise may have been drawn by another call than the one that uses it.
        drawing = ancestors(culprit, lambda node: node.random) if culprit else ()
        drawn = next((node for node in self.graph.nodes if node.draws and node in drawing), None)
        return culprit_at(drawn or culprit)

    def mixes_samples(
        self, *, by_size_only: bool = False, moving_samples: bool = True
    ) -> Culprit | None:
        """The cause, if the scores of one sample depend on the rest of its batch or its size.

        A sample is also tried in another place, unless it would get other noise there.
        """
        if self.first is None or len(self.batch) == 1 or not self.repeats:
            return None
        first, size = self.first, len(self.batch)
        for row in () if by_size_only else (0, size - 1):
            scores = self._scores(other_samples(self.spec, size).with_row(row, self.batch))
            if scores is not None and not agree(first[row], scores[row], SAME_KERNEL):
                return culprit_at(mixing_node(self.graph, self.spec))
        if self.draws or not moving_samples:
            return None
        alone, turned = self.batch[-1:], self.batch.map(lambda each: each.roll(1, 0))
        for batch in [alone] if by_size_only else [alone, turned]:
            scores = self._scores(batch)
            if scores is not None and not agree(first[-1], scores[0], OTHER_KERNEL):
                return culprit_at(mixing_node(self.graph, self.spec))
        return None


def other_samples(spec: CallSpec, size: int) -> InputBatch:
    """A batch that is unlike the usual one of this size."""
    return trial_batch(spec, size, start=size).map_floats(lambda each: 0.8 * (1 - each))


def mixing_node(graph: Graph, spec: CallSpec) -> Node | None:
    """The first value with an element that depends on two samples."""
    base = InputBatch(tuple(node.value for node in graph.inputs)).to(torch.float64)
    other = other_samples(spec, len(base)).to(torch.float64)
    other = other.map_floats(lambda each: each + 3 + torch.rand_like(each))
    batches, path = (base, base.with_row(0, other), other.with_row(0, base)), graph.path
    run = Float64Run.of_path(graph)
    runs = [values for batch in batches if (values := run(batch.tensors))]
    for node in (node for node in path if len(runs) == len(batches) and node in runs[0]):
        before, by_one, by_rest = (comparable(values[node]).nan_to_num() for values in runs)
        if not before.shape == by_one.shape == by_rest.shape:  # a mask chose the elements
            continue
        if ((before != by_one) & (before != by_rest)).any():
            return node
    return next((node for node in path if node.opaque), None)
