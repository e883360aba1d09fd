"""Who is who: the gradebook, the roster and the download, joined by id."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assignment.errors import UserError
from assignment.text import listed
from autograder.gradebook.lms.gradebook import Gradebook
from autograder.gradebook.policy.classroom import with_owners
from autograder.gradebook.sheets.ids import (
    GROUP,
    SECTION,
    TA,
    Identity,
    IdIndex,
    Source,
    group_key,
    id_columns,
    ids_in,
    letters,
    names_in,
    naming_columns,
    refuse_repeats,
)
from autograder.gradebook.sheets.sheet import Row, Sheet, words
from autograder.intake.moodle import GROUP_WORD
from autograder.spec.results import StudentResult

DOWNLOAD_ID = "download id"


@dataclass(eq=False)
class Person:
    """One student, with what each source says about them."""

    identities: dict[Source, Identity] = field(default_factory=dict)
    result: StudentResult | None = None  # of their own submission, or their group's
    is_group: bool = False  # stands for a whole group in the download, and gets no grade itself

    @property
    def id(self) -> str:
        return next(iter(self._preferred("download", "roster", "gradebook")[0].ids.values()))

    @property
    def name(self) -> str:
        identities = self._preferred("roster", "gradebook", "download")
        return next((identity.name for identity in identities if identity.name), "")

    @property
    def group(self) -> str:
        identities = self._preferred("gradebook", "roster", "download")
        return next((identity.group for identity in identities if group_key(identity.group)), "")

    @property
    def section(self) -> str:
        identities = self._preferred("roster", "gradebook")
        return next((identity.section for identity in identities if identity.section), "")

    @property
    def ta(self) -> str:
        return self.identities["roster"].ta if "roster" in self.identities else ""

    @property
    def seems_a_canvas_group(self) -> bool:
        """Canvas names a group's files after the group, and that is all it says of groups."""
        if self.result is None or self.result.origin.layout != "canvas":
            return False
        names = {it.source: sorted(letters(it.name)) for it in self.identities.values() if it.name}
        in_download = names.pop("download", None)
        return bool(in_download and names) and in_download not in names.values()

    @property
    def has_two_names(self) -> bool:
        """Whether no word of the download's name is in another. Canvas may give a group's."""
        names = {it.source: words(it.name) for it in self.identities.values() if it.name}
        own = map(letters, names.pop("download", "").split())
        is_named = names and self.result and self.result.origin.layout != "canvas"
        shared = [word in letters(" ".join(names.values())) for word in own]
        return bool(is_named and shared and not any(shared))

    def __str__(self) -> str:
        return f"{self.id} ({self.name})" if self.name not in ("", self.id) else self.id

    def _preferred(self, *sources: Source) -> list[Identity]:
        return [self.identities[source] for source in sources if source in self.identities]


