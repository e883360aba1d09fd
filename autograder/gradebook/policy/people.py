"""Who is who: the gradebook, the roster and the download, joined by id."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assignment.errors import UserError
from assignment.text import listed
from autograder.gradebook.policy.ids import (
    GROUP,
    ID,
    Entry,
    IdIndex,
    Source,
    id_columns,
    ids_in,
    letters,
    names_in,
)
from autograder.gradebook.policy.sheet import Row, Sheet
from autograder.intake.moodle import GROUP_WORD
from autograder.spec.results import StudentResult

DOWNLOAD_ID = "download id"


@dataclass(eq=False)
class Person:
    entries: dict[Source, Entry] = field(default_factory=dict)
    result: StudentResult | None = None  # of their own submission, or their group's
    is_group: bool = False  # a download's entry for a whole group, whose members are known

    @property
    def id(self) -> str:
        return next(iter(self._preferred("download", "roster", "gradebook")[0].ids.values()))

    @property
    def name(self) -> str:
        entries = self._preferred("roster", "gradebook", "download")
        return next((entry.name for entry in entries if entry.name), "")

    @property
    def group(self) -> str:
        entries = self._preferred("gradebook", "roster", "download")
        return next((entry.group for entry in entries if entry.group), "")

    def __str__(self) -> str:
        return f"{self.id} ({self.name})" if self.name not in ("", self.id) else self.id

    def _preferred(self, *sources: Source) -> list[Entry]:
        return [self.entries[source] for source in sources if source in self.entries]


class People:
    def __init__(self) -> None:
        self._index = IdIndex()
        self._person: dict[Entry, Person] = {}
        self._groups: dict[str, list[Person]] = defaultdict(list)

    def __iter__(self) -> Iterator[Person]:
        return (person for person in dict.fromkeys(self._person.values()) if not person.is_group)

    def add(self, entries: Sequence[Entry], gradebook_kind: str | None = None) -> None:
        """Add one source. `gradebook_kind` is the gradebook's name for its main ids, if known."""
        matches = self._matches(entries, gradebook_kind)
        for entry in entries:
            person = Person(result=entry.result)
            known = {other for match in matches[entry] for other in self._of(match)}
            for other in [*sorted(known, key=str), entry]:
                if twin := person.entries.get(other.source):
                    through = "" if other is entry else f", by the ids of {entry}"
                    raise UserError(f"{twin} and {other} are the same student{through}")
                person.entries[other.source] = other
                self._person[other] = person
        for entry in entries:
            self._index.add(entry)

    def share_group_work(self) -> None:
        """Give each group's submission to its members, whom a download may not list."""
        for person in self:
            if person.group:
                self._groups[letters(person.group)].append(person)
        for members in self._groups.values():
            authors = [member for member in members if member.result]
            others = [member for member in members if not member.result]
            works = {it.result.origin.entries or it.id for it in authors if it.result}
            if others and len(works) > 1 and "roster" in others[0].entries:
                raise UserError(
                    f"{others[0].entries['roster']}: {others[0]} handed in nothing, and the group "
                    f"{others[0].group!r} has several submissions: "
                    f"{listed([author.id for author in authors])}. Keep in one group only those "
                    "who share a submission, or rename the column if this was not group work"
                )
            if others and len(works) == 1:
                for member in others:
                    member.result = authors[0].result
                authors[0].is_group = authors[0].entries["download"].whole_group

    def in_rows(self, sheet: Sheet) -> Iterator[tuple[Row, Person]]:
        columns = sheet.columns(GROUP) if not sheet.columns(ID) else []
        columns = columns or id_columns(sheet)
        for row in sheet.rows:
            for person in self._named(row, ids_in(sheet, row, columns)):
                yield row, person

    def _named(self, row: Row, ids: dict[str, str]) -> list[Person]:
        """The student that a row of a policy file is about, or the members of its group."""
        columns = [column for column in ids if not re.fullmatch(GROUP, column)]
        found = [(column, *match) for column in columns for match in self._index.find(ids[column])]
        # A number can be one student's id and another's id of another kind. The header decides.
        decided = {column for column, kind, _ in found if column == kind}
        people = dict.fromkeys(
            self._person[entry]
            for column, kind, entry in found
            if column == kind or column not in decided
        )
        value = next(iter(ids.values()))
        if len(people) > 1:
            kinds = sorted({f"the {kind} of {self._person[entry]}" for _, kind, entry in found})
            raise UserError(
                f"{row} fits {' and '.join(kinds)}; correct it, or head the column with its kind"
            )
        members = list(people) or self._groups.get(letters(value))
        if not members:
            raise UserError(
                f"{row}: there is no student or group {value!r} in the download, the roster or "
                "the gradebook. Use an id from grades.csv, or add the student to roster.csv"
            )
        if members[0].is_group:
            members = self._groups[letters(members[0].group)]
        return [member for member in members if not member.is_group]

    def _of(self, entry: Entry) -> list[Entry]:
        return list(self._person[entry].entries.values())

    def _matches(
        self, entries: Sequence[Entry], gradebook_kind: str | None
    ) -> dict[Entry, list[Entry]]:
        """Numbers of two kinds can be equal by chance, so a column of numbers is compared only
        with the column of each other source that it fits best. Logins and emails are unique."""
        found = [
            (entry, column, kind, other)
            for entry in entries
            if not entry.whole_group
            for column, value in entry.ids.items()
            for kind, other in self._index.find(value)
        ]
        votes = Counter((other.source, column, kind) for _, column, kind, other in found)
        fit = {pair: (count, pair[1] == pair[2]) for pair, count in votes.items()}
        trusted = {
            pair
            for pair in fit
            if not any(fit[rival] > fit[pair] for rival in fit if _compete(rival, pair))
        }
        if gradebook_kind:
            trusted = {pair for pair in trusted if pair[0] != "gradebook"}
            trusted.add(("gradebook", DOWNLOAD_ID, gradebook_kind))
        matches = defaultdict(list)
        for entry, column, kind, other in found:
            if not entry.ids[column].isdigit() or (other.source, column, kind) in trusted:
                matches[entry].append(other)
        return matches


