"""Which cells of a gradebook get a grade, and why the others do not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from assignment.errors import UserError
from assignment.report.pages.environment import number
from autograder.gradebook.export.canvas import ANONYMOUS
from autograder.gradebook.export.gradebook import Gradebook
from autograder.gradebook.policy.grades import Grade
from autograder.gradebook.policy.people import Person
from autograder.gradebook.policy.values import rounded

EXCUSED = ("ex", "excused")


@dataclass
class Filling:
    points: dict[int, Decimal] = field(default_factory=dict)  # by row number
    remarks: dict[Person, str] = field(default_factory=dict)  # for the student
    notes: dict[str, list[Person]] = field(default_factory=lambda: defaultdict(list))  # for the TA
    without_row: list[Person] = field(default_factory=list)
    scaled_to: set[Decimal] = field(default_factory=set)  # maxima that are not the lab's


def is_anonymous(grades: Sequence[Grade]) -> bool:
    results = (grade.person.result for grade in grades if grade.person.result)
    return any(it.origin.layout == "canvas" and it.student.startswith("anon_") for it in results)


def fill(gradebook: Gradebook, grades: Sequence[Grade], max_score: float) -> Filling:
    authors = [grade.person for grade in grades if grade.person.result]
    if authors and not any("gradebook" in person.entries for person in authors):
        raise UserError(
            f"no submission matches a row of {gradebook.sheet.path}: the download has ids such as "
            f"{authors[0].id!r}. Is it this assignment's? A roster.csv with a column for each "
            "kind of id, and `group` for group work, links the two"
            + (f". {ANONYMOUS}" if is_anonymous(grades) else "")
        )
    filling = Filling()
    for grade in grades:
        person = grade.person
        entry = person.entries.get("gradebook")
        has_work = person.result is not None or grade.by_hand
        if grade.score is None:
            continue
        if entry is None or entry.row is None:
            if has_work:
                filling.without_row.append(person)
            continue
        old = entry.row.cell(gradebook.column)
        if old.casefold() in EXCUSED or (old and not has_work):
            filling.notes["Kept the excuse or grade that the gradebook has"].append(person)
            filling.remarks[person] = "Excused in the gradebook"
            continue
        points = gradebook.scaled(entry.row, grade.score, max_score)
        filling.points[entry.row.number] = points
        maximum = gradebook.maximum(entry.row)
        if maximum and max_score and maximum != rounded(max_score):
            filling.scaled_to.add(maximum)
        if maximum and (maximum != max_score or points != grade.score):
            filling.remarks[person] = f"{number(points)} / {number(maximum)} in the gradebook"
        if grade.score > max_score and not gradebook.takes_extra_credit:
            filling.notes["Cut to the maximum, above which the LMS takes no grade"].append(person)
        if old and old.replace(",", ".") not in (f"{points:.2f}", number(points)):
            filling.notes["Replaced another grade in the gradebook"].append(person)
    return filling
