"""Decide what a download means for the results that the output folder already holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from autograder.grade.fingerprints import digest
from autograder.grade.out_folder import OutFolder, Receipt
from autograder.intake.submission import Submission
from autograder.intake.unpacking import is_intact
from autograder.spec.results import student_folder


@dataclass
class Agenda:
    """What `grade` does with each student."""

    due: list[Submission] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # in the class through an earlier download
    dropped: list[str] = field(default_factory=list)


def made_from(submission: Submission, version: str) -> str:
    """Changes whenever the submission must be graded again."""
    records = (record.model_dump_json() for record in (submission.origin, *submission.flags))
    return digest(version, submission.student, submission.digest, *records)


def agenda_for(
    download: Mapping[str, Submission],
    receipts: Mapping[str, Receipt],
    folder: OutFolder,
    version: str,
    chosen: Collection[str],
    drop_others: bool,
) -> Agenda:
    """With `chosen`, the other students are graded only if their files are damaged."""

    def is_due(work: Submission) -> bool:
        receipt = receipts.get(work.student)
        if work.student in chosen:
            return True
        if receipt is None:
            return not chosen or student_folder(folder.path, work.student).exists()
        if not folder.is_as_written(work.student, receipt):
            return True
        return not chosen and not (work.digest and receipt.made_from == made_from(work, version))

    agenda, current = Agenda(), dict(download)
    entries = {entry for work in download.values() for entry in work.origin.entries}
    for student, receipt in receipts.items():
        if student in download:
            if drop_others or student in chosen or not _is_older(download[student], receipt):
                continue
            del current[student]
        # The download holds this very work under another id, as when a group has changed.
        elif drop_others or entries.intersection(receipt.origin.entries):
            agenda.dropped.append(student)
            continue
        agenda.kept.append(student)
        if receipt.work and is_due(receipt.work) and is_intact(receipt.work):
            agenda.due.append(receipt.work)
    agenda.due += filter(is_due, current.values())
    return agenda


def _is_older(work: Submission, graded: Receipt) -> bool:
    """Whether a later attempt, from another download, has been graded already."""
    new, old = work.origin, graded.origin
    if new.entries == old.entries or not (new.submitted_at and old.submitted_at):
        return False
    return new.submitted_at.timestamp() < old.submitted_at.timestamp()