def _compete(one: tuple[str, str, str], other: tuple[str, str, str]) -> bool:
    return one[0] == other[0] and (one[1] == other[1] or one[2] == other[2])


def download_entries(results: Sequence[StudentResult], known: Sequence[Entry]) -> list[Entry]:
    """In a Moodle download, a group that is called "Ferns" looks like a student.

    Its number is not a participant's, so it must never be matched with one.
    """
    groups = {letters(it.group) for it in known} - {letters(it.name) for it in known}
    participants = {it.ids.get("identifier"): letters(it.name) for it in known}

    def is_group(student: str, name: str) -> bool:
        is_anothers_number = participants.get(student, "") not in letters(name)
        return letters(name) in groups or bool(GROUP_WORD.match(name) and is_anothers_number)

    entries = []
    for result in results:
        origin = result.origin
        ids = {DOWNLOAD_ID: result.student} | ({"email": origin.email} if origin.email else {})
        name, group = origin.name or "", origin.group or ""
        if origin.layout == "moodle" and (is_group(result.student, name) if name else group):
            entries.append(
                Entry("download", ids, "", name or group, result=result, whole_group=True)
            )
        else:
            entries.append(Entry("download", ids, name, group, result=result))
    return entries


def read_roster(sheet: Sheet) -> list[Entry]:
    columns = id_columns(sheet)
    group = sheet.column(GROUP)
    entries = [
        Entry("roster", ids_in(sheet, row, columns), name, row.cell(group), row)
        for row, name in zip(sheet.rows, names_in(sheet), strict=True)
        if any(map(row.cell, columns)) or name
    ]
    refuse_repeats(entries)
    return entries


def refuse_repeats(entries: Sequence[Entry]) -> None:
    first: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        kind, value = next(iter(entry.ids.items()))
        twin = first.setdefault((kind, value.casefold()), entry)
        if twin is not entry and twin.row:
            raise UserError(f"{entry}: {value!r} is also in row {twin.row.number}; keep one")
