"""Follow a run step by step: its losses and accuracies, and whether it diverges."""

from __future__ import annotations

import math
import time

import torch
import torch.nn.functional as F
from torch import nn

from assignment.learn.data.samples import Samples
from assignment.learn.loop import Update, predict
from assignment.spec.training_run import Point, RunSettings

BLOW_UP = 3  # times the loss at the start, or that of guessing
AS_BAD_AS_GUESSING = 0.98
BATCHES_AT_ONCE = 100


class Diverged(Exception):
    """The loss is no longer a number, so more steps would teach nothing."""


class Tally:
    """Batches are counted many at a time: one by one would slow a small model by a tenth."""

    def __init__(self) -> None:
        self._loss, self._correct, self._samples = 0.0, 0, 0
        self._waiting: list[Update] = []

    def add(self, step: Update) -> None:
        self._waiting.append(step)
        if len(self._waiting) == BATCHES_AT_ONCE:
            self._count()

    def loss_and_accuracy(self) -> tuple[float, float]:
        self._count()
        return self._loss / self._samples, self._correct / self._samples

    def _count(self) -> None:
        if self._waiting:
            scores = torch.cat([step.scores for step in self._waiting])
            labels = torch.cat([step.labels for step in self._waiting])
            self._loss += sum(step.loss.item() * step.labels.numel() for step in self._waiting)
            self._correct += int((scores.argmax(1) == labels).sum())
            self._samples += len(labels)
            self._waiting.clear()


class History:
    def __init__(
        self, model: nn.Module, test: Samples, settings: RunSettings, steps_per_epoch: int
    ) -> None:
        self.model, self.test, self.settings = model, test, settings
        self.steps_per_epoch = steps_per_epoch
        self.epochs: list[Point] = []
        self.steps: list[Point] = []
        self.test_scores = torch.empty(0)  # at the latest point
        self.loss = self._first_loss = self._peak_loss = 0.0
        self._epoch, self._stretch = Tally(), Tally()
        self._start = time.perf_counter()

    def add(self, step: Update) -> None:
        self.loss = step.loss.item()
        if not math.isfinite(self.loss):
            raise Diverged(self._why_not_finite(step.number))
        self._first_loss = self.loss if step.number == 1 else self._first_loss
        self._peak_loss = max(self._peak_loss, self.loss)
        every = self.settings.eval_every
        self._epoch.add(step)
        if every is not None:
            self._stretch.add(step)

        is_due = every is not None and step.number % every == 0
        if is_due or step.ends_epoch:
            self.test_scores = predict(self.model, self.test)
        if is_due:
            self.steps.append(self._point(step.number, self._stretch))
            self._stretch = Tally()
        if step.ends_epoch:
            self.epochs.append(self._point(step.number, self._epoch))
            self._epoch = Tally()

    def blow_up(self) -> str | None:
        """Why a run diverged although its loss stayed a number; None if it did not."""
        guessing = math.log(self.test_scores.shape[1])
        last = self.epochs[-1].train_loss
        leapt = self._peak_loss > BLOW_UP * max(self._first_loss, guessing)
        if not leapt or last < AS_BAD_AS_GUESSING * guessing:
            return None
        return (
            f"The loss diverged: it rose from {self._first_loss:.3g} to {self._peak_loss:.3g}, and "
            f"its mean over the last epoch is {last:.3g}, where guessing gives {guessing:.3g}. "
            f"{self._overshooting()}"
        )

    def _point(self, step: int, tally: Tally) -> Point:
        loss = F.cross_entropy(self.test_scores, self.test.labels).item()
        if not math.isfinite(loss):
            raise Diverged(
                f"The loss on the test set was {loss} after step {step:,}. {self._overshooting()} "
                "If the training loss looks sound, look at what the model does in eval mode."
            )
        train_loss, train_accuracy = tally.loss_and_accuracy()
        return Point(
            epoch=step / self.steps_per_epoch,
            step=step,
            train_loss=train_loss,
            train_accuracy=train_accuracy,
            test_loss=loss,
            test_accuracy=accuracy(self.test_scores, self.test.labels),
            seconds=round(time.perf_counter() - self._start, 3),
        )

    def _why_not_finite(self, step: int) -> str:
        operations = (
            "Look in the model for a division by zero, a logarithm or root of zero or less, "
            "or an exponential that overflows."
        )
        if step == 1:
            return f"The loss was {self.loss} before any update, so lr is not why. {operations}"
        return (
            f"The loss diverged: it was {self._first_loss:.3g} at first and {self.loss} at step "
            f"{step:,}, so training stopped. {self._overshooting()} If that does not help: "
            f"{operations[0].lower()}{operations[1:]}"
        )

    def _overshooting(self) -> str:
        return (
            "This usually means that each update overshoots, and the next must be larger still. "
            f"Try a learning rate well below {self.settings.lr:g}."
        )


def accuracy(scores: torch.Tensor, labels: torch.Tensor) -> float:
    return int((scores.argmax(1) == labels).sum()) / len(labels)
