"""One task of one submission, as it is sent to the process that runs it."""

from __future__ import annotations

from pydantic import Field, NonNegativeInt, PositiveInt

from assignment.kinds.function.contract import ExampleContract
from assignment.kinds.function.examples import SeededExample, trials
from assignment.kinds.lab import Lab, Task
from assignment.load.program import Program
from assignment.spec.inputs import Example
from assignment.spec.records import Record


class Plan(Record):
    """What is tried beyond the public contract. Local checks use the defaults."""

    seed: NonNegativeInt = 0
    batch_sizes: tuple[PositiveInt, ...] = Field((), description="Tried besides the public ones")
    arguments: dict[str, tuple[PositiveInt, ...]] = Field({}, description="More values to build at")
    examples: dict[str, tuple[Example, ...]] = Field({}, description="More examples, by task")

    def trials(self, name: str, task: ExampleContract) -> list[SeededExample]:
        return trials(task, self.seed, self.examples.get(name, ()))

    def mismatches(self, lab: Lab) -> list[str]:
        """Where these examples do not fit the lab, each with the rubric's key."""
        tasks = {n: task for n, task in lab.tasks.items() if isinstance(task, ExampleContract)}
        allowed = ", ".join(tasks) or "none"
        return [
            f"hidden.examples: no function or data set is named {name!r}; allowed: {allowed}"
            for name in self.examples
            if name not in tasks
        ] + [
            f"hidden.examples.{name}[{number}]: {misfit}"
            for name, task in tasks.items()
            for number, example in enumerate(self.examples.get(name, ()))
            if (misfit := task.misfit(example))
        ]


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
