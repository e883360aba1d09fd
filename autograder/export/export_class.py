"""All of `autograder export`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.text import printable
from autograder.export import canvas, moodle
from autograder.export.feedback_zip import feedback_zip, pages_by_student, pages_by_submission
from autograder.export.filling import Filling, fill
from autograder.export.gradebook import Gradebook
from autograder.export.table import final_csv
from autograder.policy.course import apply_policy
from autograder.policy.files import PolicyFiles
from autograder.policy.people import Person
from autograder.policy.sheet import Sheet, listed, words
from autograder.results import RunRecord, read_result, read_run

WHERE_TO_GET = {
    "canvas": "export the gradebook from Canvas",
    "moodle": "download the assignment's grading worksheet from Moodle",
}


@dataclass(frozen=True)
class Export:
    files: PolicyFiles
    written: dict[Path, int]  # with the number of grades or pages in each
    notes: dict[str, list[Person]]
    left_out: dict[str, list[Person]]  # those whose work got no grade, by the reason

    @property
    def complete(self) -> bool:
        return not any(self.left_out.values())

    def text(self) -> str:
        used = [str(path) for path in self.files if path]
        lines = [f"Read {', '.join(used)}"] if used else []
        lines += [f"Wrote {path} ({count})" for path, count in self.written.items()]
        lines += [
            f"{note}: {listed([str(person) for person in people], 10 if self.complete else 50)}"
            for note, people in (self.notes | self.left_out).items()
            if people
        ]
        if not any(self.files._replace(gradebook=None)):
            lines.append(
                "These are the raw scores. For a roster, a late penalty, extensions and "
                "adjustments, see `autograder export --help`."
            )
        return printable("\n".join(lines))


def export_class(
    folder: Path, to: str, given: PolicyFiles, column: str | None = None, out: Path | None = None
) -> Export:
    """Nothing is written until every file has been read and found sound."""
    run = read_run(folder)
    files = given.or_in(folder)
    if to != "csv" and files.gradebook is None:
        usual = folder / "gradebook.csv"
        raise UserError(f"{WHERE_TO_GET[to]}, and give it as --gradebook or save it as {usual}")
    # The tasks are read again one student at a time, so a large class needs little memory.
    results = [read_result(folder, it).model_copy(update={"tasks": {}}) for it in run.students]
    max_score = max((result.max_score for result in results), default=0)
    gradebook = _read_gradebook(files.gradebook, to, run, column) if files.gradebook else None
    grades, notes = apply_policy(results, files, gradebook)
    grades.sort(key=lambda grade: grade.person.id)

    if to == "csv" or gradebook is None:
        filling, count = Filling(), len(grades)
        table = final_csv(folder, grades, max_score)
    else:
        filling = fill(gradebook, grades, max_score)
        table, count = gradebook.filled(filling.points), len(filling.points)
        if filling.without_row and not any(
            grade.person.result and "gradebook" in grade.person.entries for grade in grades
        ):
            raise UserError(
                f"no submission matches a row of {files.gradebook}: the download has ids such as "
                f"{filling.without_row[0].id!r}. Is it this assignment's? A roster.csv with a "
                "column for each kind of id, and `group` for group work, links the two"
            )

    if gradebook and all(result.origin.layout == to for result in results):
        pages = list(pages_by_submission(gradebook, grades, filling.remarks))
        archive = f"{to}-feedback.zip"
        with_page = {student for _, student, _ in pages}
        notes["No feedback page, as there is no file to attach it to"] = [
            grade.person
            for grade in grades
            if grade.person.result
            and grade.score is not None
            and grade.person.result.student not in with_page
        ]
    else:
        pages = list(pages_by_student(grades, filling.remarks))
        archive = "feedback.zip"

    out = out or folder / "export"
    table_path = out / ("final-grades.csv" if to == "csv" else f"{to}-grades.csv")
    if table_path.exists() and any(path and path.samefile(table_path) for path in files):
        raise UserError(f"{table_path} would be written over; move it, or give another --out")
    write_atomically(out / archive, feedback_zip(folder, run.title, pages))
    write_atomically(table_path, table)
    left_out = {
        "NO GRADE, as the grader failed; grade again, or set a final score in adjustments.csv": [
            grade.person for grade in grades if grade.score is None
        ],
        "NO GRADE, as the gradebook has no row for them": filling.without_row,
    }
    written = {table_path: count, out / archive: len(pages)}
    return Export(files, written, notes | filling.notes, left_out)


def _read_gradebook(path: Path, to: str, run: RunRecord, column: str | None) -> Gradebook:
    named = [re.escape(words(column))] if column else []
    sheet = Sheet(path, canvas.ABOUT_STUDENT, moodle.ABOUT_STUDENT, *named)
    if to == "canvas" or (to == "csv" and sheet.columns("id")):
        return canvas.CanvasGradebook(sheet, run, column)
    if sheet.columns("id") and sheet.columns("section"):
        raise UserError(f"{path} is a Canvas gradebook; use --to canvas")
    return moodle.MoodleWorksheet(sheet, column)
