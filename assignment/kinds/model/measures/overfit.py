"""Train on a few samples until the loss halves, trying longer and other rates before giving up."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from assignment.kinds.model.evidence import Fit
from assignment.kinds.model.measures.samples import trial_pairs
from assignment.learn.data.batches import InputBatch
from assignment.learn.history import RunDiverged
from assignment.learn.loop import NoGradient, updates
from assignment.learn.objectives import OBJECTIVES, Objective
from assignment.learn.optimizers import Adam
from assignment.spec.failures import Crash
from assignment.spec.training import CallSpec
from assignment.trace.graph.nodes import Graph
from assignment.trace.tensors import comparable, copy_as, is_dense

# Each try starts afresh: a multiple of the first rate, its batch size, and its most steps.
# The labels of the samples take turns, so a batch of ten has two or ten classes in equal shares.
TRIES = (
    (1, 10, 240),
    (0.25, 30, 320),
    (4, 30, 400),
    (20, 30, 400),
    (1, 30, 1600),
    (0.1, 30, 1600),
    (80, 60, 800),
    (0.3, 30, 1600),
)
FIRST_SIZE = TRIES[0][1]  # a model is recorded at this size, so the others are multiples of it
CHUNK = 4 * FIRST_SIZE
MEASURE_EVERY = 40
CURVE_POINTS = 100
LEAST_DIMMING, MOST_DIMMING = 0.1, 1e-5
# On a single batch, a try ends once this many steps have gained less than this share of the loss.
PATIENCE, LEAST_GAIN = 80, 0.02


@dataclass(frozen=True)
class Lesson:
    """The samples that a model must learn, and the loss that says how well it has."""

    inputs: InputBatch
    targets: Tensor
    objective: Objective
    is_one_batch: bool

    @classmethod
    def of(cls, graph: Graph, spec: CallSpec, size: int, dtype: torch.dtype, device: str) -> Lesson:
        """A model that is no classifier gets only `size` samples, which a small one can learn."""
        inputs, targets = trial_pairs(spec)
        if spec.is_classifier:
            inputs = inputs.map_floats(lambda each: each / _dimming(graph))
        else:
            rows = torch.arange(size) % len(inputs)
            inputs, targets = inputs[rows], targets[rows]
        targets = copy_as(targets, dtype).to(device)
        return cls(
            inputs.to(dtype, device), targets, OBJECTIVES[spec.objective], not spec.is_classifier
        )


@dataclass
class Learner:
    """A model at its first weights, and what it is trained with."""

    forward: Callable[[InputBatch], Tensor]
    set_training: Callable[[bool], object]
    weights: list[Tensor]
    lesson: Lesson
    heartbeat: Callable[[], None]
    only_size: int | None = None  # if it takes batches of no other size


class OverfitTry:
    """One try at training, and its losses."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.first, self.best = math.nan, math.inf
        self.curve: list[float] = []
        self.has_weights = False

    @property
    def halved(self) -> bool:
        return self.best <= self.first / 2 < math.inf

    @property
    def share(self) -> float:
        return self.best / self.first if self.first > 0 and self.best < math.inf else math.inf

    def train(self, learner: Learner) -> None:
        self.has_weights = bool(learner.weights)
        with suppress(NoGradient, RunDiverged):  # the losses so far tell the check enough
            self._train(learner)

    def _train(self, learner: Learner) -> None:
        factor, size, steps = TRIES[self.number]
        size = learner.only_size or size
        for weight in learner.weights:
            weight.requires_grad_()  # `parameters` alone reports a frozen layer
        optimizer = Adam(learner.weights, factor * _first_rate(learner.weights))
        learner.set_training(True)
        self._measure(learner)
        self.first, next_measure = self.best, 0
        batches = (_batch(learner, step * size, size) for step in range(steps))
        objective = _stopping_at_nan(learner.lesson.objective)
        for step, update in enumerate(updates(learner.forward, batches, objective, optimizer)):
            self.curve.append(value := update.loss.item())
            # A batch's loss only says when it is worth measuring all the samples.
            if value <= self.first / 2 and step >= next_measure:
                self._measure(learner)
                next_measure = step + 2 + step // 4
            if step % MEASURE_EVERY == MEASURE_EVERY - 1 and not self.halved:
                # Heavy dropout keeps the loss high in train mode although the model has learned.
                learner.set_training(False)
                outputs = self._measure(learner)
                learner.set_training(True)
                if (outputs == outputs[0]).all():  # its units have died, and will not come back
                    return
            if self.halved or (learner.lesson.is_one_batch and self._has_stalled()):
                return

    def _has_stalled(self) -> bool:
        before, since = self.curve[:-PATIENCE], self.curve[-PATIENCE:]
        return bool(before) and min(since) > (1 - LEAST_GAIN) * min(before)

    def _measure(self, learner: Learner) -> Tensor:
        """Measure the loss on all the samples, and give their outputs."""
        lesson, only_size = learner.lesson, learner.only_size
        count = len(lesson.inputs)
        starts = range(0, count, only_size or CHUNK)
        with torch.no_grad():
            chunks = (_batch(learner, at, only_size or min(CHUNK, count - at)) for at in starts)
            outputs = torch.cat([learner.forward(inputs) for inputs, _ in chunks])[:count]
        self.best = min(self.best, _loss(lesson.objective, outputs, lesson.targets).item())
        return outputs


