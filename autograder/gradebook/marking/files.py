"""The rows of `marks.csv` and of other TAs' files, kept so that they can be written back whole."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.text import listed, number
from autograder.gradebook.marking.log import Entry, Key, Save, content_of, log_save, read_saves
from autograder.gradebook.policy import marks
from autograder.gradebook.policy.graded_class import GradedClass
from autograder.gradebook.policy.marks import (
    OUT_OF,
    SAVE_NUMBER,
    Marks,
    MarksSheet,
    as_text_cell,
)
from autograder.gradebook.sheets.sheet import Sheet
from autograder.gradebook.sheets.values import DECIMAL

MOST_NAMED = 20
TEXT_COLUMNS = ("reused", "start", "mistake", "digest")  # each is the field of an `Entry` too


@dataclass(eq=False)
class Line:
    """A row as it is written back. One that cannot be used has no entry, and is kept."""

    path: Path
    cells: list[str]
    keys: Sequence[Key] = ()
    entry: Entry | None = None
    problem: str = ""


class MarksFile:
    def __init__(self, path: Path, graded: GradedClass) -> None:
        saves = read_saves(path)  # before the file, which a save writes first
        self.path, self.content = path, content_of(path)
        self.save_number = 0
        self.header = ["student", "item", "points"]
        self._places: dict[str, int | None] = {name: at for at, name in enumerate(self.header)}
        self.lines: list[Line] = []
        self.exceptions: set[Key] = set()  # with a member's own row, which the app leaves alone
        if self.content.removeprefix(b"\xef\xbb\xbf").strip():
            self._read(graded)
        missed = [save for save in saves if save.number > self.save_number] if path.exists() else []
        self.missed = dict(change for save in missed for change in save.changes)
        self.save_number = max([self.save_number, *(save.number for save in saves)])

    def _read(self, graded: GradedClass) -> None:
        sheet = MarksSheet(Sheet(self.path, *marks.COLUMNS), graded.people, Marks(graded.items))
        self.header, self._places = list(sheet.header), dict(sheet.places)
        for row in sheet.rows:
            line = Line(self.path, [_harmless(cell) for cell in row.cells])
            self.lines.append(line)
            if digits := re.match(r"\d{1,9}", sheet.cell(row, SAVE_NUMBER)):
                self.save_number = max(self.save_number, int(digits[0]))
            try:
                item, named = sheet.item_in(row), sheet.people_in(row)
                keys = list(dict.fromkeys((it.result.student, item) for it in named if it.result))
                line.keys = [] if sheet.is_exception(named) else keys
                if mark := sheet.mark_in(row, item):
                    more = {name: sheet.cell(row, name) for name in TEXT_COLUMNS}
                    line.entry = Entry(mark.points, mark.comment, **more, out_of=mark.out_of)
                    self.exceptions.update(set(keys).difference(line.keys))
            except UserError as error:
                line.problem = str(error)

    def new_line(self, key: Key, entry: Entry, earlier: Line | None) -> Line:
        """What the TA keeps in columns of their own is taken over from the `earlier` line."""
        values = {"student": _harmless(key[0]), "item": key[1]}
        values |= {"points": number(entry.points), "comment": as_text_cell(entry.comment)}
        values |= {name: _harmless(getattr(entry, name)) for name in TEXT_COLUMNS}
        values[OUT_OF] = "" if entry.out_of is None else number(entry.out_of)
        cells = dict(enumerate(earlier.cells if earlier else ()))
        if (check := self._places.get("check")) is not None:
            cells[check] = ""
        cells |= {self._place(name): value for name, value in values.items()}
        return Line(self.path, [cells.get(at, "") for at in range(len(self.header))], [key], entry)

    def _place(self, name: str) -> int:
        place = self._places.get(name)
        if place is None:
            place = self._places[name] = len(self.header)
            self.header.append(name)
        return place

    def write(self, lines: list[Line], changes: Mapping[Key, Entry | None]) -> None:
        self.save_number += 1
        text, place, stamp = io.StringIO(), self._place(SAVE_NUMBER), str(self.save_number)
        for line in lines:
            line.cells += [""] * (len(self.header) - len(line.cells))
            line.cells[place] = stamp
        csv.writer(text).writerows([map(_harmless, self.header), *(line.cells for line in lines)])
        # Without a byte order mark, Excel does not read the file as UTF-8.
        content = text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
        write_atomically(self.path, content)
        self.lines, self.content, self.missed = lines, content, {}
        if changes:
            log_save(self.path, Save(number=self.save_number, changes=tuple(changes.items())))


class MarksFiles:
    """All the files as one table. New marks go into the first."""

    def __init__(self, paths: Iterable[Path], graded: GradedClass) -> None:
        self.files = [MarksFile(path, graded) for path in paths]
        self.by_key: dict[Key, list[Line]] = defaultdict(list)
        for line in (line for file in self.files for line in file.lines):
            for key in line.keys:
                self.by_key[key].append(line)
        self.lost = {
            (student, item): entry
            for file in self.files
            for (student, item), entry in file.missed.items()
            if student in graded.students and item in graded.students[student].items
            if not self._holds((student, item), entry)
        }

    def _holds(self, key: Key, entry: Entry | None) -> bool:
        said = {(it.points, it.comment) for it in self.entries(key)}
        return (entry.points, entry.comment) in said if entry else not said

    @property
    def loss(self) -> str:
        """Names the app's changes that an older copy of a file has undone, if there are any."""
        if not self.lost:
            return ""
        path = next(file.path for file in self.files if file.missed)
        changes = [
            f"{item} of {student} ({number(entry.points) if entry else 'unmarked'})"
            for (student, item), entry in self.lost.items()
        ]
        return (
            f"{path.name} was emptied, or replaced by an older copy, as a spreadsheet that was "
            f"left open does. These marks of the app are gone: {listed(changes, MOST_NAMED)}"
        )

    def refuse_loss(self) -> None:
        if self.lost:
            raise UserError(
                f"{self.loss}. Close the spreadsheet. Then, on the class page of `autograder "
                "review`, put them back or keep the file as it is"
            )

    def settle_loss(self, put_back: bool) -> None:
        lost, self.lost = self.lost, {}
        if put_back:
            self.save(lost)
        for file in self.files:
            if file.missed:  # what it holds now becomes the latest save
                held = {key: next(iter(self.entries(key)), None) for key in file.missed}
                file.write(file.lines, held)

    def are_as_on_disk(self, paths: Sequence[Path]) -> bool:
        """Times and sizes would miss two saves in one tick of the clock."""
        known = [(file.path, file.content) for file in self.files]
        return known == [(path, content_of(path)) for path in paths]

    def entries(self, key: Key) -> list[Entry]:
        return [line.entry for line in self.by_key.get(key, ()) if line.entry]

    def agreed(self, key: Key) -> Entry | None:
        """The mark, unless there is none or two rows differ."""
        entries = self.entries(key)
        return entries[0] if len({(it.points, it.comment) for it in entries}) == 1 else None

    def save(self, changes: Mapping[Key, Entry | None]) -> None:
        """The first file is written first, so a kill can leave a conflict but never a gap."""
        if not changes:
            return
        self.refuse_loss()
        own = self.files[0]
        old = {line: None for key in changes for line in self.by_key.get(key, ())}
        successors: dict[Line | None, list[Line]] = defaultdict(list)
        for line in old:  # a group's row may stand for other submissions too
            others = [key for key in line.keys if key not in changes]
            if line.entry:
                successors[None] += [own.new_line(key, line.entry, None) for key in others]
        for key, entry in changes.items():
            lines = (it for it in self.by_key.get(key, ()) if it.path == own.path)
            earlier = next((it for it in lines if len(it.keys) == 1), None)
            if entry:
                successors[earlier].append(own.new_line(key, entry, earlier))

        kept = [it for line in own.lines for it in (successors[line] if line in old else (line,))]
        own.write(kept + successors[None], changes)
        for file in self.files[1:]:
            if any(line.path == file.path for line in old):
                file.write([line for line in file.lines if line not in old], {})
        for line in old:
            for key in line.keys:
                self.by_key[key].remove(line)
        for line in (line for lines in successors.values() for line in lines):
            self.by_key[line.keys[0]].append(line)


def _harmless(cell: str) -> str:
    """A cell that a spreadsheet would not run. Unlike `as_text_cell`, it is safe to repeat."""
    if not cell.startswith(("=", "+", "-", "@")):
        return cell
    is_value = DECIMAL.fullmatch(cell) or re.fullmatch(r'="\w+"', cell)
    return cell if is_value else f"'{cell}"
