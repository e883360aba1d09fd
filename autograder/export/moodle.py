"""Moodle's grading worksheet, and the names that its feedback upload understands."""

from __future__ import annotations

import re
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from assignment.errors import UserError
from autograder.export.gradebook import Gradebook
from autograder.policy.ids import Entry, ids_in, names_in
from autograder.policy.people import refuse_repeats
from autograder.policy.sheet import Row, Sheet, words
from autograder.policy.values import Calendar, parse_number, parsed
from autograder.results import StudentResult

OTHER_IDS = r"id number|e ?mail( address)?|username"
SUBMITTED = r"last modified submission"
ABOUT_STUDENT = rf"identifier|full name|{OTHER_IDS}|group|grade|maximum grade|{SUBMITTED}"


class MoodleWorksheet(Gradebook):
    """In a translated worksheet, `column` names the grade, and the rest is found by place."""

    layout = "moodle"
    id_kind = "identifier"
    takes_extra_credit = False  # Moodle skips a grade over the maximum

    def __init__(self, sheet: Sheet, column: str | None) -> None:
        self.sheet, self._wanted = sheet, column or "Grade"
        self._submitted, group = sheet.column(SUBMITTED), sheet.column("group")
        identifier, others = sheet.column("identifier") or 0, sheet.columns(OTHER_IDS)
        self.entries = []
        for row, name in zip(sheet.rows, names_in(sheet), strict=True):
            participant = re.fullmatch(r"\D*(\d+)\D*", row.cell(identifier))
            if participant is None:
                raise UserError(f"{row} has no Identifier such as 'Participant 5521'")
            ids = ids_in(sheet, row, others) if any(map(row.cell, others)) else {}
            ids = {self.id_kind: participant[1]} | ids
            self.entries.append(Entry("gradebook", ids, name, row.cell(group), row))
        refuse_repeats(self.entries)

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
        maximum = parsed(row, self._maximum_column, parse_number)
        if maximum is None and self._maximum_column is not None:
            raise UserError(f"{row} has no maximum grade")
        return maximum

    def maximum_as_written(self) -> str:
        return self.sheet.rows[0].cell(self._maximum_column) if self.sheet.rows else ""

    def submitted_at(self, row: Row, calendar: Calendar) -> datetime | None:
        if row.cell(self._submitted) == "-":
            return None
        return parsed(row, self._submitted, calendar.moment)

    @staticmethod
    def feedback_name(result: StudentResult) -> str | None:
        for entry in result.origin.entries:
            if match := re.match(r"([^/]*?_assignsubmission_(?:file|onlinetext))(.*)", entry):
                prefix, rest = match.groups()
                is_folder = rest in ("", "_")
                return f"{entry}/feedback.html" if is_folder else f"{prefix}_feedback.html"
        return None
