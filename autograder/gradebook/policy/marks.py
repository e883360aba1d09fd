"""`marks.csv`: the points that staff give a question, or a check in place of the grader's."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from typing import NamedTuple

from assignment.errors import UserError
from assignment.text import listed, number
from autograder.gradebook.policy.people import People, Person
from autograder.gradebook.sheets.ids import GROUP, ID, ids_in, naming_columns
from autograder.gradebook.sheets.sheet import Row, Sheet
from autograder.gradebook.sheets.values import parse_cell, parse_number, rounded

ITEM_PARTS = (r"items?|questions?|tasks?", r"checks?")
POINTS = r"points?|marks?|score"
COMMENT = r"comments?|reason|notes?"
OUT_OF = "marked out of"
APP_COLUMNS = ("reused", "start", "mistake", "digest", OUT_OF)  # what the marking app adds
SAVE_NUMBER = "save number"  # the app writes that of its latest save into every row
COLUMNS = (ID, GROUP, *ITEM_PARTS, POINTS, COMMENT, *APP_COLUMNS, SAVE_NUMBER)
# What a spreadsheet would take for a formula, a number or a date, were it not for an apostrophe.
NOT_TEXT = re.compile(r"'*([=+@-]|[\d .,:/%-]+$)")
MOST_CONFLICTS = 20


class Item(NamedTuple):
    """A question or a check. It has no score until it is marked, or if the grader failed on it."""

    score: Decimal | None
    max_score: Decimal


class Mark(NamedTuple):
    points: Decimal
    comment: str
    row: Row
    is_change: bool = False  # an adjustment to the item, which cannot take it past its maximum
    digest: str = ""  # of the work as it was marked, if the app made the mark
    out_of: Decimal | None = None  # the item's points at that time

    def score_for(self, item: Item) -> Decimal:
        if not self.is_change:
            return self.points
        return max(Decimal(0), min(item.max_score, (item.score or 0) + self.points))


def is_question(item: str) -> bool:
    """A check's item is named `Task/check`, and a question's name holds no slash."""
    return "/" not in item


def short_digest(*parts: str) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "x" + hashlib.sha256(ascii(parts).encode()).hexdigest()[:10]


class Marks:
    """Everyone's marks by item. `items` are those of the lab."""

    def __init__(self, items: dict[str, Item]) -> None:
        self.items = items
        self.given: dict[Person, dict[str, Mark]] = defaultdict(dict)
        self.exceptions: set[tuple[Person, str]] = set()  # a member's own, and not their group's
        self._names = {name.casefold(): name for name in items}

    def read(self, sheets: Iterable[Sheet], people: People) -> None:
        """Combine the files of several TAs. Every conflict is named at once."""
        conflicts, shared = [], []
        for sheet in (MarksSheet(each, people, self) for each in sheets):
            for row in sheet.rows:
                named, item = sheet.people_in(row), sheet.item_in(row)
                mark = sheet.mark_in(row, item)
                if mark is None:
                    continue
                if sheet.is_exception(named):
                    self.exceptions.add((named[0], item))
                    conflicts.append(self._give(named[0], item, mark))
                else:
                    shared += [(person, item, mark) for person in named]
        conflicts += [self._give(*each) for each in shared if each[:2] not in self.exceptions]
        if conflicts := list(filter(None, conflicts)):
            more = len(conflicts) - MOST_CONFLICTS
            lines = conflicts[:MOST_CONFLICTS] + [f"and {more} more conflicts"] * (more > 0)
            raise UserError("\n".join(lines))

    def add(self, person: Person, typed_item: str, mark: Mark) -> None:
        item = self.item(mark.row, typed_item)
        self.require_in_range(item, mark)
        if is_question(item) and mark.points < 0:  # it would stand in for a mark of 0
            raise UserError(
                f"{mark.row} takes points from the question {item}. Lower its mark in marks.csv, "
                "or leave this row's item empty"
            )
        if conflict := self._give(person, item, mark):
            raise UserError(conflict)

    def require_in_range(self, item: str, mark: Mark) -> None:
        most = rounded(self.items[item].max_score)
        if not (-most if mark.is_change else 0) <= mark.points <= most:
            raise UserError(
                f"{mark.row}: {item} is out of {number(most)}, so it cannot get "
                f"{number(mark.points)}. For a bonus or a penalty, add a row that names no item "
                "to adjustments.csv"
            )

    def _give(self, person: Person, item: str, mark: Mark) -> str:
        """Returns the conflict, if the item already has another mark."""
        earlier = self.given[person].setdefault(item, mark)
        if earlier._replace(row=mark.row, digest=mark.digest, out_of=mark.out_of) == mark:
            return ""
        how = f"{number(earlier.points)} points there and {number(mark.points)} here"
        how = "another comment" if earlier.points == mark.points else how
        return f"{mark.row}: {item} of {person} is also in {earlier.row}, with {how}; keep one"

    def item(self, row: Row, typed: str) -> str:
        key = "".join(typed.split()).casefold()
        if key in self._names:
            return self._names[key]
        close = get_close_matches(key[:100], self._names, n=1)
        guess = f" (did you mean {self._names[close[0]]}?)" if close else ""
        questions = list(filter(is_question, self.items))
        raise UserError(
            f"{row}: there is no item {typed!r}{guess}. An item in marks.csv is a check, written "
            f"as Task/check, or a question that has points ({listed(questions) or 'there is none'}"
            "). If the rubric has changed, grade again first"
        )


