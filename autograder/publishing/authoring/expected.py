"""Write `expected.json` from the solution, and find what is wrong with a lab's examples."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.errors import UserError
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.contract import ExampleContract, is_forbidden
from assignment.kinds.function.evidence import Call, Calls
from assignment.kinds.function.examples import trials
from assignment.kinds.function.expected import (
    FILE_NAME,
    Expected,
    ExpectedFile,
    inputs_digest,
    public_reference,
)
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.load.answers import find_answers
from assignment.run.runner import Runner
from autograder.grade.references import require_usable
from autograder.spec.staff_lab import StaffLab


def expected_json(staff_lab: StaffLab) -> str | None:
    """The solution's results on the public examples; None if no task has examples."""
    tasks = {}
    for name, task, _, evidence in _run_solution(staff_lab):
        calls = require_usable(name, trials(task), evidence).calls
        results = Calls(calls=tuple(Call(outcomes=c.outcomes, length=c.length) for c in calls))
        tasks[name] = Expected(inputs=inputs_digest(task), calls=results)
    if not tasks:
        return None
    return ExpectedFile(format=1, tasks=tasks).model_dump_json(exclude_none=True) + "\n"


def lab_problems(staff_lab: StaffLab) -> list[str]:
    """What would make local checks disagree with the grader, or a rule have no effect."""
    problems: list[str] = []
    for name, task, job, evidence in _run_solution(staff_lab):
        problems += _unknown_functions(name, task)
        try:
            fresh = Evidence(calls=require_usable(name, trials(task), evidence))
            stored = public_reference(staff_lab.folder, name, task)
        except UserError as error:
            problems.append(str(error))
            continue
        # Judged and not compared, since another torch may round or draw differently.
        if judge(job, evidence, fresh).passed and not judge(job, evidence, stored).passed:
            problems.append(
                f"{staff_lab.folder / FILE_NAME} does not match the solution of {name}; "
                "write it again with `autograder stubs LAB`"
            )
    return list(dict.fromkeys(problems))


def _run_solution(staff_lab: StaffLab) -> list[tuple[str, ExampleContract, Job, Evidence]]:
    tasks = {n: t for n, t in staff_lab.lab.tasks.items() if isinstance(t, ExampleContract)}
    if not tasks:
        return []
    programs = find_answers(staff_lab.solution, list(tasks)).programs
    jobs = [Job(task=task, program=programs[name]) for name, task in tasks.items()]
    with Runner() as runner:
        evidence = runner.run(jobs, staff_lab.rubric.limits)
    return list(zip(tasks, tasks.values(), jobs, evidence, strict=True))


def _unknown_functions(name: str, task: ExampleContract) -> Iterator[str]:
    """A misspelt entry of `forbid` would forbid nothing. Other libraries' are taken on trust."""
    if not task.forbid:
        return
    import torch

    spaces = (torch, torch.Tensor, torch.nn.functional, torch.special, torch.linalg, torch.fft)
    known = {function for space in spaces for function in dir(space)}
    for entry in task.forbid:
        is_torchs = "." not in entry or entry.partition(".")[0] in ("torch", "nn", "F")
        if is_torchs and not any(is_forbidden(function, (entry,)) for function in known):
            yield (
                f"lab.yaml: tasks.{name}.forbid: torch has no function `{entry}`; name a layer by "
                "its function, and another library's function in full, as in numpy.histogram"
            )
