"""Which students get 0 for handing in nothing, and whose work may only be misplaced."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from autograder.gradebook.policy.classroom import login_of
from autograder.gradebook.policy.people import People, Person
from autograder.gradebook.sheets.ids import group_key, letters
from autograder.gradebook.sheets.sheet import words

STRAY_WORK = (
    "work that may be theirs is not in the class; grade it, or give a final score in "
    "adjustments.csv"
)


@dataclass
class Absences:
    """What becomes of the students with no submission. Any other is graded on their marks alone."""

    doubt: str | None  # why any of them may well have handed something in
    zeros: list[Person] = field(default_factory=list)
    left_blank: list[Person] = field(default_factory=list)  # no grade is due
    withheld: dict[Person, str] = field(default_factory=dict)  # one is due, with why it is unknown


def sort_absent(
    absent: Sequence[Person],
    people: People,
    by_hand: Collection[Person],
    strays: Iterable[str],
    lost: Collection[str],
) -> Absences:
    """`by_hand` have marks or adjustments. `strays` describe work that is not in the class.

    `lost` are the ids of results that cannot be read.
    """
    absences = Absences(_doubt_about_zeros(absent, people, lost))
    with_work = _with_stray_work(absent, people, [*strays, *lost])
    for person in absent:
        if person in with_work:
            absences.withheld[person] = STRAY_WORK
        elif person in by_hand:
            if absences.doubt:  # the points would be added to a zero that may not be theirs
                absences.withheld[person] = f"they have no submission, but {absences.doubt}"
        elif "roster" in person.identities and not absences.doubt:
            absences.zeros.append(person)
        else:
            absences.left_blank.append(person)
    return absences


def _with_stray_work(
    absent: Sequence[Person], people: People, strays: Iterable[str]
) -> set[Person]:
    """Those whom a stray file or result names, or whom the LMS lists as having handed in."""
    texts = [*strays, *(f"{person.id} {person.name}" for person in _strangers(people))]
    as_words, as_letters = "|".join(map(_spaced, texts)), "|".join(map(letters, texts))

    def is_named(person: Person) -> bool:
        identities = person.identities.values()
        ids = (value for identity in identities for value in identity.ids.values() if words(value))
        names = (letters(identity.name) for identity in identities if " " in identity.name)
        return (
            any(identity.has_submitted for identity in identities)
            or any(_spaced(value) in as_words for value in ids)
            or any(name in as_letters for name in names if name)
        )

    named = set(filter(is_named, absent))
    if _strangers(people) and any(map(_is_linked, people)):
        # GitHub Classroom lets a student skip the roster, and then their work has no owner.
        named.update(person for person in absent if not _is_linked(person))
    groups = {group_key(person.group) for person in named if person.group}
    return named | {person for person in absent if group_key(person.group) in groups}


def _is_linked(person: Person) -> bool:
    return any(map(login_of, person.identities.values()))


def _doubt_about_zeros(absent: Sequence[Person], people: People, lost: Iterable[str]) -> str | None:
    if nobodys := next((it for it in lost if not people.has_id(it)), None):
        return f"the result of {nobodys} is missing or damaged, and may be theirs"
    authors = [person for person in people if "download" in person.identities]
    strangers = _strangers(people)
    if len(strangers) > len(authors) / 2 or any(
        it.identities["download"].whole_group for it in strangers
    ):
        return f"submissions such as {strangers[0].id} match no student, and may be theirs"
    # Merged cells leave each group's name on its first row only.
    has_teams = any(len(people.with_partners(it)) > 1 for it in authors)
    alone = (it for it in authors if it.seems_a_canvas_group and not (it.group and has_teams))
    if (group := next(alone, None)) and not all(person.group for person in absent):
        return (
            f"the files of {group.id} seem to be named after a group; add a `group` column to "
            "roster.csv and fill it in, or give these students a final score in adjustments.csv"
        )
    return None


def _strangers(people: People) -> list[Person]:
    """Those whose submission matches no row of the roster or the gradebook."""
    return [person for person in people if list(person.identities) == ["download"]]


def _spaced(text: str) -> str:
    """Whole words without leading zeros, so that `in` finds `418` in `00418.py`."""
    return re.sub(r" 0+(?=\d)", " ", f" {words(text)} ")
