"""Train the model itself, where a recording may not stand for it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor

from assignment.kinds.model.child.builds import WorkingModel
from assignment.kinds.model.child.built_model import BuiltModel
from assignment.kinds.model.evidence import Culprit, Fit, Mode
from assignment.kinds.model.measures.overfit import (
    Learner,
    Lesson,
    OverfitTry,
    best_fit,
    first_constant_layer,
)
from assignment.kinds.model.measures.scores import cut_final_activation, ends_in_activation
from assignment.kinds.model.measures.wrapping import unwrap
from assignment.learn.data.batches import InputBatch
from assignment.spec.failures import Crash
from assignment.trace.graph.nodes import Graph
from assignment.trace.recording.replay import Replay, ReplayFailed
from assignment.trace.tensors import tensors_in


def overfit_itself(working: WorkingModel, device: str) -> Fit:
    constant_starts: list[Culprit] = []

    def make_try(attempt: OverfitTry) -> Crash | None:
        made = working.built.maker.build(working.built.arguments, attempt.number)
        if made.crash is not None:
            return made.crash
        built = made.value
        if built.is_lazy or working.built.unregistered_weights:
            built.adopt_unregistered(working.training_mode, working.batch)
        if (layer := first_constant_layer(list(tensors_in(built.weights())))) is not None:
            history = built.harness.tracker.history(layer)
            constant_starts.append(Culprit(at=history.written or history.made))
        graph = built.trace(working.training_mode, built.batch(working.training_batch))
        return built.harness.attempt_quickly(
            lambda: attempt.train(_learner(working, built, graph, device))
        ).crash

    return best_fit(make_try).replace(constant_start=next(iter(constant_starts), None))


def _learner(working: WorkingModel, built: BuiltModel, graph: Graph, device: str) -> Learner:
    forward: Callable[[InputBatch], Tensor] = built.forward
    only_size = None if working.any_batch and built.spec.is_classifier else working.batch
    if not graph.crash and ends_in_activation(graph):  # `logits` alone reports that
        forward = RawScores(built, working.training_mode, graph)
        only_size, device = graph.batch_size, "cpu"
    if device != "cpu":
        built.move(device)
        torch.manual_seed(0)  # the device has a generator of its own
    return Learner(
        forward=forward,
        set_training=lambda training: built.set_mode(working.modes[-1 if training else 0]),
        weights=[weight for weight in tensors_in(built.weights()) if weight.is_floating_point()],
        lesson=Lesson.of(graph, built.spec, working.batch, built.dtype, device),
        heartbeat=built.harness.heartbeat,
        only_size=only_size,
    )


class RawScores:
    """A model without its final activation. Its recorded graph is run in its place."""

    def __init__(self, built: BuiltModel, mode: Mode, graph: Graph) -> None:
        self.built, self.mode = built, mode
        self._use(graph)

    def _use(self, graph: Graph) -> None:
        unwrap(graph, self.built.spec)
        cut_final_activation(graph)
        self.replay = Replay(graph)

    def __call__(self, batch: InputBatch) -> Tensor:
        # A graph holds the sizes that it was recorded with, and a mask makes others for each batch.
        with suppress(ReplayFailed):
            return self.replay(*batch.tensors)
        with torch.enable_grad():  # on the way out, this restores the caller's choice
            graph = self.built.trace(self.mode, batch)
        if graph.crash:
            return self.built.forward(batch)  # to crash again, on the student's line
        self._use(graph)
        return self.replay(*batch.tensors)
