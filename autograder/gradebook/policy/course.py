"""Apply the policy files to a class's raw scores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple, Protocol

from assignment.spec.yaml_files import read_yaml
from autograder.gradebook.policy.absence import doubt_about_zeros, with_stray_work
from autograder.gradebook.policy.adjustments import Adjustment, read_adjustments
from autograder.gradebook.policy.columns import COLUMNS, read_policy_sheet, unused_columns
from autograder.gradebook.policy.files import PolicyFiles
from autograder.gradebook.policy.graded_class import GradedClass
from autograder.gradebook.policy.grades import ZERO, Grade, grade_of, refuse_slips
from autograder.gradebook.policy.ids import Entry
from autograder.gradebook.policy.lateness import days_late
from autograder.gradebook.policy.marks import Item, Marks
from autograder.gradebook.policy.people import People, Person, download_entries, read_roster
from autograder.gradebook.policy.settings import CoursePolicy
from autograder.gradebook.policy.sheet import Row, Sheet
from autograder.gradebook.policy.values import Calendar
from autograder.spec.results import StudentResult

OUTDATED = "an earlier lab or rubric graded their work; grade their download again"
STRAY_WORK = (
    "work that may be theirs is not in the class; grade it, or give a final score in "
    "adjustments.csv"
)


class ClassList(Protocol):
    """What a gradebook knows of the class."""

    layout: str
    id_kind: str
    entries: list[Entry]

    def submitted_at(self, row: Row, calendar: Calendar) -> datetime | None: ...


class Course(NamedTuple):
    grades: list[Grade]
    notes: dict[str, Sequence[object]]  # what the TA should know, and about whom or what


def apply_policy(graded: GradedClass, files: PolicyFiles, gradebook: ClassList | None) -> Course:
    settings = read_yaml(files.policy, CoursePolicy) if files.policy else CoursePolicy()
    paths = files._asdict()
    sheets = {kind: read_policy_sheet(kind, paths[kind]) for kind in COLUMNS if paths[kind]}
    people = _join(graded.results, sheets.get("roster"), gradebook)

    def gradebook_time(person: Person) -> datetime | None:
        entry = person.entries.get("gradebook")
        if gradebook and entry and entry.row:
            return gradebook.submitted_at(entry.row, settings.calendar)
        return None

    late = days_late(people, settings, sheets.get("extensions"), sheets.get("late"), gradebook_time)
    marks, adjustments = Marks(graded.items), {}
    if "marks" in sheets:
        marks.read(sheets["marks"], people)
    if "adjustments" in sheets:
        adjustments = read_adjustments(sheets["adjustments"], people, marks)
    settled = {person for person, own in adjustments.items() if own[0].is_final}
    marked_by_adjusting = [] if files.marks else _marked_by_adjusting(adjustments, marks)

    absent = [person for person in people if not person.result and person not in settled]
    outsiders = graded.outsiders()
    strays = [*outsiders.values(), *graded.run.unmatched]
    withheld = dict.fromkeys(with_stray_work(absent, people, strays), STRAY_WORK)
    for person in people:
        if person.result and person.result.student in graded.outdated and person not in settled:
            withheld[person] = OUTDATED
    absent = [it for it in absent if not (it in withheld or it in adjustments or it in marks.given)]
    doubt = doubt_about_zeros(people)
    zeros = [person for person in absent if "roster" in person.entries and not doubt]
    ungraded = set(absent) - set(zeros)

    all_points = sum((item.max_score for item in graded.items.values()), ZERO)
    grades = []
    for person in sorted(people, key=lambda person: person.id):
        if person in withheld:
            grades.append(Grade(person, None, withheld[person]))
        elif person not in ungraded:
            own_marks, own = marks.given.get(person, {}), adjustments.get(person, ())
            items = {} if person in marked_by_adjusting else _items(graded, person, bool(own_marks))
            days = late.get(person, 0)
            grades.append(grade_of(person, items, own_marks, days, settings.late_penalty, own))
            refuse_slips(grades[-1], own, all_points)

    with_work = [person for person in people if person.result]
    notes: dict[str, Sequence[object]] = {
        **_unused(sheets),
        "Results that are not in the class": list(outsiders),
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
        "Adjustment taken as the question's mark, as there is no marks.csv": marked_by_adjusting,
        "Final score in place of their marks": [it for it in marks.given if it in settled],
    }
    return Course(grades, notes)


def _join(
    results: Sequence[StudentResult], roster: Sheet | None, gradebook: ClassList | None
) -> People:
    in_gradebook = gradebook.entries if gradebook else []
    in_roster = read_roster(roster) if roster else []
    people = People()
    people.add(in_gradebook)
    people.add(in_roster)
    downloads = defaultdict(list)  # each kind of download has its own kind of id
    for result in results:
        downloads[result.origin.layout].append(result)
    for layout, own in downloads.items():
        id_kind = gradebook.id_kind if gradebook and gradebook.layout == layout else None
        people.add(download_entries(own, in_gradebook + in_roster), id_kind)
    people.share_group_work()
    return people


def _items(graded: GradedClass, person: Person, has_marks: bool) -> dict[str, Item]:
    """The items that bear on a student's grade. Their checks are read only where they matter."""
    if person.result is None:
        blank = {name: Item(Decimal(0), item.max_score) for name, item in graded.items.items()}
        return blank | _questions(graded.items) if has_marks else {}
    if has_marks or person.result.score is None:
        return graded.items_of(person.result)
    return _questions(graded.items)


def _questions(items: Mapping[str, Item]) -> dict[str, Item]:
    return {name: item for name, item in items.items() if "/" not in name}


def _marked_by_adjusting(
    adjustments: Mapping[Person, Sequence[Adjustment]], marks: Marks
) -> list[Person]:
    """A course with no marks.csv may give the points of its one question as an adjustment."""
    questions = list(_questions(marks.items).values())
    return [
        person
        for person, own in adjustments.items()
        if len(questions) == 1 and person not in marks.given
        if person.result and person.result.score is not None
        if any(0 <= each.points <= questions[0].max_score and not each.is_final for each in own)
    ]


def _unused(sheets: Mapping[str, Sheet]) -> dict[str, Sequence[object]]:
    return {
        f"Columns of {sheet.path} that were not used": [
            sheet.header[at] or f"number {at + 1}" for at in unused_columns(kind, sheet)
        ]
        for kind, sheet in sheets.items()
    }
