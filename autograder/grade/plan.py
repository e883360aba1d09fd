"""Decide what a download means for the results that the output folder already holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from autograder.grade.fingerprints import digest
from autograder.grade.out_folder import OutFolder, ResultMetadata
from autograder.intake.submission import Submission
from autograder.intake.unpacking import is_intact
from autograder.spec.results import student_folder


@dataclass
class GradingPlan:
    to_grade: list[Submission] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # in the class through an earlier download
    dropped: list[str] = field(default_factory=list)


def made_from(submission: Submission, version: str) -> str:
    """A digest that changes whenever the submission must be graded again."""
    records = (record.model_dump_json() for record in (submission.origin, *submission.flags))
    return digest(version, submission.student, submission.digest, *records)


def plan_grading(
    download: Mapping[str, Submission],
    before: Mapping[str, ResultMetadata],
    folder: OutFolder,
    version: str,
    chosen: Collection[str],
    drop_others: bool,
) -> GradingPlan:
    """With `chosen`, the other students are graded only if their files are damaged."""

    def needs_grading(work: Submission) -> bool:
        graded = before.get(work.student)
        if work.student in chosen:
            return True
        if graded is None:
            return not chosen or student_folder(folder.path, work.student).exists()
        if not folder.is_as_written(work.student, graded):
            return True
        return not chosen and not (work.digest and graded.made_from == made_from(work, version))

    plan = GradingPlan()
    entries = {entry for work in download.values() for entry in work.origin.entries}
    for student in folder.students():
        work, graded = download.get(student), before.get(student)
        if work is None:
            # The download may hold this very work under another id, as when a group has changed.
            if drop_others or (graded and entries.intersection(graded.origin.entries)):
                plan.dropped.append(student)
            elif graded:
                plan.kept.append(student)
        elif graded and _is_older(work, graded) and not (drop_others or student in chosen):
            plan.kept.append(student)
    earlier = filter(None, (before[student].work for student in plan.kept))
    plan.to_grade += [work for work in earlier if needs_grading(work) and is_intact(work)]
    current = (work for work in download.values() if work.student not in plan.kept)
    plan.to_grade += filter(needs_grading, current)
    return plan


def _is_older(work: Submission, graded: ResultMetadata) -> bool:
    """Whether a later attempt, from another download, has been graded already."""
    new, old = work.origin, graded.origin
    if new.entries == old.entries or not (new.submitted_at and old.submitted_at):
        return False
    return new.submitted_at.timestamp() < old.submitted_at.timestamp()
