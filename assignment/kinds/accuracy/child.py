"""Observe the model as any other, then train it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.data_file import read_samples
from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.model.child.constructor import Arguments, construct
from assignment.kinds.model.child.observer import observe_model
from assignment.kinds.model.evidence import Structure
from assignment.learn.data.samples import Samples
from assignment.learn.data.synthetic import drawn_samples
from assignment.learn.layout import channels_last_if_safe
from assignment.learn.loop import Update, fit, predict
from assignment.learn.seeding import seed_everything
from assignment.trace.harness import Harness, replaced
from assignment.trace.tensors import input_dtype

DRY_RUN_STEPS = 2
DRY_RUN_SAMPLES = 8
FRESH_BUILDS = 4
FRESH_SAMPLES = 300
STEPS_A_POINT = 25  # of the loss curve


class LossNotFinite(Exception):
    """Ends a run whose loss is no longer a number."""


def observe_accuracy(answer: Any, job: JobFor[AccuracyTask], harness: Harness) -> Iterator[Section]:
    structure = None
    for section in observe_model(answer, job, harness):
        structure = section if isinstance(section, Structure) else structure
        yield section
    if structure and len(structure.traces) == 2:  # it runs in both modes
        yield _train(answer, structure, job, harness)


def _train(
    answer: Any, structure: Structure, job: JobFor[AccuracyTask], harness: Harness
) -> Training:
    """Without data, as in local checks, this is a dry run of a few steps."""
    task = job.task
    size = sum(parameter.size for parameter in structure.parameters)
    if size > task.max_parameters:
        return Training(parameters=size)
    # A model that names a device has lost `device` already; it trains where that does no harm.
    device = "cpu" if harness.tracker.named_device else job.device
    arguments = Arguments.for_call(answer, task.variants()[0]) or Arguments()
    train, held_out = _samples(job)
    facts: dict[str, Any] = {"curve": [], "untrained": []}

    def build(seed: int) -> nn.Module:
        harness.heartbeat()
        seed_everything(seed)
        if device != "cpu":
            torch.manual_seed(seed)
        return construct(answer, arguments).to(device)

    def classify(model: nn.Module, samples: Samples) -> list[int]:
        scores = predict(model, _suited(samples, model, device), harness.heartbeat)
        return torch.where(scores.isnan().any(1), -1, scores.argmax(1)).tolist()

    def run() -> None:
        few = held_out.take(torch.arange(min(FRESH_SAMPLES, len(held_out))))
        for number in range(FRESH_BUILDS if job.data else 0):
            facts["untrained"].append(classify(build(job.plan.seed + 1 + number), few))
        model = build(job.plan.seed)
        samples, steps = _suited(train, model, device), task.steps if job.data else DRY_RUN_STEPS
        on_step = _loss_recorder(facts, harness.heartbeat)
        with (
            suppress(LossNotFinite),
            replaced(torch.backends.cudnn, "deterministic", True),
            channels_last_if_safe(model, samples.inputs(slice(DRY_RUN_SAMPLES))) as fast,
        ):
            fit(fast, samples, task.training, seed=job.plan.seed, steps=steps, on_step=on_step)
            facts["predictions"] = classify(fast, held_out)

    crash = harness.attempt_quickly(run).crash
    return Training(parameters=size, crash=crash, **facts)


def _suited(samples: Samples, model: nn.Module, device: str) -> Samples:
    return samples.to(device, input_dtype(model.parameters()))


def _samples(job: JobFor[AccuracyTask]) -> tuple[Samples, Samples]:
    if job.data:
        return read_samples(Path(job.data.folder, job.data.file))
    drawn = Samples(*drawn_samples(job.task.input_shape, job.task.outputs, DRY_RUN_SAMPLES, 0))
    return drawn, drawn


def _loss_recorder(
    facts: dict[str, Any], heartbeat: Callable[[], None]
) -> Callable[[Update], None]:
    losses: list[Tensor] = []

    def on_step(step: Update) -> None:
        heartbeat()
        losses.append(step.loss)
        if len(losses) == STEPS_A_POINT:
            mean = torch.stack(losses).mean().item()
            losses.clear()
            if not math.isfinite(mean):
                facts["diverged_at"] = step.number
                raise LossNotFinite
            facts["curve"].append(mean)

    return on_step