def best_fit(make_try: Callable[[OverfitTry], Crash | None]) -> Fit:
    """`make_try` trains a learner that starts afresh, and gives the crash if there is one."""
    tries: list[OverfitTry] = []
    for number in range(len(TRIES)):
        tries.append(latest := OverfitTry(number))
        crash = make_try(latest)
        if crash or latest.halved or not latest.has_weights:
            break
    best = min(tries, key=lambda each: each.share)
    stride = math.ceil(len(best.curve) / CURVE_POINTS) or 1
    return Fit(
        crash=crash,
        first_loss=best.first if math.isfinite(best.first) else None,
        best_loss=best.best if math.isfinite(best.best) else None,
        curve=tuple(round(loss, 4) for loss in best.curve[::-stride][::-1]),
    )


def is_constant(weight: Tensor) -> bool:
    if not (weight.numel() and weight.is_floating_point() and is_dense(weight)):
        return False
    low, high = weight.detach().aminmax()
    return bool(low == high and low.isfinite())


def first_constant_layer(weights: list[Tensor]) -> Tensor | None:
    """A class token or a table of positions has one row, and may well start at zero."""
    layers = (weight for weight in weights if weight.dim() > 1 and len(weight) > 1)
    return next(filter(is_constant, layers), None)


def _dimming(graph: Graph) -> float:
    """How much a model scales its input down, as `x / 255` does. It gets brighter samples."""
    meeting = (node for node in graph.path if any(source.weights for source in node.inputs))
    given = graph.inputs[0].value
    scaled = next((source.value for node in meeting for source in node.data_inputs), given)
    if scaled.numel() != given.numel():
        return 1
    factor = float(comparable(scaled).std() / comparable(given).std())
    return factor if LEAST_DIMMING > factor > MOST_DIMMING else 1


def _batch(learner: Learner, start: int, size: int) -> tuple[InputBatch, Tensor]:
    learner.heartbeat()
    inputs, targets = learner.lesson.inputs, learner.lesson.targets
    rows = torch.arange(start, start + size, device=targets.device) % len(inputs)
    return inputs[rows], targets.index_select(0, rows)


def _loss(objective: Objective, scores: Tensor, labels: Tensor) -> Tensor:
    """A model with too few scores, which fails `shape`, learns as many classes as it has."""
    if labels.is_floating_point() or scores.dim() > 2:
        return objective.loss(scores, labels)
    if scores.shape[1] == 1:
        scores = torch.cat([torch.zeros_like(scores), scores], 1)
    return objective.loss(scores, labels % scores.shape[1])


def _stopping_at_nan(objective: Objective) -> Objective:
    """Stop before a NaN is passed back, which would spoil any layer that all tries share."""

    def finite_loss(outputs: Tensor, targets: Tensor) -> Tensor:
        loss = _loss(objective, outputs, targets)
        if not math.isfinite(loss.item()):
            raise RunDiverged
        return loss

    return replace(objective, loss=finite_loss)


def _first_rate(weights: list[Tensor]) -> float:
    """The first rate to try. Wide layers and deep models both need a smaller one."""
    layers = [weight for weight in weights if weight.dim() > 1]
    by_width = 10 / max(map(_fan_in, layers), default=1)
    by_depth = max(1e-3, 0.03 / max(1, len(layers)) ** 1.5)
    return min(1e-2, by_width, by_depth)


def _fan_in(weight: Tensor) -> int:
    if weight.dim() == 2:  # a matrix written by hand may be either way round
        return max(weight.shape)
    return max(1, math.prod(weight.shape[1:]))
