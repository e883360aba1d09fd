"""Judge the runs of staff's own checks. What they return is compared here, not in the child."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from assignment.kinds.common.checks import Blocked, Check, Unseen, first
from assignment.kinds.common.contract import StaffCheck
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.checks import observations
from assignment.kinds.comparison.checks.case import FORBIDDEN, ExampleCase, Pair
from assignment.kinds.comparison.checks.wording import situation
from assignment.kinds.comparison.evidence import Call
from assignment.kinds.custom.evidence import (
    StaffCall,
    StaffCalls,
    StaffRun,
    comparison_rules,
    staff_runs,
)
from assignment.kinds.devices.wording import device_finding
from assignment.spec.result import CheckResult, Finding, TaskResult

ABOUT_FORM = ("wrong shape", "wrong form", "wrong type", "no return")  # these keep their hints


def as_checks(staff: tuple[StaffCheck, ...]) -> dict[str, Check[Any]]:
    return {check.name: Check(check.title, partial(_findings, check)) for check in staff}


def with_staff_checks(
    result: TaskResult, job: JobFor[Any], evidence: Evidence, solution: dict[str, Call]
) -> TaskResult:
    """`result` has the verdicts of the task's kind, on which staff's checks may depend."""
    ruled = job.replace(task=comparison_rules(job))
    case = StaffCase(ruled, evidence, runs=staff_runs(job), solution=solution)
    checks, verdicts = dict(result.checks), case.run(as_checks(job.task.staff.checks))
    for check in job.task.staff.checks:
        verdict = verdicts[check.name]
        is_blocked = any(checks[name].status != "passed" for name in check.needs)
        if verdict.status != "error" and (is_blocked or _has_been_told(verdict, checks)):
            verdict = CheckResult(status="skipped", title=check.title)
        checks[check.name] = verdict
    return result.replace(checks=checks)


def _has_been_told(check: CheckResult, earlier: dict[str, CheckResult]) -> bool:
    """One cause gives one message, and a forbidden call earns nothing."""
    told = {(it.mistake, it.at, it.found) for each in earlier.values() for it in each.findings}
    is_repeated = any((it.mistake, it.at, it.found) in told for it in check.findings)
    return is_repeated or any(mistake == FORBIDDEN for mistake, _, _ in told)


@dataclass(frozen=True)
class StaffCase(ExampleCase[Any]):
    """An answer as staff's checks see it. The task of its job comes from `comparison_rules`."""

    runs: list[StaffRun] = field(default_factory=list)
    solution: dict[str, Call] = field(default_factory=dict)

    @cached_property
    def seen(self) -> dict[str, StaffCall]:
        section = self.evidence.find(StaffCalls)
        return {each.key: each for each in (section.calls if section else ())}

    @cached_property
    def pairs(self) -> list[Pair]:
        return [self.pair(run) for run in self.runs if run.key in self.seen]

    def pair(self, run: StaffRun) -> Pair:
        return Pair(run.seeded, self.seen[run.key].call, self.solution[run.key])

    def situation(self, pair: Pair) -> str:
        return situation(pair.seeded) if pair.seeded.example.inputs else ""


def _findings(check: StaffCheck, case: StaffCase) -> list[Finding]:
    # A forbidden call in any check makes all the results worthless.
    if forbidden := first(case.forbidden_calls()):
        if check != case.runs[0].check:
            raise Blocked
        return forbidden
    return first(fault for run in case.runs if run.check == check for fault in _faults(case, run))


def _faults(case: StaffCase, run: StaffRun) -> Iterator[Finding | None]:
    if (seen := case.seen.get(run.key)) is None:
        raise Unseen
    check, pair = run.check, case.pair(run)
    if seen.device:
        yield device_finding(seen.device, case.definition)
    for wanted in pair.reference.observations:
        if pair.call.crash and pair.call.counterpart(wanted) is None:
            break
        if finding := observations.wrong_value(case, pair, wanted):
            yield finding if finding.mistake in ABOUT_FORM else finding.replace(hint=check.hint)
    if (crash := pair.call.crash) and crash.at:
        yield case.crash_on(pair, crash, "your code runs")
    elif crash:
        expected = " ".join([check.title, case.situation(pair)]).strip()
        found = seen.failure or str(crash)
        at = pair.call.at if crash.error == "AssertionError" else None
        yield case.finding(f"fails `{check.name}`", expected, found, check.hint, at)
    elif len(pair.call.observations) > len(pair.reference.observations):
        found = "it gives more results than it should"
        yield case.finding("wrong form", check.title, found, check.hint, pair.call.at)
