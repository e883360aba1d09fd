"""The feedback pages in one archive, showing the grades as they are exported."""

from __future__ import annotations

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from assignment.errors import UserError
from autograder.export.gradebook import Gradebook
from autograder.policy.grades import Grade
from autograder.policy.people import Person
from autograder.reports.feedback import Heading, feedback_page
from autograder.results import read_result

DIFFERS = "Your group's score. The gradebook has your own grade."

Page = tuple[str, str, Heading]  # its name in the archive, the submission's id, and its heading


def pages_by_student(grades: Iterable[Grade], remarks: Mapping[Person, str]) -> Iterator[Page]:
    for grade in grades:
        if grade.person.result and grade.score is not None:
            folder = re.sub(r"^\.|[/\\:\x00-\x1f]", "_", grade.person.id)
            yield f"{folder}/feedback.html", grade.person.result.student, _heading(grade, remarks)


def pages_by_submission(
    gradebook: Gradebook, grades: Iterable[Grade], remarks: Mapping[Person, str]
) -> Iterator[Page]:
    """An LMS shows one file to a whole group, so it holds nothing that is one member's alone."""
    sharing: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        if grade.person.result:
            sharing[grade.person.result.student].append(grade)
    for student, members in sharing.items():
        first = members[0].person
        name = first.result and gradebook.feedback_name(first.result)
        if name and first.result and any(member.score is not None for member in members):
            headings = [_heading(member, remarks) for member in members]
            if len(members) == 1:
                yield name, student, headings[0]
                continue
            shared = {heading._replace(student="", name=first.group) for heading in headings}
            raw = Heading("", first.group, first.result.score, DIFFERS)
            yield name, student, shared.pop() if len(shared) == 1 else raw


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
