"""One task of one submission, with the inputs that it is tried on."""

from __future__ import annotations

from typing import Generic, TypeVar

from pydantic import Field, NonNegativeInt, PositiveInt

from assignment.kinds.common.contract import Contract
from assignment.load.program import Program
from assignment.spec.inputs import Example
from assignment.spec.records import Record

TaskT = TypeVar("TaskT", bound=Contract, covariant=True)


class Plan(Record):
    """What is tried beyond the public contract. Local checks use the defaults."""

    seed: NonNegativeInt = 0
    batch_sizes: tuple[PositiveInt, ...] = Field((), description="Tried besides the public ones")
    arguments: dict[str, tuple[PositiveInt, ...]] = Field({}, description="More values to build at")
    examples: dict[str, tuple[Example, ...]] = Field({}, description="More examples, by task")


class TrainingData(Record):
    """The file in which a child finds its samples. The held-out labels are not there."""

    folder: str
    file: str
    synthetic: bool = False


class JobFor(Record, Generic[TaskT]):
    """A job as one kind sees it, with its own type of task."""

    task: TaskT
    program: Program
    plan: Plan = Plan()
    device: str = "cpu"
    data: TrainingData | None = None  # None in local checks, and for a task that needs none
