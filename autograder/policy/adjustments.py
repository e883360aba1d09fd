"""`adjustments.csv`: points that staff add, take or set by hand."""

from __future__ import annotations

from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from assignment.errors import UserError
from autograder.policy.ids import GROUP, ID
from autograder.policy.people import People, Person
from autograder.policy.sheet import Row, Sheet
from autograder.policy.values import parse_number, parsed, rounded

POINTS = r"points?|adjustments?( points)?|change|delta"
FINAL_SCORE = r"final (score|grade)"
COMMENT = r"comments?|reason|notes?"


class Adjustment(NamedTuple):
    points: Decimal
    is_final: bool  # the grade itself, in place of a change to it
    comment: str


def read_adjustments(path: Path, people: People) -> dict[Person, list[Adjustment]]:
    sheet = Sheet(path, ID, GROUP, POINTS, FINAL_SCORE, COMMENT)
    points, final = sheet.column(POINTS), sheet.column(FINAL_SCORE)
    # Students read the comment, so of several such columns only `comment` is taken for it.
    comment = sheet.column("comments?" if sheet.columns("comments?") else COMMENT)
    if points is None and final is None:
        raise sheet.lacks("a column headed points (to add or take) or final score")
    rows: dict[Person, dict[Adjustment, Row]] = defaultdict(dict)
    for row, person in people.in_rows(sheet):
        adjustment = _adjustment(row, points, final, comment)
        for other, earlier in rows[person].items():
            if other == adjustment:
                raise UserError(f"{row} repeats row {earlier.number}; keep one")
            if other.is_final or adjustment.is_final:
                raise UserError(
                    f"{row}: {person} is also in row {earlier.number}, "
                    "and a final score must be a student's only row"
                )
        rows[person][adjustment] = row
    return {person: list(adjustments) for person, adjustments in rows.items()}


def _adjustment(row: Row, points: int | None, final: int | None, comment: int | None) -> Adjustment:
    change, score = parsed(row, points, parse_number), parsed(row, final, parse_number)
    text = row.cell(comment)
    if text.isdigit():
        raise UserError(f"{row}: the comment is just {text}; has a decimal comma split the points?")
    if change is not None and score is None:
        return Adjustment(rounded(change), False, text)
    if change is None and score is not None and score >= 0:
        return Adjustment(rounded(score), True, text)
    raise UserError(f"{row} needs either points or a final score of 0 or more")
