"""The feedback in one archive, showing the grades as they are exported."""

from __future__ import annotations

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autograder.gradebook.lms.gradebook import Gradebook
from autograder.gradebook.policy.grades import Grade
from autograder.review.feedback import Heading
from autograder.review.feedback_files import WRITERS, FeedbackFile
from autograder.spec.results import StudentResult

DIFFERS = "Your group's score on the checks. The gradebook has your own grade."
UNSAFE = re.compile(r"^\.|[/\\:\x00-\x1f]")  # in a folder's name; a roster's ids may hold anything


class Page(NamedTuple):
    name: str  # in the archive; its ending gives the type of file
    submission: str
    heading: Heading


def pages_by_student(grades: Iterable[Grade]) -> list[Page]:
    return [
        Page(f"{UNSAFE.sub('_', it.person.id)}/feedback.html", result.student, _heading(it))
        for it in grades
        if (result := it.person.result) and it.score is not None
    ]


def pages_by_submission(
    gradebook: Gradebook, grades: Iterable[Grade]
) -> tuple[list[Page], list[Grade]]:
    """The pages as the LMS takes them back, and the grades for which it can take none."""
    results: dict[str, StudentResult] = {}
    sharing: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        if result := grade.person.result:
            results[result.student] = result
            sharing[result.student].append(grade)
    pages, unsent = [], []
    for student, members in sharing.items():
        result = results[student]
        name = gradebook.feedback_name(result) if result.origin.layout == gradebook.layout else None
        if name is None:
            unsent += members
        elif any(member.score is not None for member in members):
            pages.append(Page(name, student, _shared_heading(members, result)))
    return pages, unsent


def feedback_zip(folder: Path, title: str, pages: Sequence[Page]) -> tuple[bytes, list[str]]:
    """The archive, and the submissions whose feedback could not be made, each with the cause."""
    content, faults = io.BytesIO(), []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        students: dict[str, str] = {}
        for name, student, heading in pages:
            if students.setdefault(name, student) != student:
                faults.append(f"{student} ({name} is taken by {students[name]})")
                continue
            write = WRITERS[PurePosixPath(name).suffix]
            try:
                archive.writestr(name, write(FeedbackFile(folder, student, title, heading)))
            except Exception as error:  # one student's page must not end the export
                faults.append(f"{student} ({error!r})")
    return content.getvalue(), faults


def _heading(grade: Grade) -> Heading:
    person = grade.person
    return Heading(person.id, person.name, grade.score, grade.remark, grade.changes)


def _shared_heading(members: Sequence[Grade], result: StudentResult) -> Heading:
    """An LMS shows one file to a whole group, so it holds nothing that is one member's alone."""
    first, others = members[0], members[0].partners_left_out
    name = first.person.group or result.origin.label
    raw = Heading("", name, result.score, DIFFERS)
    if len(members) == 1 and not others:
        may_have_partners = first.person.seems_a_canvas_group and not first.person.group
        return raw if may_have_partners and first.adjustment else _heading(first)
    headings = {_heading(it)._replace(student="", name=name) for it in (*members, *others)}
    if others:  # what the gradebook shows for them is not known
        headings = {heading._replace(remark="") for heading in headings}
    return headings.pop() if len(headings) == 1 else raw
