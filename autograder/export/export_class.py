"""All of `autograder export`."""

from __future__ import annotations

import re
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from autograder.export import canvas, moodle
from autograder.export.feedback_zip import feedback_zip, pages_by_student, pages_by_submission
from autograder.export.filling import Filling, fill
from autograder.export.gradebook import Gradebook
from autograder.export.summary import Summary
from autograder.export.table import final_csv
from autograder.policy.course import apply_policy
from autograder.policy.files import PolicyFiles
from autograder.policy.sheet import Sheet, words
from autograder.results import RunRecord, read_result, read_run

WHERE_TO_GET = {
    "canvas": "export the gradebook from Canvas",
    "moodle": "download the assignment's grading worksheet from Moodle",
}
GRADER_FAILED = "NO GRADE, as the grader failed; grade again, or adjust with a final score"
NO_ROW = "NO GRADE, as the gradebook has no row for them"


def export_class(
    folder: Path, to: str, given: PolicyFiles, column: str | None = None, out: Path | None = None
) -> Summary:
    """Nothing is written until every file has been read and found sound."""
    run, files, out = read_run(folder), given.or_in(folder), out or folder / "export"
    table_path = out / ("final-grades.csv" if to == "csv" else f"{to}-grades.csv")
    if table_path.exists() and any(path and path.samefile(table_path) for path in files):
        raise UserError(f"{table_path} would be written over; move it, or give another --out")
    if to != "csv" and files.gradebook is None:
        usual = folder / "gradebook.csv"
        raise UserError(f"{WHERE_TO_GET[to]}, and give it as --gradebook or save it as {usual}")
    gradebook = _read_gradebook(files.gradebook, to, run, column) if files.gradebook else None
    # The tasks are read again one student at a time, so a large class needs little memory.
    results = [read_result(folder, it).model_copy(update={"tasks": {}}) for it in run.students]
    max_score = max((result.max_score for result in results), default=0)
    grades, notes = apply_policy(results, files, gradebook)

    if to == "csv" or gradebook is None:
        filling, table, count = Filling(), final_csv(folder, grades, max_score), len(grades)
    else:
        filling = fill(gradebook, grades, max_score)
        table, count = gradebook.filled(filling.points), len(filling.points)

    if gradebook and all(result.origin.layout == to for result in results):
        archive = out / f"{to}-feedback.zip"
        pages, unsent = pages_by_submission(gradebook, grades, filling.remarks)
        notes["No feedback page, as there is no file to attach it to"] = unsent
    else:
        archive = out / "feedback.zip"
        pages = pages_by_student(grades, filling.remarks)

    write_atomically(archive, feedback_zip(folder, run.title, pages))
    write_atomically(table_path, table)
    failed = [grade.person for grade in grades if grade.score is None]
    return Summary(
        read=files,
        written={table_path: f"students: {count}", archive: f"pages: {len(pages)}"},
        notes=notes | filling.notes,
        left_out={GRADER_FAILED: failed, NO_ROW: filling.without_row},
        unmatched=run.unmatched,
    )


def _read_gradebook(path: Path, to: str, run: RunRecord, column: str | None) -> Gradebook:
    named = [re.escape(words(column))] if column else []
    sheet = Sheet(path, canvas.ABOUT_STUDENT, moodle.ABOUT_STUDENT, *named)
    is_canvas = sheet.columns("id") and sheet.columns("section")
    if to == "moodle" and is_canvas:
        raise UserError(f"{path} is a Canvas gradebook; use --to canvas")
    if to == "canvas" or is_canvas:
        return canvas.CanvasGradebook(sheet, run, column)
    return moodle.MoodleWorksheet(sheet, column)
