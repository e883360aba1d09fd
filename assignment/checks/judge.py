"""From a Job and its Evidence to the task's result."""

from __future__ import annotations

from assignment.checks.crashes import crash_finding, problem_finding
from assignment.checks.model.judge import judge_model, model_titles
from assignment.checks.verdicts import nothing_ran
from assignment.evidence.record import Evidence
from assignment.job import Job
from assignment.result import TaskResult


def judge(job: Job, evidence: Evidence, reference: Evidence | None = None) -> TaskResult:
    """`reference` is the solution's Evidence, for the kinds of task that are compared with it."""
    task, program = job.task, job.program
    if problem := program.problem:
        finding = problem_finding(program.name, problem)
        checks = nothing_ran(model_titles(task), finding, handed_in=problem.kind != "missing")
        result = TaskResult(title=task.title, checks=checks)
    elif evidence.load:
        finding = crash_finding(evidence.load, f"the code that `{program.name}` needs to run")
        result = TaskResult(title=task.title, checks=nothing_ran(model_titles(task), finding))
    else:
        result = judge_model(job, evidence)
    whose = {"definition": program.definition, "code": tuple(program.code())}
    return result.model_copy(update=whose)
