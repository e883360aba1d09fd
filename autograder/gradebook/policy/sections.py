"""A part of the class: one section, or the students of one TA."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from assignment.errors import UserError
from assignment.text import listed
from autograder.gradebook.policy.people import Person
from autograder.gradebook.sheets.sheet import words


class Selection(NamedTuple):
    """Each field is named as the roster's column and the `Person`'s property are."""

    section: str | None = None
    ta: str | None = None

    def includes(self, person: Person) -> bool:
        return all(_fits(getattr(person, column), it) for column, it in self._given().items())

    def of(self, people: Sequence[Person]) -> set[Person]:
        """Refuses a selection that fits nobody."""
        for column, wanted in self._given().items():
            known = sorted({getattr(person, column) for person in people} - {""})
            if not any(_fits(value, wanted) for value in known):
                advice = f"there are {listed(known, 30)}" if known else "add that column to it"
                raise UserError(f"nobody in roster.csv has the {column} {wanted!r}; {advice}")
        chosen = set(filter(self.includes, people))
        if people and not chosen:
            raise UserError(f"{self.ta} has no student in the section {self.section!r}")
        return chosen

    def unassigned(self, people: Iterable[Person]) -> list[Person]:
        """Those with work who have no section or TA, and so are in nobody's export."""
        columns = self._given()
        return [it for it in people if it.result and not all(getattr(it, c) for c in columns)]

    def _given(self) -> dict[str, str]:
        return {column: value for column, value in self._asdict().items() if value is not None}


EVERYONE = Selection()


def _fits(value: str, wanted: str) -> bool:
    """Canvas lists a student's several sections as `A, B, and C`."""
    parts = [value, *re.split(",? and |, ", value)] if " and " in value else [value]
    return bool(value) and _plain(wanted) in map(_plain, parts)


def _plain(value: str) -> str:
    """A spreadsheet turns section 01 into 1, or into 1.0."""
    value = value.removesuffix(".0")
    return value.lstrip("0") if value.isdigit() else words(value)
