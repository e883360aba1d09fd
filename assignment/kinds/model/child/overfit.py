"""Train on a few samples until the loss halves, trying longer and other rates before giving up."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy  # bound now, so that a student cannot replace it

from assignment.kinds.model.child.driver import SAMPLES, BuiltModel, ModelDriver
from assignment.kinds.model.child.scores import ends_in_activation, without_final_activation
from assignment.kinds.model.child.structure import TracedModel, is_constant
from assignment.kinds.model.evidence import Culprit, Overfit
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
    channels_last = any(weight.dim() == 4 for weight in tensors_in(traced.working.built.weights()))
    while len(tries) < len(TRIES):
        factor, size, steps = TRIES[len(tries)]
        made = driver.build(traced.working.arguments, len(tries))
        if made.crash is not None:
            crash = made.crash
            break
        run = OverfitRun(driver, traced, made.value, size, device)
        crash = run.train(factor, steps, channels_last)
        if crash and channels_last:
            channels_last = False
            continue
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
            graph = driver.trace(built, self.mode, driver.batch(self.size))
            self.forward, self.chunk, device = without_final_activation(graph), self.size, "cpu"
        self.device = device
        self.images = driver.images.to(device, built.dtype)
        self.labels = driver.labels.to(device)

    def train(self, factor: float, steps: int, channels_last: bool) -> Crash | None:
        for weight in self.weights:
            if channels_last and weight.dim() == 4:
                weight.data = weight.data.to(memory_format=torch.channels_last)
        return self.driver.harness.attempt_quickly(lambda: self._train(factor, steps)).crash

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
        for step in range(steps):
            scores, labels = self._scores(step * self.size, self.size)
            loss = cross_entropy(scores, labels)
            if not loss.requires_grad or not math.isfinite(value := loss.item()):
                return
            losses.curve.append(value)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            # A batch's loss only says when it is worth measuring all the samples.
            if value <= losses.first / 2 and step >= next_measure:
                self._measure()
                next_measure = step + 2 + step // 4
            if step % MEASURE_EVERY == MEASURE_EVERY - 1 and not losses.halved:
                # Heavy dropout keeps the loss high in train mode although the model has learned.
                self.built.set_mode(self.working.modes[0])
                scores = self._measure()
                self.built.set_mode(self.mode)
                if (scores == scores[0]).all():  # its units have died, and will not come back
                    return
            if losses.halved:
                return

    def _scores(self, start: int, size: int) -> tuple[Tensor, Tensor]:
        self.driver.harness.heartbeat()
        rows = torch.arange(start, start + size, device=self.device) % SAMPLES
        return self.forward(self.images[rows]), self.labels[rows]

    def _measure(self) -> Tensor:
        """Measure the loss on all the samples, and give their scores."""
        with torch.no_grad():
            starts = range(0, SAMPLES, self.chunk)
            scores = torch.cat([self._scores(start, self.chunk)[0] for start in starts])[:SAMPLES]
        self.losses.best = min(self.losses.best, cross_entropy(scores, self.labels).item())
        return scores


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
