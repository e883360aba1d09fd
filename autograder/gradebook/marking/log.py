"""`marks.csv.log`: each save of the app, so that one which a spreadsheet undid is noticed.

A save writes its number into every row. A spreadsheet that was left open writes back an earlier
number, but a file that was edited on purpose keeps the latest.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from pydantic import ValidationError

from assignment.spec.records import Record

Key = tuple[str, str]  # the student and the item


@dataclass(frozen=True)
class Entry:
    """What a row says about one submission. The last five are the app's own columns."""

    points: Decimal
    comment: str
    reused: str = ""  # the ids of comments
    start: str = ""  # the points that those comments were added to
    mistake: str = ""
    digest: str = ""
    out_of: Decimal | None = None

    def is_out_of(self, most: Decimal) -> bool:
        """A row that does not say, such as one that was typed by hand, is taken to be."""
        return self.out_of in (None, most)


class Save(Record):
    number: int
    changes: tuple[tuple[Key, Entry | None], ...]  # None takes a mark away


def log_of(marks: Path) -> Path:
    return marks.with_name(f"{marks.name}.log")


def read_saves(marks: Path) -> list[Save]:
    saves = []
    for line in content_of(log_of(marks)).split(b"\n"):
        with suppress(ValidationError):  # a kill can cut a line short
            saves.append(Save.model_validate_json(line))
    return saves


def log_save(marks: Path, save: Save) -> None:
    with log_of(marks).open("ab") as log:
        log.write(b"\n" + save.model_dump_json(exclude_defaults=True).encode())


def content_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