class People:
    def __init__(self) -> None:
        self._index = IdIndex()
        self._person: dict[Identity, Person] = {}
        self._groups: dict[str, list[Person]] = defaultdict(list)
        self._sharing: dict[str, list[Person]] = defaultdict(list)

    def __iter__(self) -> Iterator[Person]:
        return (person for person in dict.fromkeys(self._person.values()) if not person.is_group)

    def add(self, identities: Sequence[Identity], gradebook_kind: str | None = None) -> None:
        """Add one source. `gradebook_kind` is the gradebook's name for its main ids, if known."""
        matches = self._matches(identities, gradebook_kind)
        for identity in identities:
            person = Person(result=identity.result)
            known = {
                other
                for match in matches[identity]
                for other in self._person[match].identities.values()
            }
            for other in [*sorted(known, key=str), identity]:
                if twin := person.identities.get(other.source):
                    through = "" if other is identity else f", by the ids of {identity}"
                    raise UserError(f"{twin} and {other} are the same student{through}")
                person.identities[other.source] = other
                self._person[other] = person
        for identity in identities:
            self._index.add(identity)

    def share_group_work(self) -> None:
        """Give each group's submission to its members, whom a download may not list."""
        self._refuse_two_uploads_of_a_group()
        for person in self:
            if person.group:
                self._groups[group_key(person.group)].append(person)
        for members in self._groups.values():
            authors = [member for member in members if member.result]
            others = [member for member in members if not member.result]
            works = {it.result.origin.entries or it.id for it in authors if it.result}
            if others and len(works) > 1 and "roster" in others[0].identities:
                raise UserError(
                    f"{others[0].identities['roster']}: {others[0]} handed in nothing, and the "
                    f"group {others[0].group!r} has several submissions: "
                    f"{listed([author.id for author in authors])}. Keep in one group only those "
                    "who share a submission, or rename the column if this was not group work"
                )
            if others and len(works) == 1:
                for member in others:
                    member.result = authors[0].result
                authors[0].is_group = authors[0].identities["download"].whole_group
        for person in self:
            if person.result:
                self._sharing[person.result.student].append(person)

    def _refuse_two_uploads_of_a_group(self) -> None:
        """Canvas gives a group once, under one member, and its next download may pick another."""
        uploaders: dict[tuple[str, str], Person] = {}
        for person in self:
            if not person.result or person.result.origin.layout != "canvas":
                continue
            name, group = letters(person.result.origin.label), letters(person.group)
            if not (person.seems_a_canvas_group or (name and name == group)):
                continue
            first = uploaders.setdefault((name, group), person)
            if first is not person:
                raise UserError(
                    f"the group {person.group or name!r} has two submissions, under {first} and "
                    f"under {person}, and only the newer may count. Grade the newest download with "
                    "--drop-others, and then any latecomers again. If these students did not work "
                    "together, give them different groups in the `group` column of roster.csv"
                )

    def has_id(self, value: str) -> bool:
        return bool(self._index.find(value))

    def sharing(self, submission: str) -> list[Person]:
        """The students who share a submission, given its id in the download."""
        found = (it for kind, it in self._index.find(submission) if kind == DOWNLOAD_ID)
        return [person for it in found for person in self._sharing[it.ids[DOWNLOAD_ID]]]

    def with_partners(self, person: Person) -> list[Person]:
        """Everyone who shares this student's submission, the student included."""
        return self._sharing[person.result.student] if person.result else [person]

    def with_rows(self, sheet: Sheet) -> Iterator[tuple[Row, Person]]:
        """Each row of a policy file with its student. A group's row comes for each member."""
        self.refuse_rows_above_header(sheet)
        columns = naming_columns(sheet)
        for row in sheet.rows:
            for person in self.named_in(row, ids_in(sheet, row, *columns)):
                yield row, person

    def refuse_rows_above_header(self, sheet: Sheet) -> None:
        """Such rows are taken for a title, but sorting or joining files puts students there."""
        ids, groups = naming_columns(sheet)
        for row in sheet.above_header:
            cells = filter(None, map(row.cell, ids or groups))
            is_named = any(self.has_id(it) or self._groups.get(group_key(it)) for it in cells)
            if is_named and sum(map(bool, row.cells)) >= min(2, len(sheet.header)):
                raise UserError(
                    f"{row} names a student above the header; move the header to the top"
                )

    def named_in(self, row: Row, ids: dict[str, str]) -> list[Person]:
        """The student that a row of a policy file is about, or the members of its group."""
        columns = [column for column in ids if not re.fullmatch(GROUP, column)]
        found = [(column, *match) for column in columns for match in self._index.find(ids[column])]
        # A number can be one student's id and another's id of another kind. The header decides.
        decided = {column for column, kind, _ in found if column == kind}
        people = dict.fromkeys(
            self._person[identity]
            for column, kind, identity in found
            if column == kind or column not in decided
        )
        value = next(iter(ids.values()))
        if len(people) > 1:
            kinds = sorted(
                {f"the {kind} of {self._person[identity]}" for _, kind, identity in found}
            )
            raise UserError(
                f"{row} fits {' and '.join(kinds)}; correct it, or head the column with its kind"
            )
        members = list(people) or self._groups.get(group_key(value))
        if not members:
            raise UserError(
                f"{row}: there is no student or group {value!r} in the download, the roster or "
                "the gradebook. Use an id from grades.csv, or add the student to roster.csv"
            )
        if members[0].is_group:
            members = self._groups[group_key(members[0].group)]
        return [member for member in members if not member.is_group]

    def _matches(
        self, identities: Sequence[Identity], gradebook_kind: str | None
    ) -> dict[Identity, list[Identity]]:
        """For each new identity, those of earlier sources that are the same student.

        Logins and emails are unique. Numbers of two kinds can be equal by chance, so a column of
        numbers is compared only with the column of each other source that it fits best.
        """
        found = [
            (identity, column, kind, other)
            for identity in identities
            if not identity.whole_group
            for column, value in identity.ids.items()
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
        for identity, column, kind, other in found:
            if not identity.ids[column].isdigit() or (other.source, column, kind) in trusted:
                matches[identity].append(other)
        return matches


def _compete(one: tuple[str, str, str], other: tuple[str, str, str]) -> bool:
    """Whether two pairings of (source, new column, earlier column) want the same column."""
    return one[0] == other[0] and (one[1] == other[1] or one[2] == other[2])


def join_people(
    results: Sequence[StudentResult], roster: Sheet | None, gradebook: Gradebook | None
) -> People:
    in_gradebook = gradebook.identities if gradebook else []
    in_roster = _roster_identities(roster) if roster else []
    people = People()
    people.add(in_gradebook)
    people.add(in_roster)
    downloads = defaultdict(list)  # each layout has its own kind of id
    for result in results:
        downloads[result.origin.layout].append(result)
    for layout, own in downloads.items():
        identities = _download_identities(own, [*in_gradebook, *in_roster])
        if layout in ("folders", "files"):
            identities = with_owners(identities, in_roster)
        id_kind = gradebook.id_kind if gradebook and gradebook.layout == layout else None
        people.add(identities, id_kind)
    people.share_group_work()
    if roster:
        people.refuse_rows_above_header(roster)
    return people


def _download_identities(
    results: Sequence[StudentResult], known: Sequence[Identity]
) -> list[Identity]:
    """In a Moodle download, a group that is called "Ferns" looks like a student.

    Its number is not a participant's, so it must never be matched with one.
    """
    groups = {letters(it.group) for it in known} - {letters(it.name) for it in known}
    participants = {it.ids.get("identifier"): letters(it.name) for it in known}

    def is_group(student: str, name: str) -> bool:
        is_anothers_number = participants.get(student, "") not in letters(name)
        return letters(name) in groups or bool(GROUP_WORD.match(name) and is_anothers_number)

    identities = []
    for result in results:
        origin = result.origin
        ids = {DOWNLOAD_ID: result.student} | ({"email": origin.email} if origin.email else {})
        name, group = origin.name or "", origin.group or ""
        if origin.layout == "moodle" and (is_group(result.student, name) if name else group):
            identities.append(
                Identity("download", ids, "", name or group, result=result, whole_group=True)
            )
        else:
            identities.append(Identity("download", ids, name, group, result=result))
    return identities


def _roster_identities(sheet: Sheet) -> list[Identity]:
    columns = id_columns(sheet)
    group, section, ta = sheet.column(GROUP), sheet.first_column(SECTION), sheet.first_column(TA)
    identities = [
        Identity(
            "roster",
            ids_in(sheet, row, columns),
            name,
            row.cell(group),
            row,
            section=row.cell(section),
            ta=row.cell(ta),
        )
        for row, name in zip(sheet.rows, names_in(sheet), strict=True)
        if any(map(row.cell, columns)) or name
    ]
    refuse_repeats(identities)
    return identities
