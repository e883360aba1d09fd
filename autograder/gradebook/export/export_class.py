"""All of `autograder export`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.report.pages.environment import number
from autograder.gradebook.export import canvas, moodle
from autograder.gradebook.export.feedback_zip import (
    feedback_zip,
    pages_by_student,
    pages_by_submission,
)
from autograder.gradebook.export.filling import Filling, fill, is_anonymous
from autograder.gradebook.export.gradebook import Gradebook
from autograder.gradebook.export.summary import ExportSummary
from autograder.gradebook.export.table import final_csv
from autograder.gradebook.policy.course import apply_policy
from autograder.gradebook.policy.files import PolicyFiles
from autograder.gradebook.policy.graded_class import GradedClass
from autograder.gradebook.policy.grades import Grade
from autograder.gradebook.policy.sheet import Sheet, words
from autograder.spec.results import ClassRecord

WHERE_TO_GET = {
    "canvas": "export the gradebook from Canvas",
    "moodle": "download the assignment's grading worksheet from Moodle",
}
NO_ROW = "NO GRADE, as the gradebook has no row for them"
DAMAGED = "NO GRADE, as their result is missing or damaged; grade again"
NO_FEEDBACK = "NO FEEDBACK, as it could not be written"


def export_class(
    folder: Path, to: str, given: PolicyFiles, column: str | None = None, out: Path | None = None
) -> ExportSummary:
    """Nothing is written until every file has been read and found sound."""
    graded = GradedClass(folder)
    run, files, out = graded.run, given.or_in(folder), out or folder / "export"
    table_path = out / ("final-grades.csv" if to == "csv" else f"{to}-grades.csv")
    if table_path.exists() and any(path and path.samefile(table_path) for path in files):
        raise UserError(f"{table_path} would be written over; move it, or give another --out")
    if to != "csv" and files.gradebook is None:
        usual = folder / "gradebook.csv"
        raise UserError(f"{WHERE_TO_GET[to]}, and give it as --gradebook or save it as {usual}")
    gradebook = _read_gradebook(files.gradebook, to, run, column) if files.gradebook else None
    summary = ExportSummary(files, {"Not read": files.unread_in(folder)})
    grades, notes = apply_policy(graded, files, gradebook)
    summary.notes |= notes

    own_archive, lms_archive = out / "feedback.zip", out / f"{to}-feedback.zip"
    if to == "csv" or gradebook is None:
        table, count = final_csv(folder, grades, graded.max_score), len(grades)
        archives = {own_archive: pages_by_student(grades, {})}
    else:
        filling = fill(gradebook, grades, graded.max_score)
        table, count = gradebook.upload(filling.points), len(filling.points)
        summary.notes |= filling.notes
        summary.left_out[NO_ROW] += filling.without_row
        summary.warnings = _warnings(gradebook, grades, filling, graded.max_score)
        attached, others = pages_by_submission(gradebook, grades, filling.remarks)
        summary.steps = gradebook.steps(table_path, lms_archive if attached else None)
        archives = {lms_archive: attached} if attached or lms_archive.exists() else {}
        if loose := pages_by_student(others, filling.remarks):
            archives[own_archive] = loose
            note = f"{to.title()} cannot attach their feedback, so send it from {own_archive}"
            summary.notes[note] = [grade.person for grade in others if grade.score is not None]

    write_atomically(table_path, table)
    summary.written[table_path] = f"students: {count}"
    for path, pages in archives.items():
        content, faults = feedback_zip(folder, run.title, pages)
        write_atomically(path, content)
        summary.written[path] = f"pages: {len(pages) - len(faults)}"
        summary.left_out[NO_FEEDBACK] += faults
    for grade in grades:
        if grade.score is None:
            summary.left_out[f"NO GRADE, as {grade.why_none}"].append(grade.person)
    summary.left_out[DAMAGED] += graded.damaged
    summary.notes["Files that were not graded"] = run.unmatched
    return summary


def _warnings(
    gradebook: Gradebook, grades: Sequence[Grade], filling: Filling, max_score: float
) -> list[str]:
    scalings = [
        f"The grades are scaled: the lab is out of {number(max_score)}, and the gradebook's "
        f"column is out of {number(maximum)}."
        for maximum in sorted(filling.scaled_to)
    ]
    anonymous = [canvas.ANONYMOUS] if gradebook.layout == "canvas" and is_anonymous(grades) else []
    return list(dict.fromkeys([*scalings, *gradebook.warnings(), *anonymous]))


def _read_gradebook(path: Path, to: str, run: ClassRecord, column: str | None) -> Gradebook:
    named = [re.escape(words(column))] if column else []
    sheet = Sheet(path, canvas.ABOUT_STUDENT, moodle.ABOUT_STUDENT, *named)
    is_canvas = sheet.columns("id") and sheet.columns("section")
    if to == "moodle" and is_canvas:
        raise UserError(f"{path} is a Canvas gradebook; use --to canvas")
    if to == "canvas" or is_canvas:
        return canvas.CanvasGradebook(sheet, run, column)
    return moodle.MoodleWorksheet(sheet, column)
