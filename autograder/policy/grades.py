"""From a raw score to a grade, step by step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from assignment.pages.environment import number
from autograder.policy.adjustments import Adjustment
from autograder.policy.people import Person
from autograder.policy.settings import LatePenalty
from autograder.policy.values import rounded

ZERO = Decimal(0)


class Change(NamedTuple):
    reason: str
    points: Decimal


@dataclass(frozen=True)
class Grade:
    person: Person
    score: Decimal | None  # None where the grader failed
    days_late: int = 0
    penalty: Decimal = ZERO
    changes: tuple[Change, ...] = ()  # they add up from the raw score to `score`
    by_hand: bool = False

    @property
    def adjustment(self) -> Decimal:
        return self.penalty + sum(change.points for change in self.changes)


def grade_of(
    person: Person, days_late: int, rule: LatePenalty | None, adjustments: Sequence[Adjustment]
) -> Grade:
    """The late penalty comes first, then the adjustments. No grade is below zero."""
    result = person.result
    raw = result.score if result else 0
    if adjustments and adjustments[0].is_final:
        final, _, comment = adjustments[0]
        change = Change(_with(comment, "Set by staff"), final - rounded(raw or 0))
        return Grade(person, final, days_late, changes=(change,), by_hand=True)
    if raw is None:
        return Grade(person, None, days_late)
    changes, penalty = [], ZERO
    if result and rule and days_late:
        percent = min(rule.max_percent, rule.percent_per_day * days_late)
        base = rounded(raw if rule.percent_of == "score" else result.max_score)
        penalty = min(rounded(raw), rounded(base * percent / 100))
        days = "1 day" if days_late == 1 else f"{days_late} days"
        changes.append(Change(f"{days} late: {number(percent)}% of {number(base)}", -penalty))
    changes += [Change(_with(each.comment, "Adjusted"), each.points) for each in adjustments]
    score = rounded(raw) + sum(change.points for change in changes)
    if score < 0:
        changes.append(Change("A grade is never below zero", -score))
    return Grade(person, max(ZERO, score), days_late, penalty, tuple(changes), bool(adjustments))


def _with(comment: str, reason: str) -> str:
    return f"{reason}: {comment}" if comment else reason
