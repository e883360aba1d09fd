"""Change one part of the inputs at a time, and see which parts of the output follow."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import torch
from torch import Tensor

from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Culprit, Dependence, Mode
from assignment.kinds.model.measures.probes import culprit_at, mixing_node, other_samples
from assignment.kinds.model.measures.samples import trial_batch
from assignment.learn.data.batches import InputBatch
from assignment.spec.training import CallSpec
from assignment.trace.graph.nodes import Graph, reachable
from assignment.trace.graph.running import Float64Run

# Shares of the largest output. Less may be rounding, which an FFT spreads over all positions.
ROUNDING = {torch.float64: 1e-11, torch.float32: 2e-5}
COARSE_ROUNDING = 2e-2
TURNS = 12  # a ReLU or a maximum may swallow several changes to an input that matters


class NoOutput(Exception):
    """The model, or its recording, did not run on a changed batch."""


def noise_depends_on_data(graph: Graph) -> bool:
    """Whether other inputs would shift the random numbers, as with dropout behind a router."""
    routes = any(escape.node.value.numel() > 1 for escape in graph.data_escapes)
    drawing = [node for node in graph.nodes if node.draws and node.on_path]
    return any(
        routes or (node.name.startswith("rrelu") and node.argument("training")) for node in drawing
    )


class DependenceProbes:
    """`run` calls the model in one mode, with the same random numbers every time.

    `graph` gives the graph of such a call. It is asked for only to find the line of a fault.
    """

    def __init__(
        self,
        run: Callable[[InputBatch], Tensor | None],
        graph: Callable[[], Graph],
        spec: CallSpec,
        mode: Mode,
        size: int,
    ) -> None:
        self.run, self.graph, self.spec, self.mode = run, graph, spec, mode
        self.batch = trial_batch(spec, size)

    def faults(self, task: ModelContract) -> list[Dependence]:
        found: list[Dependence] = []
        with suppress(NoOutput):
            if "padding" in task.checks:
                found += self._padding_faults()
            if "causality" in task.checks and task.causal:
                found += self._causal_faults(task.causal)
        return found

    def _changes_from(self, batch: InputBatch) -> Callable[[InputBatch], Tensor]:
        """A function that tells which outputs differ from those of `batch`."""
        first = self._output(batch)
        rounding = ROUNDING.get(first.dtype, COARSE_ROUNDING)
        tolerance = rounding * float(first.nan_to_num(0, 0, 0).abs().max())

        def changes(other: InputBatch) -> Tensor:
            return ~self._output(other).isclose(first, rtol=0, atol=tolerance, equal_nan=True)

        if changes(batch).any():  # it keeps a state between calls, so nothing can be told
            raise NoOutput
        return changes

    def _output(self, batch: InputBatch) -> Tensor:
        output = self.run(batch)
        if output is None or output.shape != self.spec.output_shape(len(batch)):
            raise NoOutput
        return output

    def _altered(self, batch: InputBatch, length: str, where: Tensor, turn: int = 0) -> InputBatch:
        """Other values at the places `where`, which has an axis of samples and one of positions."""
        tensors = []
        for given, tensor in zip(self.spec.inputs, batch.tensors, strict=True):
            if (axis := given.axis_of(length)) and not given.is_mask:
                step = 1 + turn % max(1, given.tokens - 1)
                other = (tensor + step) % given.tokens if given.tokens else (tensor + 0.5) % 1
                tensor = other.where(_spread(where, tensor, axis), tensor)
            tensors.append(tensor)
        return InputBatch(tuple(tensors))

    def _padding_faults(self) -> Iterator[Dependence]:
        changes = self._changes_from(self.batch)
        for given, mask in zip(self.spec.inputs, self.batch.tensors, strict=True):
            if given.is_mask:
                changed = changes(altered := self._altered(self.batch, given.sizes[0], ~mask))
                if axis := self.spec.outputs[0].axis_of(given.sizes[0]):
                    changed &= _spread(mask, changed, axis)
                if changed.any():
                    # In one sample, the padding is simply what comes after its last real position.
                    row = int(changed.reshape(len(mask), -1).any(1).int().argmax())
                    one = self.batch.with_row(row, altered)
                    culprit = _leak_at(
                        self.graph(), self.batch, one, int(mask[row].sum()), mask.shape[1]
                    )
                    yield Dependence(on="padding", mode=self.mode, culprit=culprit)

    def _causal_faults(self, length: str) -> Iterator[Dependence]:
        size, axis = len(self.batch), self.spec.outputs[0].axis_of(length) or 1
        count = self.spec.output_shape(size)[axis]
        batch, changes = self.batch, self._changes_from(self.batch)
        # The masks stay, because a recording may hold the lengths that it read from them.
        pairs = zip(batch.tensors, other_samples(self.spec, size).tensors, strict=True)
        others = InputBatch(tuple(own if own.dtype == torch.bool else new for own, new in pairs))
        if any(changes(others.with_row(row, batch))[row].any() for row in {0, size - 1}):
            culprit = culprit_at(mixing_node(self.graph(), self.spec))
            yield Dependence(on="other samples", mode=self.mode, culprit=culprit)
            return

        # `follows[s, t]`: output t changed with input s. Each sample of a call tries another s.
        follows, positions = torch.zeros(count, count, dtype=torch.bool), torch.arange(count)
        for turn in range(max(TURNS, size)):
            for start in range(0, count, size):
                tried = (start + (torch.arange(size) + turn) % size) % count
                changed = changes(self._altered(batch, length, positions == tried[:, None], turn))
                by_position = changed.movedim(axis, 1).reshape(size, count, -1).any(2)
                follows.index_put_((tried,), by_position, accumulate=True)
            if ahead := follows.tril(-1).nonzero().tolist():
                source, position = ahead[-1]
                altered = self._altered(batch, length, (positions == source).expand(size, -1), turn)
                culprit = _leak_at(self.graph(), batch, altered, source, count)
                yield Dependence(
                    on="later", mode=self.mode, position=position, source=source, culprit=culprit
                )
                return
            # A window or a block may start afresh at some positions, but not at most of them.
            looks_back = 2 * follows.triu(1).any(0).sum() >= count - 1
            if self.mode == "train" or (follows.diagonal().all() and looks_back):
                return  # in train mode, dropout may hide what a position depends on
        if blind := (~follows.diagonal()).nonzero().tolist():
            yield Dependence(on="not its own", mode=self.mode, position=blind[0][0])
        else:
            yield Dependence(on="no earlier", mode=self.mode)


def _spread(where: Tensor, tensor: Tensor, axis: int) -> Tensor:
    """A value for each sample and position, shaped to broadcast over the tensor's other axes."""
    return where.view(*where.shape, *[1] * (tensor.dim() - 2)).movedim(1, axis)


