"""`expected.json`: the solution's results on the public examples, which stand in for its code."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from assignment.errors import UserError
from assignment.kinds.common.contract import Contract
from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.evidence import Call, Calls
from assignment.kinds.solution import SolutionResults
from assignment.spec.records import Record

FILE_NAME = "expected.json"


class Expected(Record):
    """The solution's results on one task. Where it ran is left out, since that is private."""

    inputs: str  # a digest of all that decided these results
    calls: Calls = Calls()
    staff: dict[str, Call] = {}  # of staff's own checks


class ExpectedFile(Record):
    format: Literal[1, 2]
    tasks: dict[str, Expected]


def inputs_digest(task: Contract) -> str:
    only = {"draws": True, "examples": {"__all__": {"inputs", "arguments", "modes", "weights"}}}
    text = task.model_dump_json(include=only, exclude_defaults=True)  # type: ignore[arg-type]
    text += "in float64" * getattr(task, "float64", False)
    text += "with gradients" * (getattr(task, "gradients", False) is not False)
    text += "".join(task.staff.public().sources.values())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def expected_text(references: Iterable[tuple[JobFor[Any], SolutionResults]]) -> str:
    """The file for these jobs of the solution. It has their results, and none of their lines."""
    tasks = {}
    for job, reference in references:
        calls = reference.own if isinstance(reference.own, Calls) else Calls()
        tasks[job.program.name] = Expected(
            inputs=inputs_digest(job.task),
            calls=calls.replace(calls=tuple(map(_results_only, calls.calls))),
            staff={key: _results_only(call) for key, call in reference.staff.items()},
        )
    return ExpectedFile(format=2, tasks=tasks).model_dump_json(exclude_defaults=True) + "\n"


def _results_only(call: Call) -> Call:
    is_counted = call.has_few_outcomes
    observations = call.of("gradients", "changes") if is_counted else call.observations
    return Call(
        outcomes=call.outcomes if is_counted else call.outcomes[:1],
        has_more_outcomes=len(call.outcomes) > 1 and not is_counted,
        observations=tuple(each.replace(at=None) for each in observations),
        length=call.length,
        cuts_gradient=call.cuts_gradient,
        updated=call.updated,
        leaves_gradients_off=call.leaves_gradients_off,
        buffers_with_history=dict.fromkeys(call.buffers_with_history),
    )


def read_expected(folder: Path, name: str, task: Contract) -> SolutionResults | None:
    """The reference for local checks, from the lab's public files in `folder`."""
    if not task.needs_solution:
        return None
    path = folder / FILE_NAME
    remedy = "course staff can write it with `autograder stubs LAB`"
    try:
        expected = _parsed(path.read_bytes()).tasks.get(name)
    except (OSError, ValidationError) as error:
        raise UserError(f"{path} is missing or damaged; {remedy}") from error
    if expected is None or expected.inputs != inputs_digest(task):
        source = "lab.yaml and checks.py" if task.staff.checks else "lab.yaml"
        raise UserError(f"{path} does not match the examples of {name} in {source}; {remedy}")
    return SolutionResults(own=expected.calls, staff=expected.staff)


@functools.lru_cache(1)  # each task asks for the same file
def _parsed(content: bytes) -> ExpectedFile:
    return ExpectedFile.model_validate_json(content)
