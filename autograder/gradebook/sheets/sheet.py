"""A CSV file as a spreadsheet saved it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from assignment.errors import UserError
from assignment.text import decoded, shortened

MOST_BYTES = 100 * 2**20
ROWS_TO_FIND_HEADER = 25
SEPARATORS = ",;\t|"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# Moodle's worksheet holds whole text submissions in a cell.
csv.field_size_limit(MOST_BYTES)


def words(text: str) -> str:
    """`SIS_User-ID ` becomes `sis user id`."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class Row(NamedTuple):
    path: Path
    number: int  # as a spreadsheet counts, from 1
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def __str__(self) -> str:
        return f"{self.path}, row {self.number}"


class Sheet:
    """A header and its rows. A column is asked for by a pattern over the `words` of its name.

    `expected` are the patterns of the columns that this kind of file may have.
    """

    def __init__(self, path: Path, *expected: str) -> None:
        self.path = path
        self._lines = list(io.StringIO(_read_text(path), newline=""))
        self.separator, header_number = self._find_header(re.compile("|".join(expected)))
        rows = list(self._read_rows())
        header = rows[header_number - 1]
        self.header, self.above_header = header.cells, rows[: header_number - 1]
        self.names = [words(cell) for cell in self.header]
        self.rows = [
            row
            for row in rows[header_number:]
            if row.cells != header.cells and any(map(words, row.cells))
        ]
        width = max(at for at, cell in enumerate(self.header, 1) if cell)
        for row in self.rows:
            if any(row.cells[width:]):
                raise UserError(
                    f"{row} has more cells than the header has names; name the last column, "
                    f"or put quotes around a cell that holds {self.separator!r}"
                )

    def columns(self, pattern: str) -> list[int]:
        return [at for at, name in enumerate(self.names) if re.fullmatch(pattern, name)]

    def first_column(self, pattern: str) -> int | None:
        return next(iter(self.columns(pattern)), None)

    def column(self, pattern: str) -> int | None:
        found = self.columns(pattern)
        if len(found) > 1:
            names = " and ".join(repr(self.header[at]) for at in found)
            raise UserError(f"{self.path}: the columns {names} mean the same; keep one")
        return found[0] if found else None

    def lacks(self, what: str) -> UserError:
        header = shortened(", ".join(filter(None, self.header)), 200)
        return UserError(f"{self.path} needs {what}; its header row reads: {header}")

    def _find_header(self, expected: re.Pattern[str]) -> tuple[str, int]:
        """The separator and the row that show the most expected names.

        `csv.Sniffer` cannot do this: it gives up on a title row, a short row or a single column.
        """
        fits = {}
        for separator in SEPARATORS:
            reader = csv.reader(self._lines, delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):
                for number, cells in enumerate(islice(reader, ROWS_TO_FIND_HEADER), 1):
                    names = [words(cell) for cell in cells if cell.strip()]
                    known = sum(
                        len(name) < 200 and bool(expected.fullmatch(name)) for name in names
                    )
                    if names:
                        fits[separator, number] = (known, len(names), -number)
        if not fits:
            raise UserError(f"{self.path} is empty; it needs a header row")
        return max(fits, key=fits.__getitem__)

    def _read_rows(self) -> Iterator[Row]:
        reader = csv.reader(
            self._lines, delimiter=self.separator, skipinitialspace=True, strict=True
        )
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                yield Row(self.path, number, [cell.strip() for cell in cells])
        except csv.Error as error:
            row = Row(self.path, number + 1, [])
            raise UserError(f"{row}: a quotation mark is out of place ({error})") from error


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise UserError(f"{path} is larger than {MOST_BYTES // 2**20} MB")
    if content.startswith(WORKBOOKS):
        raise UserError(f"{path} is a workbook or an archive; save the sheet as CSV")
    text = decoded(content).replace("\ufeff", "")  # files that were joined each bring their mark
    if "\0" in text:
        raise UserError(f"{path} is not text that we can read; save it as CSV UTF-8")
    return text
