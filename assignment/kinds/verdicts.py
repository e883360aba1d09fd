"""What a check is, and how its findings become a verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from assignment.kinds.crashes import stop_finding
from assignment.kinds.evidence import Evidence
from assignment.spec.result import CheckResult, Finding, Status

Case = TypeVar("Case")
Section = TypeVar("Section")

MAX_FINDINGS = 5


class Blocked(Exception):
    """Another check has reported the cause, so this one is skipped and repeats no message."""


class Unseen(Exception):
    """The answer's process ended before this part of the Evidence was made."""


def seen(section: Section | None) -> Section:
    if section is None:
        raise Unseen
    return section


@dataclass(frozen=True)
class Check(Generic[Case]):
    title: str
    findings: Callable[[Case], Iterable[Finding]]


def run_checks(
    checks: Mapping[str, Check[Case]], case: Case, evidence: Evidence
) -> dict[str, CheckResult]:
    results: dict[str, CheckResult] = {}
    stop_reported = False
    for name, check in checks.items():
        try:
            findings = tuple(dict.fromkeys(check.findings(case)))[:MAX_FINDINGS]
        except Blocked:
            results[name] = CheckResult(status="skipped", title=check.title)
        except Unseen:
            results[name] = _unseen(check.title, evidence, stop_reported)
            stop_reported = True
        else:
            results[name] = CheckResult(
                status="failed" if findings else "passed",
                title=check.title,
                credit=0 if findings else 1,
                findings=findings,
            )
    return results


def _unseen(title: str, evidence: Evidence, reported: bool) -> CheckResult:
    if evidence.error:
        fault = Finding(
            expected="the kit to finish this check",
            found=evidence.error,
            hint="this is the kit's fault, not yours: please tell the course staff",
            mistake="grader error",
        )
        return CheckResult(status="error", title=title, findings=() if reported else (fault,))
    if reported:
        return CheckResult(status="skipped", title=title)
    return CheckResult(status="failed", title=title, findings=(stop_finding(evidence.stop),))


def nothing_ran(
    titles: Mapping[str, str], finding: Finding, *, handed_in: bool = True
) -> dict[str, CheckResult]:
    """The first check carries the one message, and the rest are skipped."""
    results = {name: CheckResult(status="skipped", title=title) for name, title in titles.items()}
    name, title = next(iter(titles.items()))
    status: Status = "failed" if handed_in else "skipped"
    results[name] = CheckResult(status=status, title=title, findings=(finding,))
    return results
