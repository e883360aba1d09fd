"""One task of one submission, as it is sent to the process that runs it."""

from __future__ import annotations

from pydantic import Field, NonNegativeInt, PositiveInt

from assignment.contracts.inputs import Example
from assignment.contracts.lab import Task
from assignment.loading.program import Program
from assignment.records import Record


class Plan(Record):
    """What is tried beyond the public contract. Local checks use the defaults."""

    seed: NonNegativeInt = 0
    batch_sizes: tuple[PositiveInt, ...] = Field((), description="Tried besides the public ones")
    arguments: dict[str, tuple[PositiveInt, ...]] = Field({}, description="More values to build at")
    examples: dict[str, tuple[Example, ...]] = Field({}, description="More examples, by task")


class TrainingData(Record):
    """Where an accuracy task finds its samples. The held-out labels are not there."""

    folder: str
    file: str
    synthetic: bool = False


class Job(Record):
    task: Task
    program: Program
    plan: Plan = Plan()
    device: str = "cpu"
    data: TrainingData | None = None  # without it, an accuracy task only rehearses
