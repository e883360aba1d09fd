"""Run a loop on the kit's own model and data, and record each thing that it does to them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from assignment.kinds.common.job import JobFor
from assignment.kinds.function.child.results import value_of, why_unusable
from assignment.kinds.function.evidence import Value
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.evidence import Batch, Event, Gradient, Loop, LoopRun
from assignment.kinds.loop.fixture import LoopFixture, RecordingSGD
from assignment.learn.seeding import seed_everything
from assignment.trace.harness import Harness
from assignment.trace.line_tracer import LineTracer
from assignment.trace.tensors import agree

BATCH_SIZES = (8, 5)
EPOCHS = 2
MAX_EVENTS = 400
ROUNDING = 1e-3


def observe_loop(answer: Any, job: JobFor[LoopContract], harness: Harness) -> Iterator[Loop]:
    task = job.task
    if unusable := why_unusable(answer, task.takes):
        yield Loop(unusable=unusable)
        return
    runs = []
    for batch_size in dict.fromkeys(BATCH_SIZES + job.plan.batch_sizes):
        seed_everything(job.plan.seed + batch_size)
        runs.append(LoopRecorder(LoopFixture(task, batch_size), harness).run(answer, task))
    yield Loop(runs=tuple(runs))


class LoopRecorder:
    def __init__(self, fixture: LoopFixture, harness: Harness) -> None:
        self.fixture, self.harness = fixture, harness
        self.weights = list(fixture.model.parameters())
        self.events: list[Event] = []
        self.stepped_on: list[Batch] = []
        self.earlier_gradients = _flat(self.weights) * 0
        # A plain function, so that a deep copy of the model reports here too.
        fixture.model.on_forward = lambda model, scores: self._on_forward(model, scores)

    def run(self, loop: Any, task: LoopContract) -> LoopRun:
        fixture, tracer = self.fixture, LineTracer(self.harness.locate)
        given = {
            "model": fixture.model.train(not task.trains),
            "loader": fixture.loader,
            "loss_function": fixture.loss_function,
            "optimizer": RecordingSGD(self.weights, self._on_optimizer),
            "epochs": EPOCHS,
            "device": torch.device("cpu"),
        }

        def call() -> tuple[Value, bool]:
            with tracer:
                result = loop(*(given[name] for name in task.takes))
            trainable = torch.is_grad_enabled() and all(w.requires_grad for w in self.weights)
            return value_of(result), not trainable

        attempt = self.harness.attempt(call)
        result, left_frozen = attempt.value if attempt.crash is None else (None, False)
        due = len(fixture.batches) * (EPOCHS if "epochs" in task.takes else 1)
        batches = self.stepped_on[:due]
        batches += [fixture.measure(fixture.first_weights, n)[0] for n in range(len(batches), due)]
        moved = _flat(self.weights) - _flat(fixture.first_weights)
        trained = task.trains and agree(
            _flat(fixture.trained(due)) - _flat(fixture.first_weights), moved, ROUNDING
        )
        return LoopRun(
            batches=tuple(batches),
            events=tuple(self.events),
            crash=attempt.crash,
            result=result,
            at=None if attempt.crash else tracer.at,
            weights="trained" if trained else "other" if moved.any() else "unchanged",
            left_frozen=left_frozen,
        )

    def _note(self, kind: Any, **facts: Any) -> None:
        if len(self.events) < MAX_EVENTS:
            self.events.append(Event(kind=kind, at=self.harness.tracker.site(), **facts))

    def _on_forward(self, model: nn.Module, scores: Tensor) -> None:
        # Setting `model.training` by hand misses the layers, so the first layer is asked.
        training, at = next(model.children()).training, self.harness.tracker.site()
        self._note("forward", training=training, tracked=scores.requires_grad)
        if scores.requires_grad:
            scores.register_hook(lambda _: self._note("backward", training=training, forward_at=at))

    def _on_optimizer(self, action: str) -> None:
        if len(self.events) < MAX_EVENTS:
            self._note(action, gradient=self._gradient() if action == "step" else None)

    def _gradient(self) -> Gradient:
        """How the gradient that a step is about to use compares with its own batch's."""
        held = _flat([w * 0 if w.grad is None else w.grad for w in self.weights])
        if not _flat(self.weights).isfinite().all():
            return "other"
        batch, gradients = self.fixture.measure(self.weights, len(self.stepped_on))
        self.stepped_on.append(batch)
        fresh, earlier, self.earlier_gradients = _flat(gradients), self.earlier_gradients, held
        if agree(fresh, held, ROUNDING):
            return "fresh"
        if agree(fresh + earlier, held, ROUNDING):
            return "accumulated"
        return "other" if held.any() else "none"


def _flat(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.detach().flatten().float() for tensor in tensors])