class MarksSheet:
    """One file of marks. `places` are its columns, by the names that we give them."""

    def __init__(self, sheet: Sheet, people: People, marks: Marks) -> None:
        self._sheet, self._people, self._marks = sheet, people, marks
        self.header, self.rows = sheet.header, sheet.rows
        self._item_columns = parts = item_columns(sheet)
        if sheet.column(POINTS) is None or not parts:
            raise sheet.lacks("the columns student, item and points")
        people.refuse_rows_above_header(sheet)
        self._naming = naming_columns(sheet)
        self.places = {
            "student": sheet.first_column("students?"),
            "item": parts[0],
            "check": parts[1] if len(parts) > 1 else None,
            "points": sheet.column(POINTS),
            "comment": comment_column(sheet),
            **{name: sheet.column(name) for name in (*APP_COLUMNS, SAVE_NUMBER)},
        }

    def cell(self, row: Row, name: str) -> str:
        return row.cell(self.places[name])

    def people_in(self, row: Row) -> list[Person]:
        """The app marks a submission, so its rows count for everyone who shares that."""
        ids = ids_in(self._sheet, row, *self._naming)
        sharing = self.cell(row, "digest") and self._people.sharing(ids.get("student", ""))
        named = sharing or self._people.named_in(row, ids)
        if self.cell(row, "digest") and len(named) == 1:  # the work may be under another id by now
            return self._people.with_partners(named[0])
        return named

    def is_exception(self, named: list[Person]) -> bool:
        """Whether a row is for one member of a group, who may be the one who uploaded its work."""
        return len(named) == 1 and len(self._people.with_partners(named[0])) > 1

    def item_in(self, row: Row) -> str:
        return self._marks.item(row, item_in(row, self._item_columns))

    def mark_in(self, row: Row, item: str) -> Mark | None:
        """A question with empty points is one that is still to be marked."""
        points = parse_cell(row, self.places["points"], parse_number)
        if points is None:
            if not is_question(item):
                raise UserError(f"{row} gives no points for {item}")
            return None
        comment = comment_in(row, self.places["comment"])
        out_of = parse_cell(row, self.places[OUT_OF], parse_number)
        mark = Mark(rounded(points), comment, row, digest=self.cell(row, "digest"), out_of=out_of)
        self._marks.require_in_range(item, mark)
        return mark


def item_columns(sheet: Sheet) -> list[int]:
    """`Task/check` may be in one column or in two."""
    return [at for at in map(sheet.column, ITEM_PARTS) if at is not None]


def item_in(row: Row, columns: list[int]) -> str:
    return "/".join(filter(None, map(row.cell, columns)))


def comment_column(sheet: Sheet) -> int | None:
    """Students read the comment, so of several such columns only `comment` is taken for it."""
    return sheet.column("comments?" if sheet.columns("comments?") else COMMENT)


def comment_in(row: Row, column: int | None) -> str:
    text = row.cell(column)
    if text.isdigit():
        raise UserError(f"{row}: the comment is just {text}; has a decimal comma split the points?")
    return plain_lines(text.removeprefix("'") if NOT_TEXT.match(text) else text)


def as_text_cell(text: str) -> str:
    """The cell that `comment_in` reads as this text."""
    return f"'{text}" if NOT_TEXT.match(text) else text


def plain_lines(text: str) -> str:
    """Browsers and spreadsheets end lines in their own ways."""
    return re.sub(r"\r\n?", "\n", text).strip()
