"""From a Job and its Evidence to the task's result."""

from __future__ import annotations

from typing import Any

from assignment.kinds.accuracy.checks import accuracy_titles, judge_accuracy
from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.crashes import crash_finding, problem_finding
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.checks import datasets, functions
from assignment.kinds.function.checks.case import ExampleCase
from assignment.kinds.function.contract import ExampleContract
from assignment.kinds.job import Job
from assignment.kinds.lab import Task
from assignment.kinds.loop.checks import evaluation, training
from assignment.kinds.loop.checks.case import LoopCase
from assignment.kinds.model.checks.judge import judge_model, model_titles
from assignment.kinds.model.contract import ModelTask
from assignment.kinds.verdicts import Check, nothing_ran, run_checks
from assignment.spec.result import TaskResult

CHECKS: dict[str, dict[str, Check[Any]]] = {
    "function": functions.CHECKS,
    "dataset": datasets.CHECKS,
    "training_loop": training.CHECKS,
    "evaluation_loop": evaluation.CHECKS,
}


def judge(job: Job, evidence: Evidence, reference: Evidence | None = None) -> TaskResult:
    """`reference` is the solution's Evidence, for the kinds of task that are compared with it."""
    task, program = job.task, job.program
    if problem := program.problem:
        finding = problem_finding(program.name, problem)
        checks = nothing_ran(_titles(job), finding, handed_in=problem.kind != "missing")
        result = TaskResult(title=task.title, checks=checks)
    elif evidence.load:
        finding = crash_finding(evidence.load, f"the code that `{program.name}` needs to run")
        result = TaskResult(title=task.title, checks=nothing_ran(_titles(job), finding))
    else:
        result = _by_kind(job, evidence, reference)
    whose = {"definition": program.definition, "code": tuple(program.code())}
    return result.model_copy(update=whose)


def _by_kind(job: Job, evidence: Evidence, reference: Evidence | None) -> TaskResult:
    task = job.task
    if isinstance(task, ModelTask):
        return judge_model(job, evidence)
    if isinstance(task, AccuracyTask):
        return judge_accuracy(job, task, evidence, reference)
    case = (
        ExampleCase(job, task, evidence, reference)
        if isinstance(task, ExampleContract)
        else LoopCase(task, job.program, evidence)
    )
    return TaskResult(title=task.title, checks=run_checks(_checks(task), case, evidence))


def _titles(job: Job) -> dict[str, str]:
    if isinstance(job.task, ModelTask):
        return model_titles(job.task)
    if isinstance(job.task, AccuracyTask):
        return accuracy_titles(job, job.task)
    return {name: check.title for name, check in _checks(job.task).items()}


def _checks(task: Task) -> dict[str, Check[Any]]:
    return {name: CHECKS[task.kind][name] for name in task.checks}
