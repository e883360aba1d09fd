"""All of `autograder grade`: a download in, a folder of results out."""

from __future__ import annotations

import difflib
import errno
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from autograder.batch.fingerprints import digest
from autograder.batch.grader import Grader
from autograder.batch.out_folder import OutFolder, Receipt
from autograder.batch.summary import Summary
from autograder.intake.download import read_class
from autograder.intake.submission import Intake, Submission
from autograder.results import RunRecord, student_folder
from autograder.staff_lab import StaffLab, read_staff_lab


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    device: str = "cpu"
    sandbox: bool = True
    students: tuple[str, ...] = ()  # run these again, and leave the others as they are
    data: Path | str | None = None
    scheduler: str | None = None
    private: tuple[Path, ...] = ()  # more folders that student code must not read


DEFAULTS = Options()


def grade_class(
    download: Path | Intake, lab: str | Path, out: Path, options: Options = DEFAULTS
) -> Summary:
    staff_lab, folder = read_staff_lab(lab), OutFolder(out)
    if isinstance(download, Intake):
        handed_in = [submission.folder for submission in download.submissions]
    elif not download.exists():
        raise UserError(f"there is no file or folder {download}")
    elif out.resolve().is_relative_to(download.resolve()):
        raise UserError(f"--out must lie outside {download}, or it would be taken for a student")
    else:
        handed_in = [download]
    grader = Grader(
        staff_lab,
        jobs=options.jobs,
        device=options.device,
        sandbox=options.sandbox,
        data=options.data,
        private=(*handed_in, out, *options.private),
        cache=folder.cache / "evidence",
        scheduler=options.scheduler,
    )
    try:
        with grader, folder.locked(staff_lab.lab.name):
            if not folder.has_students():
                grader.start()
            if not isinstance(download, Intake):
                download = read_class(download, folder.cache / "submissions", staff_lab.lab.name)
            return _grade(download, staff_lab, grader, folder, options.students)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UserError(f"{error}. Make room, and the same command will carry on") from error


def _grade(
    intake: Intake, staff_lab: StaffLab, grader: Grader, folder: OutFolder, chosen: Sequence[str]
) -> Summary:
    lab = staff_lab.lab
    submissions = {submission.student: submission for submission in intake.submissions}
    for student in chosen:
        if student not in submissions:
            close = difflib.get_close_matches(student, submissions, n=1)
            guess = f"; did you mean {close[0]!r}?" if close else ""
            raise UserError(f"the class has no student {student!r}{guess}")

    sources = {student: _made_from(work, grader) for student, work in submissions.items()}
    receipts: dict[str, Receipt] = {}
    for student, work in submissions.items():
        receipt = None if student in chosen else folder.receipt(student)
        if receipt and (chosen or (receipt.made_from == sources[student] and work.digest)):
            receipts[student] = receipt
    # With --student, another's result that cannot be vouched for is made again, not dropped.
    due = [
        work
        for student, work in submissions.items()
        if student not in receipts
        and (not chosen or student in chosen or student_folder(folder.path, student).exists())
    ]
    if due:
        from autograder.batch.progress import with_progress

        folder.remove_drafts()
        for result in with_progress(grader.grade_all(due, afresh=bool(chosen)), len(due)):
            made_from = sources[result.student]
            receipts[result.student] = folder.write_student(result, lab.title, made_from)

    receipts = {student: receipts[student] for student in sorted(receipts)}
    unmatched = tuple(intake.unmatched)
    run = RunRecord(lab=lab.name, title=lab.title, students=tuple(receipts), unmatched=unmatched)
    folder.write_class(run, list(receipts.values()), grader.version)
    return Summary(
        run=run,
        out=folder.path,
        receipts=receipts,
        changed=tuple(work.student for work in due),
        max_score=staff_lab.rubric.max_score,
        confinement=grader.confinement,
    )


def _made_from(submission: Submission, grader: Grader) -> str:
    records = (record.model_dump_json() for record in (submission.origin, *submission.flags))
    return digest(grader.version, submission.student, submission.digest, *records)
