"""Which cells of a gradebook get a grade, and why the others do not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from assignment.errors import UserError
from assignment.text import number
from autograder.gradebook.export.summary import ExportSummary
from autograder.gradebook.lms.canvas import ANONYMOUS
from autograder.gradebook.lms.gradebook import Gradebook
from autograder.gradebook.policy.grades import Grade
from autograder.gradebook.policy.people import Person
from autograder.gradebook.sheets.values import rounded

EXCUSED = ("ex", "excused")
KEPT = "Kept the excuse or grade that the gradebook has"
NO_ROW = "NO GRADE, as the gradebook has no row for them"


def fill_column(
    gradebook: Gradebook, grades: Sequence[Grade], max_score: float, summary: ExportSummary
) -> dict[int, Decimal]:
    """The points by row number. It also gives the grades their remarks."""
    _refuse_another_class(gradebook, grades)
    column, other_maxima = {}, set()
    notes: dict[str, list[Person]] = defaultdict(list)
    for grade in grades:
        person = grade.person
        identity = person.identities.get("gradebook")
        has_work = person.result is not None or grade.by_hand
        if grade.score is None:
            continue
        if identity is None or identity.row is None:
            if has_work:
                summary.left_out[NO_ROW].append(person)
            continue
        old = identity.row.cell(gradebook.column)
        if old.casefold() in EXCUSED or (old and not has_work):
            notes[KEPT].append(person)
            grade.remark = "Excused in the gradebook"
            continue
        points = gradebook.scaled(identity.row, grade.score, max_score)
        column[identity.row.number] = points
        maximum = gradebook.maximum(identity.row)
        if maximum and max_score and maximum != rounded(max_score):
            other_maxima.add(maximum)
        if maximum and (maximum != max_score or points != grade.score):
            grade.remark = f"{number(points)} / {number(maximum)} in the gradebook"
        if grade.score > max_score and not gradebook.takes_extra_credit:
            notes["Cut to the maximum, above which the LMS takes no grade"].append(person)
        if old and old.replace(",", ".") not in (f"{points:.2f}", number(points)):
            notes["Replaced another grade in the gradebook"].append(person)
    scalings = [
        f"The grades are scaled: the lab is out of {number(max_score)}, and the gradebook's "
        f"column is out of {number(maximum)}."
        for maximum in sorted(other_maxima)
    ]
    anonymous = [ANONYMOUS] if gradebook.layout == "canvas" and _is_anonymous(grades) else []
    summary.notes |= notes
    summary.warnings = list(dict.fromkeys([*scalings, *gradebook.warnings(), *anonymous]))
    return column


def without_excused(
    gradebook: Gradebook, grades: Sequence[Grade], summary: ExportSummary
) -> list[Grade]:
    """For a plain table. It needs no column for the lab, so the gradebook may lack one."""

    def is_excused(grade: Grade) -> bool:
        identity = grade.person.identities.get("gradebook")
        with suppress(UserError):
            if identity and identity.row and not (grade.person.result or grade.by_hand):
                return identity.row.cell(gradebook.column).casefold() in EXCUSED
        return False

    summary.notes[KEPT] = [grade.person for grade in grades if is_excused(grade)]
    return [grade for grade in grades if grade.person not in summary.notes[KEPT]]


def _refuse_another_class(gradebook: Gradebook, grades: Sequence[Grade]) -> None:
    authors = [grade.person for grade in grades if grade.person.result]
    if authors and not any("gradebook" in person.identities for person in authors):
        raise UserError(
            f"no submission matches a row of {gradebook.sheet.path}: the download has ids such as "
            f"{authors[0].id!r}. Is it this assignment's? A roster.csv with a column for each "
            "kind of id, and `group` for group work, links the two"
            + (f". {ANONYMOUS}" if _is_anonymous(grades) else "")
        )


def _is_anonymous(grades: Sequence[Grade]) -> bool:
    results = (grade.person.result for grade in grades if grade.person.result)
    return any(it.origin.layout == "canvas" and it.student.startswith("anon_") for it in results)
