"""Observe the model as any other, then train it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import nn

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
from assignment.learn.loop import predict, recipe_updates
from assignment.learn.objectives import OBJECTIVES
from assignment.learn.seeding import seed_everything
from assignment.trace.harness import Harness, replaced
from assignment.trace.tensors import input_dtype

DRY_RUN_STEPS = 2
DRY_RUN_SAMPLES = 8
FRESH_BUILDS = 4
FRESH_SAMPLES = 300
STEPS_A_POINT = 25  # of the loss curve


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
    task, objective = job.task, OBJECTIVES[job.task.objective]
    size = sum(parameter.size for parameter in structure.parameters)
    size += task.budgeted(structure.fixed.count)
    if size > task.max_parameters:
        return Training(parameters=size)
    # A model that names a device has lost `device` already; it trains where that does no harm.
    device = "cpu" if harness.tracker.named_device else job.device
    arguments = Arguments.for_call(answer, task.variants()[0]) or Arguments()
    if job.data:
        train, held_out = read_samples(Path(job.data.folder, job.data.file))
    else:
        train = held_out = drawn_samples(task.samples, DRY_RUN_SAMPLES, seed=0)
    facts: dict[str, Any] = {"curve": [], "untrained": []}

    def build(seed: int) -> nn.Module:
        harness.heartbeat()
        seed_everything(seed, device)
        return construct(answer, arguments).to(device)

    def classify(model: nn.Module, samples: Samples) -> list[int]:
        samples = samples.to(device, input_dtype(model.parameters()))
        outputs = predict(model, samples, harness.heartbeat)
        return torch.where(outputs.isnan().any(1), -1, objective.prediction(outputs)).tolist()

    def trains_to_the_end(model: nn.Module, samples: Samples) -> bool:
        """The loss is read only once for each point of the curve, since that holds up a GPU."""
        steps, losses = task.steps if job.data else DRY_RUN_STEPS, []
        for update in recipe_updates(
            model, samples, objective, task.training, job.plan.seed, steps
        ):
            harness.heartbeat()
            losses.append(update.loss)
            if len(losses) == STEPS_A_POINT:
                mean, losses = torch.stack(losses).mean().item(), []
                if not math.isfinite(mean):
                    facts["diverged_at"] = update.number
                    return False
                facts["curve"].append(mean)
        return True

    def run() -> None:
        few = held_out.take(torch.arange(min(FRESH_SAMPLES, len(held_out))))
        for number in range(FRESH_BUILDS if job.data else 0):
            facts["untrained"].append(classify(build(job.plan.seed + 1 + number), few))
        model = build(job.plan.seed)
        samples = train.to(device, input_dtype(model.parameters()))
        with (
            replaced(torch.backends.cudnn, "deterministic", True),
            channels_last_if_safe(model, samples.inputs(slice(DRY_RUN_SAMPLES))) as fast,
        ):
            if trains_to_the_end(fast, samples):
                facts["predictions"] = classify(fast, held_out)

    crash = harness.attempt_quickly(run).crash
    return Training(parameters=size, crash=crash, **facts)
