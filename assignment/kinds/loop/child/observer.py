"""Run a loop on the bench, and record each thing that it does to the model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from assignment.kinds.evidence import Evidence
from assignment.kinds.function.child.lookout import Lookout
from assignment.kinds.function.child.results import value_of, why_unusable
from assignment.kinds.job import Job
from assignment.kinds.loop.child.bench import Bench, Momentum
from assignment.kinds.loop.contract import EvaluationLoopTask, TrainingLoopTask
from assignment.kinds.loop.evidence import Batch, Event, Gradient, Loop, LoopRun
from assignment.learn.seeding import seed_everything
from assignment.trace.harness import Harness
from assignment.trace.tensors import agree

BATCH_SIZES = (8, 5)
EPOCHS = 2
MAX_EVENTS = 400
ROUNDING = 1e-3


def observe_loop(
    answer: Any, task: TrainingLoopTask | EvaluationLoopTask, job: Job, student: Harness
) -> Iterator[Evidence]:
    if unusable := why_unusable(answer, task.takes):
        yield Evidence(loop=Loop(unusable=unusable))
        return
    runs = []
    for batch_size in dict.fromkeys(BATCH_SIZES + job.plan.batch_sizes):
        seed_everything(job.plan.seed + batch_size)
        runs.append(_Recorder(Bench(task, batch_size), student).run(answer, task))
    yield Evidence(loop=Loop(runs=tuple(runs)))


class _Recorder:
    def __init__(self, bench: Bench, student: Harness) -> None:
        self.bench, self.student = bench, student
        self.weights = list(bench.model.parameters())
        self.events: list[Event] = []
        self.stepped_on: list[Batch] = []
        self.earlier_gradients = _flat(self.weights) * 0
        # A plain function, so that a deep copy of the model reports here too.
        bench.model.on_forward = lambda model, scores: self._on_forward(model, scores)

    def run(self, loop: Any, task: TrainingLoopTask | EvaluationLoopTask) -> LoopRun:
        bench, lookout = self.bench, Lookout(self.student)
        trains = isinstance(task, TrainingLoopTask)
        given = {
            "model": bench.model.train(not trains),
            "loader": bench.loader,
            "loss_function": bench.loss_function,
            "optimizer": Momentum(self.weights, self._on_optimizer),
            "epochs": EPOCHS,
            "device": torch.device("cpu"),
        }

        def call() -> tuple[Any, bool]:
            with lookout.watching():
                result = loop(*(given[name] for name in task.takes))
            thawed = torch.is_grad_enabled() and all(w.requires_grad for w in self.weights)
            return value_of(result), not thawed

        outcome, crash = self.student.attempt(call)
        result, left_frozen = outcome or (None, False)
        due = len(bench.batches) * (EPOCHS if "epochs" in task.takes else 1)
        batches = self.stepped_on[:due]
        batches += [bench.measure(bench.first_weights, n)[0] for n in range(len(batches), due)]
        moved = _flat(self.weights) - _flat(bench.first_weights)
        trained = trains and agree(
            _flat(bench.trained(due)) - _flat(bench.first_weights), moved, ROUNDING
        )
        return LoopRun(
            batches=tuple(batches),
            events=tuple(self.events),
            crash=crash,
            result=result,
            at=lookout.returned_at,
            weights="trained" if trained else "other" if moved.any() else "unchanged",
            left_frozen=left_frozen,
        )

    def _note(self, kind: Any, **facts: Any) -> None:
        if len(self.events) < MAX_EVENTS:
            self.events.append(Event(kind=kind, at=self.student.watcher.site(), **facts))

    def _on_forward(self, model: nn.Module, scores: Tensor) -> None:
        # Setting `model.training` by hand misses the layers, so the first layer is asked.
        training, at = next(model.children()).training, self.student.watcher.site()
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
        batch, gradients = self.bench.measure(self.weights, len(self.stepped_on))
        self.stepped_on.append(batch)
        fresh, earlier, self.earlier_gradients = _flat(gradients), self.earlier_gradients, held
        if agree(fresh, held, ROUNDING):
            return "fresh"
        if agree(fresh + earlier, held, ROUNDING):
            return "accumulated"
        return "other" if held.any() else "none"


def _flat(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.detach().flatten().float() for tensor in tensors])
