"""Observe the model as any other, then train it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from assignment.contracts.accuracy import AccuracyTask
from assignment.data.samples import Samples
from assignment.data.synthetic import drawn_samples
from assignment.evidence.accuracy import Training
from assignment.evidence.model import Structure
from assignment.evidence.record import Evidence
from assignment.job import Job
from assignment.observing.accuracy.data_file import read_samples
from assignment.observing.model.observer import observe_model
from assignment.observing.student import Student, seed_everything
from assignment.training.layout import channels_last_if_safe
from assignment.training.loop import Step, fit, predict

REHEARSAL_STEPS = 2
REHEARSAL_SAMPLES = 8
FRESH_BUILDS = 4
FRESH_SAMPLES = 300
STEPS_A_POINT = 25  # of the loss curve


class Diverged(Exception):
    """Ends a run whose loss is no longer a number."""


def observe_accuracy(
    answer: Any, task: AccuracyTask, job: Job, student: Student
) -> Iterator[Evidence]:
    seen = Evidence()
    for section in observe_model(answer, job, student):
        seen = seen.merged(section)
        yield section
    if seen.structure and len(seen.structure.traces) == 2:  # it runs in both modes
        yield Evidence(training=_train(answer, seen.structure, task, job, student))


def _train(
    answer: Any, structure: Structure, task: AccuracyTask, job: Job, student: Student
) -> Training:
    size = sum(parameter.size for parameter in structure.parameters)
    if size > task.max_parameters:
        return Training(parameters=size)
    # A model that names a device has lost `device` already; it trains where that does no harm.
    watcher = student.watcher if student.watcher.named_device else None
    device = "cpu" if watcher else job.device
    train, held_out = (split.to(device) for split in _samples(task, job))
    first = structure.builds[0]
    facts: dict[str, Any] = {"curve": []}

    def build(seed: int) -> nn.Module:
        student.beat()
        seed_everything(seed)
        torch.cuda.manual_seed_all(seed)
        return answer(**first.arguments if first.accepted else {}).to(device)

    def run() -> None:
        if job.data:
            few = held_out.take(torch.arange(min(FRESH_SAMPLES, len(held_out))))
            seeds = (job.plan.seed + 1 + number for number in range(FRESH_BUILDS))
            facts["untrained"] = [_classes(predict(build(s), few, student.beat)) for s in seeds]
        model = build(job.plan.seed)
        steps = task.steps if job.data else REHEARSAL_STEPS
        on_step = _follower(facts, student.beat)
        try:
            with channels_last_if_safe(model, train.inputs(slice(REHEARSAL_SAMPLES))) as fast:
                fit(fast, train, task.training, seed=job.plan.seed, steps=steps, on_step=on_step)
                facts["predictions"] = _classes(predict(fast, held_out, student.beat))
        except Diverged:
            return

    crash = student.attempt_under(watcher, run).crash
    return Training(parameters=size, crash=crash, **facts)


def _samples(task: AccuracyTask, job: Job) -> tuple[Samples, Samples]:
    if job.data:
        return read_samples(Path(job.data.folder, job.data.file))
    drawn = Samples(*drawn_samples(task.input_shape, task.outputs, REHEARSAL_SAMPLES, 0))
    return drawn, drawn


def _follower(facts: dict[str, Any], beat: Callable[[], None]) -> Callable[[Step], None]:
    losses: list[Tensor] = []

    def on_step(step: Step) -> None:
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


def _classes(scores: Tensor) -> list[int]:
    return torch.where(scores.isnan().any(1), -1, scores.argmax(1)).tolist()
