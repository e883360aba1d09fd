"""Write one student's scores into the gradebook, beside what staff entered by hand."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import datetime

from nbgrader.api import Grade, Gradebook, SubmittedNotebook


def write_marks(
    book: Gradebook,
    lab: str,
    student: str,
    submitted_at: datetime | None,
    scores: Mapping[str, float],
    unanswered: Collection[str],
) -> bool:
    """`scores` and `unanswered` go by grade id. Return whether the work is late."""
    book.update_or_create_student(student)
    submission = book.update_or_create_submission(lab, student)
    is_new_work = submission.timestamp != submitted_at
    submission.timestamp = submitted_at
    notebook: SubmittedNotebook = book.find_submission_notebook(lab, lab, student)
    cells = notebook.notebook
    names = {
        each.id: each.name for each in cells.grade_cells + cells.solution_cells + cells.task_cells
    }
    for grade in notebook.grades:
        name = names[grade.cell_id]
        _set_score(grade, scores.get(name, 0 if name in unanswered else None), is_new_work)
    for comment in notebook.comments:
        comment.auto_comment = "No response." if names[comment.cell_id] in unanswered else None
    is_late = bool(submission.total_seconds_late)
    if not is_late:  # an extension takes an earlier penalty away
        notebook.late_submission_penalty = None
    book.db.commit()
    return is_late


def manual_marks(book: Gradebook, lab: str) -> list[Grade]:
    grades = (grade for work in book.notebook_submissions(lab, lab) for grade in work.grades)
    return [grade for grade in grades if grade.manual_score is not None]


def _set_score(grade: Grade, score: float | None, is_new_work: bool) -> None:
    """A manual mark stays, and asks for another look if its work changed or it is too high."""
    if grade.manual_score is None:
        grade.needs_manual_grade = score is None
    else:
        is_too_high = grade.manual_score > grade.max_score > 0  # a bonus task is out of 0
        if is_new_work or grade.auto_score != score or is_too_high:
            grade.needs_manual_grade = True
    grade.auto_score = score
