"""The runs of staff's own checks, and what was seen in each."""

from __future__ import annotations

from typing import Any, NamedTuple

from assignment.kinds.common.contract import StaffCheck
from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.contract import ExampleContract
from assignment.kinds.comparison.evidence import Call
from assignment.kinds.comparison.examples import SeededExample, seeded_examples
from assignment.kinds.custom.contract import CustomTask
from assignment.kinds.custom.reading import FIXTURES
from assignment.kinds.devices.evidence import DeviceFault
from assignment.spec.inputs import Example
from assignment.spec.records import Record


class StaffRun(NamedTuple):
    """One call of a check. One that takes an example's inputs is called for each example."""

    check: StaffCheck
    seeded: SeededExample

    @property
    def key(self) -> str:
        return f"{self.check.name} {self.seeded.number}" + " hidden" * (not self.seeded.public)


def staff_runs(job: JobFor[Any]) -> list[StaffRun]:
    """A hidden check runs only on hidden inputs."""
    seeds = [0, job.plan.seed + 1] if job.plan.is_hidden else [0]
    runs = []
    for check in job.task.staff.checks:
        examples = [SeededExample(Example(), 1, seed) for seed in seeds]
        if set(check.takes) - {*FIXTURES, *check.needs, *check.partners}:
            examples = seeded_examples(job)
        runs += [StaffRun(check, each) for each in examples if not (check.hidden and each.public)]
    return runs


def comparison_rules(job: JobFor[Any]) -> ExampleContract:
    """The `forbid` and `tolerance` that the checks go by. A model has neither."""
    if isinstance(job.task, ExampleContract):
        return job.task
    return CustomTask(kind="custom", title=job.task.title)


def draws_of(job: JobFor[Any]) -> int | None:
    return getattr(job.task, "draws", None)


class StaffCall(Record):
    key: str
    call: Call
    failure: str | None = None  # what went wrong in staff's own lines, such as an `assert`
    device: DeviceFault | None = None


class StaffCalls(Section):
    """It is sent again after each run, so that a hang costs only the checks that are left."""

    extended_by_hidden_run = "calls"
    may_be_hidden_only = True

    calls: tuple[StaffCall, ...] = ()
