"""Observe a small, right model of common layers, to warm a process up or to test it."""

from __future__ import annotations

from collections.abc import Iterator

from torch import nn

from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.model.child.observer import observe_model
from assignment.kinds.model.contract import ModelTask
from assignment.kinds.model.evidence import Overfit
from assignment.load.program import Program
from assignment.trace.harness import Harness

SIDE, CLASSES = 8, 2


class SelfTestModel(nn.Sequential):
    def __init__(self) -> None:
        activations = (nn.ReLU(), nn.Tanh(), nn.GELU(), nn.LeakyReLU())
        super().__init__(
            nn.Conv2d(1, 4, 3, padding=1),
            nn.BatchNorm2d(4),
            nn.MaxPool2d(2),
            nn.Conv2d(4, 4, 5, padding=2),
            nn.Flatten(),
            *activations,
            nn.Dropout(0.1),
            nn.Linear(SIDE * SIDE, CLASSES),
        )

    @staticmethod
    def parameter_count() -> int:
        return 0  # it is called, and never judged


def self_test(harness: Harness) -> Iterator[Section]:
    task = ModelTask(kind="model", title="", input_shape=(1, SIDE, SIDE), outputs=CLASSES)
    job: JobFor[ModelTask] = JobFor(task=task, program=Program(name=SelfTestModel.__name__))
    sections = list(observe_model(SelfTestModel, job, harness))
    if not any(isinstance(section, Overfit) and not section.crash for section in sections):
        raise RuntimeError("a model that is known to be right could not be trained")
    yield from sections