def _leak_at(
    graph: Graph, batch: InputBatch, altered: InputBatch, source: int, count: int
) -> Culprit:
    """Walk back from the output to the first value in which a position before `source` changed."""
    path, run = graph.path, Float64Run.of_path(graph)
    before, after = (run(each.to(torch.float64).tensors) for each in (batch, altered))
    if not (before and after):
        return Culprit()
    leaking, unclear = set(), set()
    for node in (n for n in path if n in before and before[n].shape == after[n].shape):
        changed = ~before[node].isclose(after[node], rtol=0, atol=1e-13, equal_nan=True)
        axes = [axis for axis, side in enumerate(changed.shape) if side == count]
        if axes and all(changed.narrow(axis, 0, source).any() for axis in axes):
            leaking.add(node)
        elif not axes and changed.any():  # its positions are merged with another axis, or gone
            unclear.add(node)
    suspects = leaking | unclear
    behind = reachable(path[-1:], lambda node: suspects.intersection(node.inputs))
    found = [node for node in path if node in behind]
    if first := next((node for node in found if node in leaking), None):
        return culprit_at(first)
    # A step that takes the positions away, such as a mean, may have mixed them.
    sizes = (source.value.numel() for source in found[0].data_inputs)
    return culprit_at(found[0] if count * found[0].value.numel() <= max(sizes, default=0) else None)
