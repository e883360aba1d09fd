"""Train on a few samples until the loss halves, trying longer and other rates before giving up."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from assignment.kinds.model.child.driver import SAMPLES, BuiltModel, ModelDriver
from assignment.kinds.model.child.scores import ends_in_activation, without_final_activation
from assignment.kinds.model.child.structure import TracedModel, is_constant
from assignment.kinds.model.evidence import Culprit, Mode, Overfit
from assignment.learn.history import RunDiverged
from assignment.learn.layout import channels_last, kernels_among
from assignment.learn.loop import NoGradient, updates
from assignment.learn.objectives import OBJECTIVES
from assignment.learn.optimizers import Adam
from assignment.spec.failures import Crash
from assignment.trace.tensors import tensors_in

# Each try starts afresh: a multiple of the first rate, its batch size, and its most steps.
TRIES = (
    (1, 16, 240),
    (0.25, 32, 320),
    (4, 32, 400),
    (20, 32, 400),
    (1, 32, 1600),
    (0.1, 32, 1600),
    (80, 64, 800),
    (0.3, 32, 1600),
)
CHUNK = 32
MEASURE_EVERY = 40
CURVE_POINTS = 100


@dataclass
class LossHistory:
    first: float = math.nan
    best: float = math.inf
    curve: list[float] = field(default_factory=list)

    @property
    def halved(self) -> bool:
        return self.best <= self.first / 2 < math.inf

    @property
    def share(self) -> float:
        return self.best / self.first if self.first > 0 and self.best < math.inf else math.inf


def observe_overfit(driver: ModelDriver, traced: TracedModel, device: str) -> Overfit:
    tries: list[LossHistory] = []
    crash: Crash | None = None
    constant_start = None
    # Channels-last memory changes only the speed, except that `view` may refuse it.
    # A recorded graph must keep its layout: fused attention gives nonsense in any other.
    replays = ends_in_activation(traced.graphs[traced.working.training_mode])
    convert_kernels = not replays and bool(kernels_among(traced.working.built.weights()))
    while len(tries) < len(TRIES):
        factor, size, steps = TRIES[len(tries)]
        made = driver.build(traced.working.arguments, len(tries))
        if made.crash is not None:
            crash = made.crash
            break
        run = OverfitRun(driver, traced, made.value, size, device)
        with channels_last(kernels_among(run.weights) if convert_kernels else []):
            crash = run.attempt(factor, steps)
        if crash and convert_kernels:
            convert_kernels = False
            continue
        if crash and replays and not crash.at:
            raise RuntimeError(f"the model runs, but its recording does not: {crash.message}")
        constant_start = run.constant_start
        tries.append(run.losses)
        if crash or run.losses.halved or not run.weights:
            break
    best = min(tries, key=lambda losses: losses.share, default=LossHistory())
    stride = math.ceil(len(best.curve) / CURVE_POINTS) or 1
    return Overfit(
        crash=crash,
        first_loss=best.first if math.isfinite(best.first) else None,
        best_loss=best.best if math.isfinite(best.best) else None,
        curve=tuple(round(loss, 4) for loss in best.curve[::-stride][::-1]),
        constant_start=constant_start,
    )


class RawScores:
    """A model without its final activation. Its recorded graph is run in its place."""

    def __init__(self, driver: ModelDriver, built: BuiltModel, mode: Mode, batch: Tensor) -> None:
        self.driver, self.built, self.mode = driver, built, mode
        self.replay = without_final_activation(driver.trace(built, mode, batch))

    def __call__(self, batch: Tensor) -> Tensor:
        # A graph holds the sizes that it was recorded with, and a mask makes others for each batch.
        with suppress(RuntimeError, IndexError):
            return self.replay(batch)
        with torch.enable_grad():  # on the way out, this restores the caller's choice
            graph = self.driver.trace(self.built, self.mode, batch)
        if graph.crash:
            return self.built.model(batch)  # to crash again, on the student's line
        self.replay = without_final_activation(graph)
        return self.replay(batch)


class OverfitRun:
    """One try at training a freshly built model."""

    def __init__(
        self, driver: ModelDriver, traced: TracedModel, built: BuiltModel, size: int, device: str
    ) -> None:
        self.driver, self.working, self.built = driver, traced.working, built
        self.losses = LossHistory()
        self.size = size if self.working.any_batch else self.working.batch
        self.mode = self.working.training_mode
        if built.is_lazy or self.working.built.unregistered_weights:
            driver.adopt_unregistered(built, self.mode, self.working.batch)
        self.weights = [w for w in tensors_in(built.weights()) if w.is_floating_point()]
        flat = (weight for weight in self.weights if weight.dim() > 1 and is_constant(weight))
        history = next((driver.harness.tracker.history(weight) for weight in flat), None)
        self.constant_start = Culprit(at=history.written or history.made) if history else None

        self.forward: Callable[[Tensor], Tensor] = built.model
        self.chunk = CHUNK if self.working.any_batch else self.size
        if ends_in_activation(traced.graphs[self.mode]):  # `logits` alone reports that
            self.forward = RawScores(driver, built, self.mode, driver.batch(self.size))
            self.chunk, device = self.size, "cpu"
        self.device = device
        self.samples = driver.samples.to(device, built.dtype)
        self.objective = OBJECTIVES[driver.task.objective]

    def attempt(self, factor: float, steps: int) -> Crash | None:
        def train() -> None:
            with suppress(NoGradient, RunDiverged):  # the losses so far tell the check enough
                self._train(factor, steps)

        return self.driver.harness.attempt_quickly(train).crash

    def _train(self, factor: float, steps: int) -> None:
        if self.device != "cpu":
            self.built.move(self.device)
            torch.manual_seed(self.driver.plan.seed)  # the device has a generator of its own
        for weight in self.weights:
            weight.requires_grad_()  # `parameters` alone reports a frozen layer
        optimizer = Adam(self.weights, factor * _first_rate(self.weights))
        losses = self.losses
        self.built.set_mode(self.mode)
        self._measure()
        losses.first = losses.best
        next_measure = 0
        batches = (self._batch(step * self.size, self.size) for step in range(steps))
        objective = replace(self.objective, loss=self._finite_loss)
        for step, update in enumerate(updates(self.forward, batches, objective, optimizer)):
            losses.curve.append(value := update.loss.item())
            # A batch's loss only says when it is worth measuring all the samples.
            if value <= losses.first / 2 and step >= next_measure:
                self._measure()
                next_measure = step + 2 + step // 4
            if step % MEASURE_EVERY == MEASURE_EVERY - 1 and not losses.halved:
                # Heavy dropout keeps the loss high in train mode although the model has learned.
                self.built.set_mode(self.working.modes[0])
                outputs = self._measure()
                self.built.set_mode(self.mode)
                if (outputs == outputs[0]).all():  # its units have died, and will not come back
                    return
            if losses.halved:
                return

    def _finite_loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Stop before a NaN is passed back, which would spoil any layer that all tries share."""
        loss = self.objective.loss(outputs, targets)
        if not math.isfinite(loss.item()):
            raise RunDiverged
        return loss

    def _batch(self, start: int, size: int) -> tuple[Tensor, Tensor]:
        self.driver.harness.heartbeat()
        return self.samples.batch(torch.arange(start, start + size, device=self.device) % SAMPLES)

    def _measure(self) -> Tensor:
        """Measure the loss on all the samples, and give their outputs."""
        with torch.no_grad():
            chunks = (self._batch(start, self.chunk) for start in range(0, SAMPLES, self.chunk))
            outputs = torch.cat([self.forward(inputs) for inputs, _ in chunks])[:SAMPLES]
        loss = self.objective.loss(outputs, self.samples.labels)
        self.losses.best = min(self.losses.best, loss.item())
        return outputs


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
