"""Canvas's gradebook CSV, and the names that its feedback upload understands."""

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
from autograder.review.feedback_files import WRITERS
from autograder.spec.results import ClassRecord, StudentResult

OTHER_IDS = r"sis user id|sis login id|integration id"
ABOUT_STUDENT = rf"student|last ?name|first ?name|id|{OTHER_IDS}|section|root account"
TOTALS = r"(.* )?(current|final|override) (score|points|grade|status)"
ASSIGNMENT_ID = re.compile(r" *\((\d+)\)$")
ANONYMOUS = (
    "Canvas skips the grades of an anonymous assignment until it is posted. Post it, or switch "
    "off anonymous grading, before you import."
)


class CanvasGradebook(Gradebook):
    layout = "canvas"
    id_kind = "id"
    takes_extra_credit = True
    separators = ",;"

    def __init__(self, sheet: Sheet, run: ClassRecord, column: str | None) -> None:
        self.sheet, self._run, self._wanted = sheet, run, column
        main = sheet.column("id")
        if main is None:
            raise sheet.lacks("the column ID of a gradebook exported from Canvas")
        columns = [main, *sheet.columns(OTHER_IDS)]
        section = sheet.first_column("section")
        self.identities = [
            Identity(
                "gradebook", ids_in(sheet, row, columns), name, row=row, section=row.cell(section)
            )
            for row, name in zip(sheet.rows, names_in(sheet), strict=True)
            if any(map(row.cell, columns)) and not _is_points_row(row)
        ]
        refuse_repeats(self.identities)
        self._points_row = next(filter(_is_points_row, sheet.rows), None)

    @cached_property
    def column(self) -> int:
        others = self.sheet.columns(f"{ABOUT_STUDENT}|{TOTALS}|")
        headers = {
            at: header
            for at, header in enumerate(self.sheet.header)
            if at not in others and "read only" not in words(self._points_in(at))
        }
        found = _named(headers, self._wanted) if self._wanted else _of_lab(headers, self._run)
        if len(found) != 1:
            raise UserError(
                f"{self.sheet.path} has {'several columns' if found else 'no column'} for "
                f"{self._wanted or self._run.title!r}; give --column one of: "
                + listed([repr(headers[at]) for at in found or headers], 40)
            )
        return found[0]

    def maximum(self, row: Row) -> Decimal | None:
        return parse_cell(self._points_row, self.column, parse_number) if self._points_row else None

    def maximum_as_written(self) -> str:
        return self._points_in(self.column)

    @staticmethod
    def feedback_name(result: StudentResult) -> str | None:
        """Canvas names the feedback after the upload that it is attached to, so the types match."""
        student = re.escape(result.student.removeprefix("anon_"))
        for ending in WRITERS:
            for entry in result.origin.entries:
                match = re.match(rf"(.*?)_({student}_\d+)_", entry)
                if match and entry.lower().endswith(ending):
                    # Canvas takes the first two all-digit fields for the ids, even in a name.
                    name = re.sub(r"(?<![^_])(?=\d+(_|$))", "n", match[1])
                    return f"{name}_{match[2]}_feedback{ending}"
        return None

    def rows_to_upload(self, grades: Mapping[int, str]) -> Iterator[list[str]]:
        """A blank cell would erase a grade, so a student with none from us has no row."""
        columns = [*self.sheet.columns(ABOUT_STUDENT), self.column]
        yield [self.sheet.header[at] for at in columns]
        if self._points_row:
            yield ["    Points Possible", *[""] * (len(columns) - 2), self.maximum_as_written()]
        for row in self.sheet.rows:
            if row.number in grades:
                yield self.cells_to_upload(row, columns, grades[row.number])

    def steps(self, grades: Path, feedback: Path | None) -> list[str]:
        steps = [f"In Grades, choose Import and give {grades}. Read the preview, then save."]
        if feedback:
            steps.append(f"On the assignment's page, choose Re-Upload Submissions: {feedback}")
        return steps

    def warnings(self) -> Iterator[str]:
        title = self.sheet.header[self.column]
        if "final" in title.casefold():
            yield (
                f'Canvas may skip {title!r}, because its title holds "final". If the preview shows '
                "no changes, rename the assignment and export its gradebook again."
            )
        if any("hidden from" in row.cell(self.column).casefold() for row in self.sheet.rows):
            yield ANONYMOUS

    def _points_in(self, column: int) -> str:
        return self._points_row.cell(column) if self._points_row else ""


def _is_points_row(row: Row) -> bool:
    return any(words(cell) == "points possible" for cell in row.cells)


def _title(header: str) -> str:
    return words(ASSIGNMENT_ID.sub("", header))


def _named(headers: dict[int, str], wanted: str) -> list[int]:
    """By the whole header, the title alone or Canvas's number for the assignment."""
    return [
        at
        for at, header in headers.items()
        if words(wanted) in (words(header), _title(header), *ASSIGNMENT_ID.findall(header))
    ]


def _of_lab(headers: dict[int, str], run: ClassRecord) -> list[int]:
    """The whole title wins. Otherwise `Lab 1: digits` (mnist) is "Lab 1", "MNIST" or both,
    unless another column such as "Lab 1 report" could be meant too."""
    titles = {at: _title(header) for at, header in headers.items()}
    if exact := [at for at, title in titles.items() if title == words(run.title)]:
        return exact
    short, name = words(run.title.partition(":")[0]), words(run.lab)
    near = [at for at, it in titles.items() if f" {short} " in f" {it} " or name in it.split()]
    sure = (short, name, f"{short} {name}")
    return near if len(near) > 1 else [at for at in near if titles[at] in sure]
