"""All of `autograder export`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.text import shell_word
from autograder.gradebook.export.feedback_zip import (
    Page,
    feedback_zip,
    pages_by_student,
    pages_by_submission,
)
from autograder.gradebook.export.grade_column import KEPT, fill_column, without_excused
from autograder.gradebook.export.summary import ExportSummary
from autograder.gradebook.export.table import final_csv
from autograder.gradebook.lms.gradebook import Gradebook
from autograder.gradebook.lms.reading import read_gradebook
from autograder.gradebook.marking.comments import COMMENTS, Comments
from autograder.gradebook.marking.files import MarksFiles
from autograder.gradebook.marking.log import log_of
from autograder.gradebook.policy.columns import read_policy_sheets
from autograder.gradebook.policy.files import PolicyFiles
from autograder.gradebook.policy.final_grades import ZEROS, Edits, apply_policy
from autograder.gradebook.policy.graded_class import GradedClass
from autograder.gradebook.policy.grades import UNMARKED, Grade
from autograder.gradebook.policy.sections import EVERYONE, Selection

WHERE_TO_GET = {
    "canvas": "export the gradebook from Canvas",
    "moodle": "download the assignment's grading worksheet from Moodle",
}
BY_STUDENT = "feedback.zip"
DAMAGED = "NO GRADE, as their result is missing or damaged; grade again"
NO_FEEDBACK = "NO FEEDBACK, as it could not be written"


def export_class(
    folder: Path,
    to: str,
    given: PolicyFiles,
    column: str | None = None,
    out: Path | None = None,
    selection: Selection = EVERYONE,
) -> ExportSummary:
    """Nothing is written until every file has been read and found sound."""
    graded = GradedClass(folder)
    files, out = given.or_in(folder), out or folder / "export"
    table_path = out / ("final-grades.csv" if to == "csv" else f"{to}-grades.csv")
    if table_path.exists() and any(path.samefile(table_path) for path in files.paths):
        raise UserError(f"{table_path} would be written over; move it, or give another --out")
    if to != "csv" and files.gradebook is None:
        usual = folder / "gradebook.csv"
        raise UserError(f"{WHERE_TO_GET[to]}, and give it as --gradebook or save it as {usual}")
    book = read_gradebook(files.gradebook, graded.run, to, column) if files.gradebook else None
    summary = ExportSummary(files, {"Not read": files.unread_in(folder)})
    sheets = read_policy_sheets(files)
    graded.identify(sheets.get("roster"), book)
    grades, notes = apply_policy(graded, files, sheets, _as_in_the_app(graded, files), selection)
    summary.notes |= notes
    if book and to != "csv":
        points = fill_column(book, grades, graded.max_score, summary)
        table, count = book.upload(points), len(points)
        archives = _archives_for(book, grades, table_path, summary)
    else:
        grades = without_excused(book, grades, summary) if book else grades
        table, count = final_csv(folder, grades, graded.max_score), len(grades)
        archives = {out / BY_STUDENT: pages_by_student(grades)}
    kept = summary.notes.get(KEPT, ())
    summary.notes[ZEROS] = [person for person in notes[ZEROS] if person not in kept]

    write_atomically(table_path, table)
    summary.written[table_path] = f"students: {count}"
    for path, pages in archives.items():
        content, faults = feedback_zip(folder, graded.run.title, pages)
        write_atomically(path, content)
        summary.written[path] = f"pages: {len(pages) - len(faults)}"
        summary.left_out[NO_FEEDBACK] += faults
    for grade in grades:
        if grade.score is None:
            summary.left_out[f"NO GRADE, as {grade.why_none}"].append(grade.person)
    if graded.run.in_course:
        summary.warnings.append(
            "these grades lack the marks from nbgrader's formgrader. `nbgrader export` has those"
        )
    elif any(grade.why_none.startswith(UNMARKED) for grade in grades):
        summary.warnings.append(
            f"marks are missing. Give them in: autograder review {shell_word(folder)}"
        )
    summary.left_out[DAMAGED] += graded.damaged
    summary.notes["Files that were not graded"] = graded.run.unmatched
    return summary


def _as_in_the_app(graded: GradedClass, files: PolicyFiles) -> Edits:
    """The app would stop at marks that were written over, and rewrite those that an edit missed."""
    comments = graded.folder / COMMENTS
    if not any(path.exists() for path in (comments, *map(log_of, files.all_marks))):
        return {}
    marks = MarksFiles(files.all_marks, graded)
    marks.refuse_loss()
    edits = Comments(comments, graded.run.questions).edits_to(marks)
    return {key: (entry.points, entry.comment) for key, entry in edits.items()}


def _archives_for(
    book: Gradebook, grades: Sequence[Grade], table: Path, summary: ExportSummary
) -> dict[Path, list[Page]]:
    """Feedback that the LMS cannot attach to a submission goes into an archive of its own."""
    for_lms, by_student = table.parent / f"{book.layout}-feedback.zip", table.parent / BY_STUDENT
    attached, others = pages_by_submission(book, grades)
    if any(grade.score is not None for grade in grades):
        summary.steps = book.steps(table, for_lms if attached else None)
    # An earlier export's archive is emptied, so that nobody uploads it by mistake.
    archives = {for_lms: attached} if attached or for_lms.exists() else {}
    if loose := pages_by_student(others):
        archives[by_student] = loose
        note = f"{book.layout.title()} cannot attach their feedback, so send it from {by_student}"
        summary.notes[note] = [grade.person for grade in others if grade.score is not None]
    return archives
