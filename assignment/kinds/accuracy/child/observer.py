"""Observe the model as any other, then train it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from assignment.kinds.accuracy.child.data_file import read_samples
from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.model.child.observer import observe_model
from assignment.kinds.model.child.subject import Arguments
from assignment.kinds.model.evidence import Structure
from assignment.learn.data.samples import Samples
from assignment.learn.data.synthetic import drawn_samples
from assignment.learn.layout import channels_last_if_safe
from assignment.learn.loop import Update, fit, predict
from assignment.learn.seeding import seed_everything
from assignment.trace.harness import Harness, replaced
from assignment.trace.tensors import input_dtype

REHEARSAL_STEPS = 2
REHEARSAL_SAMPLES = 8
FRESH_BUILDS = 4
FRESH_SAMPLES = 300
STEPS_A_POINT = 25  # of the loss curve


class Diverged(Exception):
    """Ends a run whose loss is no longer a number."""


def observe_accuracy(
    answer: Any, task: AccuracyTask, job: Job, student: Harness
) -> Iterator[Evidence]:
    seen = Evidence()
    for section in observe_model(answer, job, student):
        seen = seen.merged(section)
        yield section
    if seen.structure and len(seen.structure.traces) == 2:  # it runs in both modes
        yield Evidence(training=_train(answer, seen.structure, task, job, student))


def _train(
    answer: Any, structure: Structure, task: AccuracyTask, job: Job, student: Harness
) -> Training:
    size = sum(parameter.size for parameter in structure.parameters)
    if size > task.max_parameters:
        return Training(parameters=size)
    # A model that names a device has lost `device` already; it trains where that does no harm.
    watcher = student.watcher if student.watcher.named_device else None
    device = "cpu" if watcher else job.device
    arguments = Arguments.for_call(answer, task.variants()[0]) or Arguments()
    train, held_out = _samples(task, job)
    facts: dict[str, Any] = {"curve": [], "untrained": []}

    def build(seed: int) -> nn.Module:
        student.beat()
        seed_everything(seed)
        if device != "cpu":
            torch.manual_seed(seed)
        return answer(*arguments.positional, **arguments.named).to(device)

    def classify(model: nn.Module, samples: Samples) -> list[int]:
        scores = predict(model, _suited(samples, model, device), student.beat)
        return torch.where(scores.isnan().any(1), -1, scores.argmax(1)).tolist()

    def run() -> None:
        few = held_out.take(torch.arange(min(FRESH_SAMPLES, len(held_out))))
        for number in range(FRESH_BUILDS if job.data else 0):
            facts["untrained"].append(classify(build(job.plan.seed + 1 + number), few))
        model = build(job.plan.seed)
        samples, steps = _suited(train, model, device), task.steps if job.data else REHEARSAL_STEPS
        on_step = _follower(facts, student.beat)
        with (
            suppress(Diverged),
            replaced(torch.backends.cudnn, "deterministic", True),
            channels_last_if_safe(model, samples.inputs(slice(REHEARSAL_SAMPLES))) as fast,
        ):
            fit(fast, samples, task.training, seed=job.plan.seed, steps=steps, on_step=on_step)
            facts["predictions"] = classify(fast, held_out)

    crash = student.attempt_under(watcher, run).crash
    return Training(parameters=size, crash=crash, **facts)


def _suited(samples: Samples, model: nn.Module, device: str) -> Samples:
    return samples.to(device, input_dtype(model.parameters()))


def _samples(task: AccuracyTask, job: Job) -> tuple[Samples, Samples]:
    if job.data:
        return read_samples(Path(job.data.folder, job.data.file))
    drawn = Samples(*drawn_samples(task.input_shape, task.outputs, REHEARSAL_SAMPLES, 0))
    return drawn, drawn


def _follower(facts: dict[str, Any], beat: Callable[[], None]) -> Callable[[Update], None]:
    losses: list[Tensor] = []

    def on_step(step: Update) -> None:
        beat()
        losses.append(step.loss)
        if len(losses) == STEPS_A_POINT:
            mean = torch.stack(losses).mean().item()
            losses.clear()
            if not math.isfinite(mean):
                facts["diverged_at"] = step.number
                raise Diverged
            facts["curve"].append(mean)

    return on_step
