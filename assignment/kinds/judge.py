"""Turn a job and its evidence into the task's result."""

from __future__ import annotations

import builtins

from assignment.kinds.common.checks import Case, nothing_ran
from assignment.kinds.common.crashes import crash_finding, problem_finding
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.common.unstored import blame_unstored
from assignment.kinds.custom.checks import as_checks, with_staff_checks
from assignment.kinds.job import Job
from assignment.kinds.registry import kind_of
from assignment.kinds.solution import SolutionResults
from assignment.spec.records import Record
from assignment.spec.result import CheckResult, Finding, TaskResult

HIDDEN_INPUTS = "the grader's hidden inputs"


def judge(job: Job, evidence: Evidence, reference: Record | None = None) -> TaskResult:
    """`reference` is what an answer is compared with, if the task needs anything.

    The hidden run can take points away. All that the student reads comes from the public run.
    """
    public = blame_unstored(_judge_run(job.public(), evidence, reference), job.program.code())
    if evidence.hidden is None and len(public.checks) == len(job.task.check_names):
        return public
    whole = _judge_run(job, evidence.with_hidden(), reference)
    lost = {
        name: _without_hidden_text(check, public, is_hidden=name not in public.checks)
        for name, check in whole.checks.items()
        if name not in public.checks
        or check.credit < public.checks[name].credit
        or check.status == "error"
    }
    return public.replace(checks=public.checks | lost) if lost else public


def _judge_run(job: Job, evidence: Evidence, reference: Record | None) -> TaskResult:
    name, kind, staff = job.program.name, kind_of(job.task), job.task.staff.checks
    problem = job.program.problem or evidence.tampering
    if problem:
        finding = problem_finding(name, problem)
    elif evidence.load:
        finding = crash_finding(evidence.load, f"the code that `{name}` needs can run")
    elif isinstance(reference, SolutionResults):
        result = kind.judge(job, evidence, reference.own)
        return with_staff_checks(result, job, evidence, reference.staff) if staff else result
    elif job.task.needs_solution:
        raise ValueError(f"{name} cannot be judged without the solution's results")
    else:
        return kind.judge(job, evidence, reference)
    checks = kind.checks(job) | as_checks(staff)
    handed_in = not (problem and problem.kind == "missing")
    return Case(job, evidence).result(nothing_ran(checks, finding, handed_in=handed_in))


def _without_hidden_text(check: CheckResult, public: TaskResult, *, is_hidden: bool) -> CheckResult:
    """Keep the line, and the words that only the kit and the lab's staff can have chosen."""
    if check.status == "error" or not check.findings:
        return check
    finding = check.findings[0]
    at = finding.at if finding.at and public.source_line(finding.at) else public.definition
    mistake = finding.mistake
    if mistake.startswith("raises ") and mistake.removeprefix("raises ") not in vars(builtins):
        mistake = "raises an error"
    censored = Finding.of(
        mistake,
        at,
        expected="your code also works on sizes and values that `lab check` does not try",
        found=f"it fails on one of {HIDDEN_INPUTS}: {mistake}",
        hint=finding.hint,
    )
    if is_hidden:
        found = f"it fails this check, which only the grader has. The kind of mistake: {mistake}"
        censored = censored.replace(expected=check.title, found=found)
    return check.replace(findings=(censored,))
