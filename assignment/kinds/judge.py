"""Turn a job and its evidence into the task's result."""

from __future__ import annotations

from assignment.kinds.common.checks import Case, nothing_ran
from assignment.kinds.common.crashes import crash_finding, problem_finding
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.registry import kind_of
from assignment.spec.records import Record
from assignment.spec.result import TaskResult


def judge(job: Job, evidence: Evidence, reference: Record | None = None) -> TaskResult:
    """`reference` is what the task's kind compares an answer with, if it needs anything."""
    kind, name = kind_of(job.task), job.program.name
    problem = job.program.problem or evidence.tampering
    if problem:
        finding = problem_finding(name, problem)
    elif evidence.load:
        finding = crash_finding(evidence.load, f"the code that `{name}` needs to run")
    else:
        return kind.judge(job, evidence, reference)
    handed_in = not (problem and problem.kind == "missing")
    return Case(job, evidence).result(nothing_ran(kind.checks(job), finding, handed_in=handed_in))
