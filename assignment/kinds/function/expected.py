"""`expected.json`: the solution's results on the public examples, which stand in for its code."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from assignment.errors import UserError
from assignment.kinds.common.job import JobFor
from assignment.kinds.function.contract import ExampleContract
from assignment.kinds.function.evidence import Call, Calls
from assignment.spec.records import Record

FILE_NAME = "expected.json"


class Expected(Record):
    inputs: str  # a digest of the examples that gave these results
    calls: Calls


class ExpectedFile(Record):
    format: Literal[1] = 1
    tasks: dict[str, Expected]


def inputs_digest(task: ExampleContract) -> str:
    only = {"draws": True, "examples": {"__all__": {"inputs"}}}
    text = task.model_dump_json(include=only, exclude_defaults=True)  # type: ignore[arg-type]
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def expected_text(references: Iterable[tuple[JobFor[Any], Record]]) -> str:
    """The file for these jobs of the solution. It has their results, and none of their lines."""
    tasks = {}
    for job, reference in references:
        calls = Calls.model_validate(reference).calls
        results = Calls(calls=tuple(Call(outcomes=c.outcomes, length=c.length) for c in calls))
        tasks[job.program.name] = Expected(inputs=inputs_digest(job.task), calls=results)
    return ExpectedFile(format=1, tasks=tasks).model_dump_json(exclude_none=True) + "\n"


def read_expected(folder: Path, name: str, task: ExampleContract) -> Calls:
    path = folder / FILE_NAME
    remedy = "course staff can write it with `autograder stubs LAB`"
    try:
        expected = ExpectedFile.model_validate_json(path.read_bytes()).tasks.get(name)
    except (OSError, ValidationError) as error:
        raise UserError(f"{path} is missing or damaged; {remedy}") from error
    if expected is None or expected.inputs != inputs_digest(task):
        raise UserError(f"{path} does not match the examples of {name} in lab.yaml; {remedy}")
    return expected.calls
