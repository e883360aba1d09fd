"""Moodle's grading worksheet, and the names that its feedback upload understands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from assignment.errors import UserError
from assignment.text import listed
from autograder.gradebook.lms.gradebook import Gradebook
from autograder.gradebook.sheets.ids import Identity, ids_in, names_in, refuse_repeats
from autograder.gradebook.sheets.sheet import Row, Sheet, words
from autograder.gradebook.sheets.values import parse_cell, parse_number
from autograder.intake.moodle import GROUP_WORD
from autograder.spec.results import StudentResult

OTHER_IDS = r"id number|e ?mail( address)?|username"
SUBMITTED = r"last modified submission"
ABOUT_STUDENT = rf"identifier|full name|{OTHER_IDS}|group|grade|maximum grade|{SUBMITTED}"
TIME = re.compile(r"-|.{0,40}\d{4}.{0,40}\d.{0,10}")  # a dash stands for never
OVERWRITE = (
    "Allow updating records that have been modified more recently in Moodle than in the spreadsheet"
)


class MoodleWorksheet(Gradebook):
    """In a translated worksheet, `column` names the grade, and the rest is found by place."""

    layout = "moodle"
    id_kind = "identifier"
    takes_extra_credit = False  # Moodle skips a grade over the maximum
    separators = ","

    def __init__(self, sheet: Sheet, column: str | None) -> None:
        self.sheet, self._wanted = sheet, column or "Grade"
        submitted, status = sheet.column(SUBMITTED), sheet.column("status")
        group = sheet.first_column(GROUP_WORD.pattern)
        identifier, others = sheet.column("identifier") or 0, sheet.columns(OTHER_IDS)
        self.identities = []
        for row, name in zip(sheet.rows, names_in(sheet), strict=True):
            participant = re.fullmatch(r"\D*(\d+)\D*", row.cell(identifier))
            if participant is None:
                raise UserError(f"{row} has no Identifier such as 'Participant 5521'")
            ids = ids_in(sheet, row, others) if any(map(row.cell, others)) else {}
            ids = {self.id_kind: participant[1]} | ids
            identity = Identity(
                "gradebook",
                ids,
                name,
                row.cell(group),
                row,
                has_submitted=row.cell(status).startswith("Submitted"),
                has_extension="Extension granted" in row.cell(status),
                time_column=None if row.cell(submitted) == "-" else submitted,
            )
            self.identities.append(identity)
        refuse_repeats(self.identities)

    @cached_property
    def column(self) -> int:
        column = self.sheet.column(re.escape(words(self._wanted)))
        if column is None:
            raise self.sheet.lacks(
                f"the column {self._wanted} of Moodle's grading worksheet "
                "(in another language, name it with --column)"
            )
        return column

    @cached_property
    def _maximum_column(self) -> int | None:
        if words(self._wanted) != "grade":
            return self.column + 1
        if self.sheet.columns("scale"):
            raise UserError(f"{self.sheet.path} is for a scale; set the assignment to use points")
        return self.sheet.column("maximum grade")

    def maximum(self, row: Row) -> Decimal | None:
        maximum = parse_cell(row, self._maximum_column, parse_number)
        if maximum is None and self._maximum_column is not None:
            raise UserError(f"{row} has no maximum grade")
        return maximum

    def maximum_as_written(self) -> str:
        return self.sheet.rows[0].cell(self._maximum_column) if self.sheet.rows else ""

    def rows_to_upload(self, grades: Mapping[int, str]) -> Iterator[list[str]]:
        """Moodle skips a blank grade, and writes back every feedback column that it is given."""
        columns = [at for at in range(len(self.sheet.header)) if at not in self._feedback_columns]
        yield [self.sheet.header[at] for at in columns]
        for row in self.sheet.rows:
            yield self.cells_to_upload(row, columns, grades.get(row.number, ""))

    @cached_property
    def _feedback_columns(self) -> list[int]:
        """In any language they follow the time of the last grade, the last column of times."""
        sheet = self.sheet
        after_grade = range(self.column + 1, len(sheet.header))
        times = sheet.columns("last modified grade") or [
            at for at in after_grade if all(TIME.fullmatch(row.cell(at)) for row in sheet.rows)
        ]
        later = [at for at in after_grade if times and at > times[-1]]
        return sorted(
            {*later, *sheet.columns("feedback comments")} - {*sheet.columns(ABOUT_STUDENT)}
        )

    def steps(self, grades: Path, feedback: Path | None) -> list[str]:
        first = (
            f'First choose "Upload grading worksheet" and give {grades}. Moodle skips each student '
            "whose grade or feedback has changed since you downloaded the worksheet, even through "
            f'an earlier upload, unless you tick "{OVERWRITE}".'
        )
        then = f'Only then choose "Upload multiple feedback files in a zip" and give {feedback}'
        return [first, then] if feedback else [first]

    def warnings(self) -> Iterator[str]:
        can_change = self.sheet.column("grade can be changed")
        locked = [
            it.name or str(it)
            for it in self.identities
            if it.row and it.row.cell(can_change) == "No"
        ]
        if locked:
            yield f"Moodle skips locked or overridden grades. Unlock those of: {listed(locked, 20)}"
        for at in self._feedback_columns:
            if any(row.cell(at) for row in self.sheet.rows):
                yield (
                    f"The column {self.sheet.header[at]!r} is left out of the upload, so Moodle "
                    "keeps the text that it has. To send a comment, put it in marks.csv."
                )

    @staticmethod
    def feedback_name(result: StudentResult) -> str | None:
        for entry in result.origin.entries:
            if match := re.match(r"([^/]*?_assignsubmission_(?:file|onlinetext))(.*)", entry):
                prefix, rest = match.groups()
                is_folder = rest in ("", "_")
                return f"{entry}/feedback.html" if is_folder else f"{prefix}_feedback.html"
        return None
