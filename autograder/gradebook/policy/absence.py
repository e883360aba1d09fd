"""Who really handed in nothing. Nobody gets that zero while their work may be somewhere else."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from autograder.gradebook.policy.ids import letters
from autograder.gradebook.policy.people import People, Person
from autograder.gradebook.policy.sheet import words


def with_stray_work(
    absent: Sequence[Person], people: People, strays: Iterable[str]
) -> list[Person]:
    """Those whom a stray file or result names, or whom the LMS lists as having handed in."""
    texts = [*strays, *(f"{person.id} {person.name}" for person in _strangers(people))]
    as_words, as_letters = "|".join(map(_spaced, texts)), "|".join(map(letters, texts))

    def is_named(person: Person) -> bool:
        entries = person.entries.values()
        ids = (value for entry in entries for value in entry.ids.values() if words(value))
        names = (letters(entry.name) for entry in entries if " " in entry.name)
        return (
            any(entry.has_submitted for entry in entries)
            or any(_spaced(value) in as_words for value in ids)
            or any(name in as_letters for name in names if name)
        )

    named = set(filter(is_named, absent))
    groups = {letters(person.group) for person in named if person.group}
    return [person for person in absent if person in named or letters(person.group) in groups]


def doubt_about_zeros(people: People) -> str | None:
    """Why any student with no submission may well have handed something in."""
    authors = [person for person in people if "download" in person.entries]
    strangers = _strangers(people)
    if len(strangers) > len(authors) / 2 or any(
        it.entries["download"].whole_group for it in strangers
    ):
        return f"submissions such as {strangers[0].id} match no student, and may be theirs"
    if any(person.group for person in people):
        return None
    if group := next(filter(_seems_a_canvas_group, authors), None):
        return (
            f"the files of {group.id} seem to be named after a group; add a `group` column to "
            "roster.csv, or give these students a final score in adjustments.csv"
        )
    return None


def _strangers(people: People) -> list[Person]:
    return [person for person in people if list(person.entries) == ["download"]]


def _spaced(text: str) -> str:
    """Whole words without leading zeros, so that `in` finds `418` in `00418.py`."""
    return re.sub(r" 0+(?=\d)", " ", f" {words(text)} ")


def _seems_a_canvas_group(author: Person) -> bool:
    """Canvas names a group's files after the group, and that is all it says of groups."""
    if author.result is None or author.result.origin.layout != "canvas":
        return False
    names = {it.source: sorted(letters(it.name)) for it in author.entries.values() if it.name}
    in_download = names.pop("download", None)
    return bool(in_download and names) and in_download not in names.values()
