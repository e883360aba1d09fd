"""The files that follow from a lab's solution: write them, and find where they have drifted."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.comparison.evidence import NOTHING, Calls
from assignment.kinds.comparison.forbidding import misspelt_entries
from assignment.kinds.expected import FILE_NAME, expected_text, read_expected
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.lab_samples import with_lab_samples
from assignment.kinds.solution import solution_results
from assignment.load.answers import find_answers
from assignment.run.runner import Runner
from autograder.publishing.stubs import stubs_of
from autograder.spec.staff_lab import StaffLab


def write_generated(staff_lab: StaffLab) -> list[Path]:
    """Write the files that follow from the solution, and return their paths."""
    texts = {"models.py": stubs_of(staff_lab.solution), FILE_NAME: expected_json(staff_lab)}
    files = {staff_lab.folder / name: text for name, text in texts.items() if text is not None}
    for path, text in files.items():
        write_atomically(path, text)
    return list(files)


def expected_json(staff_lab: StaffLab) -> str | None:
    """The solution's results on the public examples; None if no task is compared with them."""
    references = [
        (job, solution_results(job, evidence)) for job, evidence in _run_solution(staff_lab)
    ]
    return expected_text(references) if references else None


def lab_problems(staff_lab: StaffLab) -> list[str]:
    """What would make local checks disagree with the grader, or a rule have no effect."""
    problems = [
        problem
        for name, task in staff_lab.lab.tasks.items()
        for problem in misspelt_entries(name, task)
    ]
    for job, evidence in _run_solution(staff_lab):
        try:
            fresh = solution_results(job, evidence)
            stored = read_expected(staff_lab.folder, job.program.name, job.task)
        except UserError as error:
            problems.append(str(error))
            continue
        # Judged and not compared, since another torch may round or draw differently.
        if judge(job, evidence, fresh).passed and not judge(job, evidence, stored).passed:
            problems.append(
                f"{staff_lab.folder / FILE_NAME} does not match the solution of "
                f"{job.program.name}; write it again with `autograder stubs LAB`"
            )
    return list(dict.fromkeys(problems))


def stopped_gradients(staff_lab: StaffLab) -> Iterator[str]:
    """A solution may stop a gradient only by chance, as `no_grad` does with a reward."""
    for name, task in staff_lab.lab.tasks.items():
        results = read_expected(staff_lab.folder, name, task)
        calls = results.own.calls if results and isinstance(results.own, Calls) else ()
        gradients = [each for call in calls for each in call.of("gradients")]
        reached = {each.name for each in gradients if each.value != NOTHING}
        inputs = dict.fromkeys(each.name for each in gradients if each.name not in reached)
        if reached and inputs:
            yield (
                f"An answer to {name} loses points if it gives a gradient to {', '.join(inputs)}. "
                "Where that should not matter, give the input `requires_grad: false`."
            )


def _run_solution(staff_lab: StaffLab) -> list[tuple[Job, Evidence]]:
    tasks, partners = staff_lab.lab.tasks, staff_lab.lab.partners
    programs = find_answers(staff_lab.solution, list(tasks), staff_lab.support, partners).programs
    jobs = [
        Job(
            task=task, program=with_lab_samples(programs[name], staff_lab.lab), is_solution=True
        ).public()
        for name, task in tasks.items()
        if task.needs_solution
    ]
    if not jobs:
        return []
    with Runner() as runner:
        return list(zip(jobs, runner.run(jobs, staff_lab.rubric.limits), strict=True))
