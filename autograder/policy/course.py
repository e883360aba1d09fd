"""Apply the policy files to a class's raw scores."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from assignment.contracts.yaml_files import read_yaml
from autograder.policy.adjustments import read_adjustments
from autograder.policy.files import PolicyFiles
from autograder.policy.grades import Grade, grade_of
from autograder.policy.ids import Entry, letters
from autograder.policy.lateness import days_late
from autograder.policy.people import People, Person, download_entries, read_roster
from autograder.policy.settings import Settings
from autograder.policy.sheet import Row
from autograder.policy.values import Calendar
from autograder.results import StudentResult


class ClassList(Protocol):
    """What a gradebook knows of the class."""

    layout: str
    id_kind: str
    entries: list[Entry]

    def submitted_at(self, row: Row, calendar: Calendar) -> datetime | None: ...


class Course(NamedTuple):
    grades: list[Grade]
    notes: dict[str, list[Person]]  # what the TA should know, and about whom


def apply_policy(
    results: Sequence[StudentResult], files: PolicyFiles, gradebook: ClassList | None
) -> Course:
    settings = read_yaml(files.policy, Settings) if files.policy else Settings()
    people = _join(results, files.roster, gradebook)

    def gradebook_time(person: Person) -> datetime | None:
        entry = person.entries.get("gradebook")
        if gradebook and entry and entry.row:
            return gradebook.submitted_at(entry.row, settings.calendar)
        return None

    late = days_late(people, settings, files.extensions, files.late, gradebook_time)
    adjustments = read_adjustments(files.adjustments, people) if files.adjustments else {}
    absent = [person for person in people if not person.result and person not in adjustments]
    doubt = _doubt_about_zeros(people)
    zeros = [person for person in absent if "roster" in person.entries and not doubt]
    ungraded = set(absent) - set(zeros)
    grades = [
        grade_of(person, late.get(person, 0), settings.late_penalty, adjustments.get(person, ()))
        for person in sorted(people, key=lambda person: person.id)
        if person not in ungraded
    ]
    with_work = [person for person in people if person.result]
    notes = {
        "Handed in nothing, so 0": zeros,
        f"No submission and no grade ({doubt or 'those in roster.csv get 0'})": [
            person for person in absent if person in ungraded
        ],
        "Given their group's score": [it for it in with_work if "download" not in it.entries],
        "Not in the roster": [
            it for it in with_work if files.roster and "roster" not in it.entries
        ],
        "Late penalty": [grade.person for grade in grades if grade.penalty],
        "Late, but policy.yaml sets no late_penalty": [
            it
            for it in with_work
            if it.result and it.result.origin.late and not settings.late_penalty
        ],
        "Adjusted": list(adjustments),
    }
    return Course(grades, notes)


def _join(
    results: Sequence[StudentResult], roster: Path | None, gradebook: ClassList | None
) -> People:
    in_gradebook = gradebook.entries if gradebook else []
    in_roster = read_roster(roster) if roster else []
    layouts = {result.origin.layout for result in results}
    id_kind = gradebook.id_kind if gradebook and gradebook.layout in layouts else None
    people = People()
    people.add(in_gradebook)
    people.add(in_roster)
    people.add(download_entries(results, in_gradebook + in_roster), id_kind)
    people.share_group_work()
    return people


def _doubt_about_zeros(people: People) -> str | None:
    """Why students with no submission may well have handed something in."""
    authors = [person for person in people if "download" in person.entries]
    strangers = [person for person in authors if len(person.entries) == 1]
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


def _seems_a_canvas_group(author: Person) -> bool:
    """Canvas names a group's files after the group, and that is all it says of groups."""
    if author.result is None or author.result.origin.layout != "canvas":
        return False
    names = {it.source: sorted(letters(it.name)) for it in author.entries.values() if it.name}
    in_download = names.pop("download", None)
    return bool(in_download and names) and in_download not in names.values()
