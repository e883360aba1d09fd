"""Turn verdicts into points."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from assignment.spec.result import CheckResult, TaskResult

Number = int | float
DECIMALS = 4


def total(values: Iterable[float]) -> Number:
    """A sum that prints as people write it: 25, and 0.3 for 0.1 + 0.2."""
    value = round(math.fsum(values), DECIMALS)
    return int(value) if value.is_integer() else value


def total_score(parts: Iterable[CheckResult | TaskResult]) -> Number | None:
    """None if any part has no score: the grader's own fault is never a zero."""
    scores = [part.score for part in parts]
    return None if None in scores else total(filter(None, scores))


def scored(task: TaskResult, points: Mapping[str, float]) -> TaskResult:
    checks = {name: _scored_check(check, points[name]) for name, check in task.checks.items()}
    score, most = total_score(checks.values()), total(points.values())
    return task.replace(checks=checks, score=score, max_score=most)


def _scored_check(check: CheckResult, points: float) -> CheckResult:
    score = None if check.status == "error" else total([points * check.credit])
    return check.replace(score=score, max_score=total([points]))
