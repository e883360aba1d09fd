"""From a raw score to a grade, step by step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from assignment.errors import UserError
from assignment.text import number
from autograder.gradebook.policy.adjustments import Adjustment
from autograder.gradebook.policy.marks import Item, Mark, is_question
from autograder.gradebook.policy.people import Person
from autograder.gradebook.policy.settings import LatePenalty
from autograder.gradebook.sheets.values import rounded

ZERO = Decimal(0)
MOST_EXTRA_CREDIT = Decimal("0.5")  # as a share of all the lab's points; more is a typing slip

UNMARKED = "marks.csv has no mark for"
GRADER_FAILED = "the grader failed; grade again, or mark those checks in marks.csv"


class Change(NamedTuple):
    reason: str
    points: Decimal


@dataclass
class Grade:
    person: Person
    score: Decimal | None
    why_none: str = ""
    days_late: int = 0
    marks: dict[str, Decimal] = field(default_factory=dict)  # by item
    marked: Decimal = ZERO  # what the marks add to the raw score
    penalty: Decimal = ZERO
    changes: tuple[Change, ...] = ()  # they add up from the raw score to `score`
    by_hand: bool = False
    remark: str = ""  # tells the student how the gradebook shows it
    partners_left_out: Sequence[Grade] = ()  # of those who share the work, in another section

    @property
    def adjustment(self) -> Decimal:
        return self.penalty - self.marked + sum(change.points for change in self.changes)


def grade_of(
    person: Person,
    items: Mapping[str, Item],
    marks: Mapping[str, Mark],
    days_late: int,
    rule: LatePenalty | None,
    adjustments: Sequence[Adjustment],
) -> Grade:
    """Marks come first, then the late penalty, then adjustments. No grade is below zero."""
    result = person.result
    raw = rounded(result.score or 0) if result else ZERO
    if adjustments and adjustments[0].is_final:
        final = adjustments[0]
        change = Change(_with_comment(final.comment, "Set by staff"), final.points - raw)
        return Grade(person, final.points, days_late=days_late, changes=(change,), by_hand=True)
    unmarked = [name for name, item in items.items() if item.score is None and name not in marks]
    if not all(map(is_question, unmarked)):
        return Grade(person, None, GRADER_FAILED, days_late)
    if unmarked:
        return Grade(person, None, f"{UNMARKED} {', '.join(unmarked)}", days_late)

    changes = []
    if result and result.score is None:  # the grader failed on checks that now have marks
        graded = rounded(sum((item.score or ZERO for item in items.values()), ZERO))
        changes.append(Change("The checks that were graded", graded))
    scores = {name: mark.score_for(items[name]) for name, mark in marks.items()}
    changes += [
        _mark_as_change(name, items[name], scores[name], marks[name].comment) for name in marks
    ]
    marked = sum((change.points for change in changes), ZERO)

    penalty = ZERO
    if result and rule and days_late:
        percent = min(rule.max_percent, rule.percent_per_day * days_late)
        base = raw + marked if rule.percent_of == "score" else rounded(result.max_score)
        penalty = min(raw + marked, rounded(base * percent / 100))
        reason = f"{lateness_text(days_late)}: {number(percent)}% of {number(base)}"
        changes.append(Change(reason, -penalty))

    changes += [
        Change(_with_comment(each.comment, "Adjusted"), each.points) for each in adjustments
    ]
    score = raw + sum(change.points for change in changes)
    if score < 0:
        changes.append(Change("A grade is never below zero", -score))
    return Grade(
        person,
        max(ZERO, score),
        days_late=days_late,
        marks=scores,
        marked=marked,
        penalty=penalty,
        changes=tuple(changes),
        by_hand=bool(adjustments or marks),
    )


def refuse_slips(grade: Grade, adjustments: Sequence[Adjustment], all_points: Decimal) -> None:
    """Stop at a grade that only a lost decimal point or a wrong column can explain."""
    if not adjustments or not all_points:
        return
    typed = max(adjustments, key=lambda each: abs(each.points))
    is_too_high = (grade.score or 0) > all_points * (1 + MOST_EXTRA_CREDIT)
    if is_too_high or sum(each.points for each in adjustments) < -all_points:
        raise UserError(
            f"{typed.row}: {number(typed.points)} puts the grade of {grade.person} far outside 0 "
            f"to {number(all_points)}. Correct the number; to give 0, set a final score of 0"
        )


def lateness_text(days: int) -> str:
    return {0: "", 1: "1 day late"}.get(days, f"{days} days late")


def _mark_as_change(name: str, item: Item, score: Decimal, comment: str) -> Change:
    reason = f"{name}, marked {number(score)} of {number(item.max_score)}"
    if item.score is not None:
        reason += f" in place of {number(item.score)}"
    return Change(_with_comment(comment, reason), rounded(score - (item.score or 0)))


def _with_comment(comment: str, reason: str) -> str:
    return f"{reason}: {comment}" if comment else reason
