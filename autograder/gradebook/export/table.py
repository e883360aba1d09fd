"""`final-grades.csv`: each student's grade, with every step that led to it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from autograder.gradebook.policy.grades import Grade
from autograder.gradebook.policy.marks import is_question
from autograder.review.table import Cell, as_csv, scores_by_check
from autograder.spec.results import read_result


def final_csv(folder: Path, grades: Iterable[Grade], max_score: float) -> bytes:
    """The grades after course policy. The byte order mark tells Excel that this is UTF-8."""
    return as_csv(_final_row(folder, grade, max_score) for grade in grades).encode("utf-8-sig")


def _final_row(folder: Path, grade: Grade, max_score: float) -> dict[str, Cell]:
    person, result = grade.person, grade.person.result
    state = [] if result else ["Nothing handed in"]
    if grade.score is None:
        state = [f"No grade, as {grade.why_none}"]
    elif not result and grade.by_hand:
        state = ["Graded by hand"]
    row: dict[str, Cell] = {
        "student": person.id,
        "name": person.name,
        "score": grade.score,
        "max_score": max_score,
        "raw_score": result.score if result else None,
        "days_late": grade.days_late,
        "late_penalty": grade.penalty,
        "adjustment": grade.adjustment,
        "comment": "; ".join(state + [change.reason for change in grade.changes]),
        "marks": grade.marked,
    }
    for identity in person.identities.values():
        for kind, value in identity.ids.items() if identity.source != "download" else ():
            row.setdefault(kind, value)
    if result:
        row |= scores_by_check(read_result(folder, result.student), grade.marks)
    questions = {*(result.questions if result else ()), *filter(is_question, grade.marks)}
    return row | {f"question {name}": grade.marks.get(name) for name in sorted(questions)}
