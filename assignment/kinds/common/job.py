"""One task of one submission, with the inputs that it is tried on."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

from pydantic import Field, NonNegativeInt, PositiveInt

from assignment.kinds.common.contract import Contract
from assignment.load.program import Program
from assignment.spec.inputs import Example
from assignment.spec.records import Record

TaskT = TypeVar("TaskT", bound=Contract, covariant=True)
JobT = TypeVar("JobT", bound="JobFor[Any]")


class Plan(Record):
    """What is tried beyond the public contract. Local checks use the defaults."""

    seed: NonNegativeInt = 0
    batch_sizes: tuple[PositiveInt, ...] = Field((), description="Tried besides the public ones")
    arguments: dict[str, tuple[PositiveInt, ...]] = Field({}, description="More values to build at")
    examples: dict[str, tuple[Example, ...]] = Field({}, description="More examples, by task")

    @property
    def is_hidden(self) -> bool:
        """A child that is given such a plan tries only what the plan adds."""
        return bool(self.seed or self.batch_sizes or self.arguments or self.examples)


class TrainingData(Record):
    """The file in which the verifier finds its samples. The held-out labels are not there."""

    folder: str
    file: str
    synthetic: bool = False
    seed: NonNegativeInt = 0  # of the first weights, and of the order of the batches


class JobFor(Record, Generic[TaskT]):
    """A job as one kind sees it, with its own type of task."""

    task: TaskT
    program: Program
    plan: Plan = Plan()
    device: str = "cpu"
    is_solution: bool = False
    weight_names: tuple[str, ...] | None = None  # the solution's, which the stub states too
    data: TrainingData | None = None  # None in local checks, and for a task that needs none

    def public(self: JobT) -> JobT:
        staff = self.task.staff
        task = self.task.replace(staff=staff.public()) if staff.checks else self.task
        # Unlike `replace`, this does not validate the task again, which every run would pay for.
        return self.model_copy(update={"task": task, "plan": Plan()})

    def for_child(self: JobT) -> JobT:
        return self.model_copy(update={"data": None})

    def for_verifier(self: JobT) -> JobT:
        return self.model_copy(update={"program": Program(name="")})
