"""`expected.json`: the solution's results on the public examples, which stand in for its code."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from assignment.errors import UserError
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.contract import ExampleContract
from assignment.kinds.function.evidence import Calls
from assignment.kinds.lab import Task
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


def public_reference(folder: Path, name: str, task: Task | ExampleContract) -> Evidence | None:
    """What local checks compare a task's answer with, if its kind needs anything."""
    if not isinstance(task, ExampleContract):
        return None
    path = folder / FILE_NAME
    remedy = "course staff can write it with `autograder stubs LAB`"
    try:
        expected = ExpectedFile.model_validate_json(path.read_bytes()).tasks.get(name)
    except (OSError, ValidationError) as error:
        raise UserError(f"{path} is missing or damaged; {remedy}") from error
    if expected is None or expected.inputs != inputs_digest(task):
        raise UserError(f"{path} does not match the examples of {name} in lab.yaml; {remedy}")
    return Evidence(calls=expected.calls)
