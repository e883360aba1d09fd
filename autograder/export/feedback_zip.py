"""The feedback pages in one archive, showing the grades as they are exported."""

from __future__ import annotations

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from assignment.errors import UserError
from autograder.export.gradebook import Gradebook
from autograder.policy.grades import Grade
from autograder.policy.people import Person
from autograder.reports.feedback import Heading, feedback_page
from autograder.results import StudentResult, read_result

DIFFERS = "Your group's score. The gradebook has your own grade."
UNSAFE = re.compile(r"^\.|[/\\:\x00-\x1f]")  # in a folder's name; a roster's ids may hold anything


class Page(NamedTuple):
    name: str  # in the archive
    submission: str
    heading: Heading


def pages_by_student(grades: Iterable[Grade], remarks: Mapping[Person, str]) -> list[Page]:
    return [
        Page(
            f"{UNSAFE.sub('_', it.person.id)}/feedback.html",
            it.person.result.student,
            _heading(it, remarks),
        )
        for it in grades
        if it.person.result and it.score is not None
    ]


def pages_by_submission(
    gradebook: Gradebook, grades: Iterable[Grade], remarks: Mapping[Person, str]
) -> tuple[list[Page], list[Person]]:
    """The pages as the LMS takes them back, and the students for whom it can take none."""
    results: dict[str, StudentResult] = {}
    sharing: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        if result := grade.person.result:
            results[result.student] = result
            sharing[result.student].append(grade)
    pages, unsent = [], []
    for student, members in sharing.items():
        name = gradebook.feedback_name(results[student])
        if name is None:
            unsent += [member.person for member in members]
        elif any(member.score is not None for member in members):
            pages.append(Page(name, student, _shared_heading(members, results[student], remarks)))
    return pages, unsent


def feedback_zip(folder: Path, title: str, pages: Sequence[Page]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        students: dict[str, str] = {}
        for name, student, heading in pages:
            if students.setdefault(name, student) != student:
                raise UserError(f"the feedback for {students[name]} and {student} is both {name}")
            archive.writestr(name, feedback_page(read_result(folder, student), title, heading))
    return content.getvalue()


def _heading(grade: Grade, remarks: Mapping[Person, str]) -> Heading:
    person = grade.person
    return Heading(person.id, person.name, grade.score, remarks.get(person, ""), grade.changes)


def _shared_heading(
    members: Sequence[Grade], result: StudentResult, remarks: Mapping[Person, str]
) -> Heading:
    """An LMS shows one file to a whole group, so it holds nothing that is one member's alone."""
    if len(members) == 1:
        return _heading(members[0], remarks)
    group = members[0].person.group
    headings = {_heading(member, remarks)._replace(student="", name=group) for member in members}
    return headings.pop() if len(headings) == 1 else Heading("", group, result.score, DIFFERS)
