"""Run a loop on the kit's own model and data, and record each thing that it does to them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.child.results import value_of, why_unusable
from assignment.kinds.comparison.evidence import Value
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.evidence import ROUNDING, Event, Gradient, Loop, ReportedRun, Snapshots
from assignment.kinds.loop.fixture import Classifier, LoopFixture, fixtures_for, flat
from assignment.kinds.loop.portability import device_fault
from assignment.spec.recording import Recording
from assignment.trace.harness import Harness, replaced
from assignment.trace.line_tracer import ReturnTracer
from assignment.trace.recording.packing import pack
from assignment.trace.tensors import agree
from assignment.trace.torch_private import untracked

MAX_EVENTS = 400


def observe_loop(
    answer: Any, job: JobFor[LoopContract], harness: Harness
) -> Iterator[Loop | Recording]:
    if unusable := why_unusable(answer, job.task.takes):
        yield Loop(unusable=unusable)
        return
    # This comes first, or the tensors that other runs left in a global list would be on the CPU.
    fault = device_fault(answer, job, harness) if "device" in job.task.takes else None
    runs, steps, weights = [], [], []
    dtype = torch.get_default_dtype()
    for fixture in fixtures_for(job):
        if dtype is torch.float64:
            fixture.use_dtype(dtype)
        recorder = LoopRecorder(fixture, harness)
        runs.append(recorder.run(answer))
        steps.append(len(stepped_from := recorder.stepped_from[: fixture.due]))
        weights += [*stepped_from, flat(recorder.weights)]
    yield Loop(runs=tuple(runs), device_fault=fault)
    yield Recording(pack(Snapshots(steps=tuple(steps)), weights))


class LoopRecorder:
    def __init__(self, fixture: LoopFixture, harness: Harness) -> None:
        self.fixture, self.harness = fixture, harness
        self.weights = list(fixture.model.parameters())
        self.events: list[Event] = []
        self.stepped_from: list[Tensor] = []  # the weights before each step
        self.earlier_gradients = flat(self.weights) * 0

    def run(self, loop: Any) -> ReportedRun:
        arguments = self.fixture.arguments(torch.device("cpu"), self._on_optimizer)
        tracer = ReturnTracer(self.harness.locate)

        def call() -> tuple[Value, bool]:
            with (
                replaced(Classifier, "on_forward", lambda *given: self._on_forward(*given)),
                tracer,
            ):
                result = loop(*arguments)
            trainable = torch.is_grad_enabled() and all(w.requires_grad for w in self.weights)
            return value_of(result), not trainable

        attempt = self.harness.attempt(call)
        result, left_frozen = attempt.value if attempt.crash is None else (None, False)
        return ReportedRun(
            events=tuple(self.events),
            crash=attempt.crash,
            result=result,
            at=None if attempt.crash else tracer.at,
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
            with untracked():
                self._note(action, gradient=self._gradient() if action == "step" else None)

    def _gradient(self) -> Gradient:
        """How the gradient that a step is about to use compares with its own batch's."""
        held = flat([w * 0 if w.grad is None else w.grad for w in self.weights])
        if not flat(self.weights).isfinite().all():
            return "other"
        gradients = self.fixture.measure(self.weights, len(self.stepped_from))[1]
        self.stepped_from.append(flat(self.weights))
        fresh, earlier, self.earlier_gradients = flat(gradients), self.earlier_gradients, held
        if agree(fresh, held, ROUNDING):
            return "fresh"
        if agree(fresh + earlier, held, ROUNDING):
            return "accumulated"
        return "other" if held.any() else "none"
