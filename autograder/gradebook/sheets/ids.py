"""Students' ids: which columns hold them, and which ones are the same."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from assignment.errors import UserError
from autograder.gradebook.sheets.sheet import Row, Sheet
from autograder.spec.results import StudentResult

ID = (
    r"(?!.*\b(group|team|section|course|class|assignment|ta)\b)"
    r"(students?|user|sid|uid|identifier|github|(\w+ ){0,3}(id|(student|user|net)id|login|"
    r"user ?name|e ?mail( address)?)|(student|id|matriculation) (number|no))"
)
NAME = r"((student|full) )?name"
NAME_PARTS = (r"(first|given) ?name", r"(last|family) ?name|surname")
GROUP = r"(group|team)( name)?"
SECTION = r"(lab |course )?sections?( (name|id|number|no))?"
TA = r"(ta|teaching assistant)( name)?"
NO_GROUP = ("none", "n/a", "no group")

Source = Literal["download", "roster", "gradebook"]


@dataclass(frozen=True, eq=False)
class Identity:
    """One student as one source lists them: a row of a sheet, or a submission."""

    source: Source
    ids: dict[str, str]  # by kind, which is the name of the column; the main one comes first
    name: str = ""
    group: str = ""
    row: Row | None = None
    result: StudentResult | None = None
    whole_group: bool = False  # Moodle's one copy of a group's work, under the group's own id
    has_submitted: bool = False  # according to the gradebook
    has_extension: bool = False  # likewise
    time_column: int | None = None  # of `row`, if it says when the work was handed in
    section: str = ""
    ta: str = ""

    def __str__(self) -> str:
        return str(self.row or f"the submission {next(iter(self.ids.values()))}")


class IdIndex:
    """Finds ids that a spreadsheet has changed: other letter case, or no leading zeros."""

    def __init__(self) -> None:
        self._identities: dict[str, list[tuple[str, Identity]]] = defaultdict(list)

    def add(self, identity: Identity) -> None:
        for kind, value in identity.ids.items():
            self._identities[_loosely(value)].append((kind, identity))

    def find(self, value: str) -> list[tuple[str, Identity]]:
        """Who has this id, and as which kind. If 007 and 7 are both ids, the exact one counts."""
        found = self._identities.get(_loosely(value), [])
        exact = {(identity.source, kind) for kind, identity in found if identity.ids[kind] == value}
        return [
            (kind, identity)
            for kind, identity in found
            if identity.ids[kind] == value or (identity.source, kind) not in exact
        ]


def id_columns(sheet: Sheet) -> list[int]:
    columns = sheet.columns(ID)
    if not columns:
        raise sheet.lacks("a column of ids, headed student, id, login or email")
    # The first is the main one. Beside another id, `student` often holds names.
    return sorted(columns, key=lambda at: (_holds_names(sheet, at), "mail" in sheet.names[at]))


def naming_columns(sheet: Sheet) -> tuple[list[int], list[int]]:
    """The columns that say whom a row of a policy file is about: ids, or else a group."""
    groups = sheet.columns(GROUP)
    return id_columns(sheet) if sheet.columns(ID) or not groups else [], groups


def ids_in(sheet: Sheet, row: Row, *choices: list[int]) -> dict[str, str]:
    """Of several choices of columns, the first that the row fills in counts."""
    columns = next((each for each in choices if any(map(row.cell, each))), [])
    ids = {sheet.names[at]: _as_typed(row, row.cell(at)) for at in columns if row.cell(at)}
    if not ids:
        raise UserError(f"{row} names no student")
    return ids


def names_in(sheet: Sheet) -> list[str]:
    """The name in each row."""
    columns = (
        sheet.columns(NAME)[:1]
        or [column for part in NAME_PARTS for column in sheet.columns(part)[:1]]
        or [column for column in sheet.columns(ID) if _holds_names(sheet, column)][:1]
    )
    return [" ".join(map(row.cell, columns)).strip() for row in sheet.rows]


def letters(name: str) -> str:
    """What is left of a name after an LMS has made a file name of it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def group_key(name: str) -> str:
    """The same for `02` and `2`, but not for `1-12` and `11-2`. Empty for no group."""
    if name.isdigit():
        return name.lstrip("0") or "0"
    return (
        "" if name.casefold() in NO_GROUP else letters(re.sub(r"(?<=\d)[-._ ]+(?=\d)", "x", name))
    )


def _holds_names(sheet: Sheet, column: int) -> bool:
    is_student = sheet.names[column] in ("student", "students")
    return is_student and any(" " in row.cell(column) for row in sheet.rows)


def _as_typed(row: Row, cell: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
        raise UserError(f"{row}: a spreadsheet has cut an id down to {cell}; format ids as text")
    # The ways to keep an id as text in a spreadsheet, and an id that was saved as a decimal.
    wrapped = re.fullmatch(r"""="(.+)"|'(.+)|(\d+)[.,]00?""", cell)
    return wrapped[wrapped.lastindex or 0] if wrapped else cell


def _loosely(value: str) -> str:
    value = unicodedata.normalize("NFKC", value).casefold()
    return value.lstrip("0") if value.isdigit() else value


def refuse_repeats(identities: Sequence[Identity]) -> None:
    first: dict[tuple[str, str], Identity] = {}
    for identity in identities:
        kind, value = next(iter(identity.ids.items()))
        twin = first.setdefault((kind, value.casefold()), identity)
        if twin is not identity and twin.row:
            raise UserError(f"{identity}: {value!r} is also in row {twin.row.number}; keep one")
