"""nbgrader: `submitted/<student id>/<assignment id>/`, with an optional `timestamp.txt`."""

from __future__ import annotations

from collections import Counter
from datetime import datetime, timezone

from assignment.load.tree import Folder
from autograder.intake.times import time_in
from autograder.intake.tree import text_of
from autograder.intake.uploads import LayoutMatch, Upload

SUBMITTED = "submitted"
TIMESTAMP = "timestamp.txt"


def read_nbgrader(root: Folder, lab_name: str) -> LayoutMatch:
    students = root.folders()
    handed_in = [folder for student in students.values() for folder in student.folders().values()]
    stamped = {folder.name for folder in handed_in if TIMESTAMP in folder.entries}
    if not handed_in or not (stamped or root.name == SUBMITTED):
        return LayoutMatch("nbgrader")
    counts = Counter(folder.name for folder in handed_in)
    assignments = stamped | {name for name, count in counts.items() if count > 1}
    ours = _assignment(handed_in, assignments or set(counts), lab_name)
    uploads = []
    for name, student in students.items():
        work = student.folders().get(ours) if ours else student
        if work is None:  # whatever else is there, unless it was handed in for another assignment
            rest = {key: each for key, each in student.entries.items() if key not in assignments}
            work = Folder(entries=rest)
        uploads.append(Upload(name, submitted_at=_timestamp(work)))
        uploads[-1].add(name, work)
    return LayoutMatch("nbgrader", uploads)


def _assignment(handed_in: list[Folder], assignments: set[str], lab_name: str) -> str | None:
    """The assignment that is this lab. If that is not clear, answers are sought in all of them."""
    lab = lab_name.casefold()
    for names in (
        {folder.name for folder in handed_in if folder.name == lab_name},
        {folder.name for folder in handed_in if folder.name.casefold() == lab},
        {folder.name for folder in handed_in if f"{lab_name}.ipynb" in folder.entries},
        {name for name in assignments if lab in name.casefold()},
        assignments,
    ):
        if len(names) == 1:
            return next(iter(names))
    return None


def _timestamp(work: Folder) -> datetime | None:
    """nbgrader's times are in UTC, unless they end in the name of another zone."""
    text = text_of(work.entries.get(TIMESTAMP), 100).strip()
    time = time_in(text)
    is_utc = time and not time.tzinfo and text[-1].isdigit()
    return time.replace(tzinfo=timezone.utc) if time and is_utc else time
