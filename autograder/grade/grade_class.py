"""All of `autograder grade`: a download in, a folder of results out."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from autograder.grade.fingerprints import digest
from autograder.grade.grader import Grader
from autograder.grade.out_folder import OutFolder, Receipt, is_disk_full
from autograder.grade.regrading import agenda_for, made_from
from autograder.grade.summary import GradeSummary
from autograder.intake.download import read_class
from autograder.intake.submission import Intake, Submission
from autograder.intake.unpacking import remove_unused
from autograder.spec.results import ClassRecord, StudentResult, read_result
from autograder.spec.scoring import total
from autograder.spec.staff_lab import StaffLab, read_staff_lab

EARLIER = " (in an earlier download)"


@dataclass(frozen=True)
class GradeOptions:
    jobs: int | None = None
    device: str = "cpu"
    sandbox: bool = True
    students: tuple[str, ...] = ()  # run these again, and leave the others as they are
    data: Path | str | None = None
    scheduler: str | None = None
    private: tuple[Path, ...] = ()  # more folders that student code must not read
    drop_others: bool = False  # take those who are not in this download out of the class


DEFAULTS = GradeOptions()


def grade_class(
    download: Path | Intake, lab: str | Path, out: Path, options: GradeOptions = DEFAULTS
) -> GradeSummary:
    staff_lab, folder = read_staff_lab(lab), OutFolder(out)
    if isinstance(download, Intake):
        handed_in = [submission.folder for submission in download.submissions]
    elif not download.exists():
        raise UserError(f"there is no file or folder {download}")
    elif out.resolve().is_relative_to(download.resolve()):
        raise UserError(f"--out must lie outside {download}, or it would be taken for a student")
    else:
        handed_in = [download]
    grader = _grader(staff_lab, folder, options, [*handed_in, out])
    try:
        with grader, folder.locked(staff_lab.lab.name):
            receipts = folder.receipts()
            if not receipts:
                grader.start()
            if not isinstance(download, Intake):
                download = read_class(download, folder.unpacked, staff_lab.lab.name)
            return _grade(download, staff_lab, grader, folder, receipts, options)
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise UserError(f"{error}. Make room, and the same command will carry on") from error


def _grader(
    staff_lab: StaffLab, folder: OutFolder, options: GradeOptions, now: list[Path]
) -> Grader:
    """The work of earlier downloads is as private as that of this one."""
    earlier = [receipt.work.folder for receipt in folder.receipts().values() if receipt.work]
    covered = {path.absolute() for path in now}
    elsewhere = [path for path in earlier if covered.isdisjoint([path, *path.parents])]
    return Grader(
        staff_lab,
        jobs=options.jobs,
        device=options.device,
        sandbox=options.sandbox,
        data=options.data,
        private=(*now, *filter(Path.exists, elsewhere), *options.private),
        cache=folder.cache / "evidence",
        scheduler=options.scheduler,
    )


def _grade(
    intake: Intake,
    staff_lab: StaffLab,
    grader: Grader,
    folder: OutFolder,
    before: dict[str, Receipt],
    options: GradeOptions,
) -> GradeSummary:
    lab, rules = staff_lab.lab, digest(*staff_lab.grading_rules)
    download = {submission.student: submission for submission in intake.submissions}
    _require_students(options.students, download)
    agenda = agenda_for(
        download, before, folder, grader.version, options.students, options.drop_others
    )
    unmatched = [*intake.unmatched, *(_from_earlier(folder, intake) if agenda.kept else ())]
    for student in agenda.dropped:
        folder.drop(student)

    due = {work.student: work for work in agenda.due}
    receipts = {it: before[it] for it in before if it not in due and it not in agenda.dropped}
    faults = {}
    for result in _results(grader, folder, agenda.due, afresh=bool(options.students)):
        work = due[result.student]
        try:
            source = made_from(work, grader.version)
            receipts[work.student] = folder.write_student(result, lab.title, work, source, rules)
        except Exception as error:  # one student must not end the batch
            if is_disk_full(error):
                raise
            faults[work.student] = f"the result was not written: {error!r}"

    outdated, kept = [], set(agenda.kept)
    for student in sorted(receipts.keys() - due.keys()):
        try:
            has_points = student not in kept or _has_points_of(staff_lab, folder.path, student)
            if not has_points or receipts[student].rules not in ("", rules):
                outdated.append(student)
        except UserError:
            del receipts[student]
    for student in set(folder.students()) - receipts.keys() - faults.keys():
        faults[student] = "the result is missing or damaged; grade their download again"

    receipts = dict(sorted(receipts.items()))
    run = ClassRecord(
        lab=lab.name,
        title=lab.title,
        students=tuple(receipts),
        unmatched=tuple(unmatched),
        outdated=tuple(outdated),
    )
    folder.write_class(run, list(receipts.values()), grader.version)
    works = [receipt.work for receipt in receipts.values() if receipt.work]
    remove_unused(folder.unpacked, [*works, *download.values()])
    return GradeSummary(
        run=run,
        out=folder.path,
        receipts=receipts,
        before=before,
        agenda=agenda,
        faults=faults,
        rubric=staff_lab.rubric,
        confinement=grader.confinement,
    )


def _require_students(chosen: Iterable[str], download: Collection[str]) -> None:
    for student in chosen:
        if student not in download:
            close = difflib.get_close_matches(student, download, n=1)
            guess = f"; did you mean {close[0]!r}?" if close else ""
            raise UserError(f"the download has no student {student!r}{guess}")


def _results(
    grader: Grader, folder: OutFolder, due: Sequence[Submission], afresh: bool
) -> Iterator[StudentResult]:
    if due:
        from autograder.grade.progress import with_progress

        folder.remove_drafts()
        yield from with_progress(grader.grade_all(due, afresh), len(due))


def _from_earlier(folder: OutFolder, intake: Intake) -> list[str]:
    """The stray files of earlier downloads, which may still be somebody's work."""
    strays = dict.fromkeys(line.removesuffix(EARLIER) for line in folder.unmatched())
    return [line + EARLIER for line in strays if line not in intake.unmatched]


def _has_points_of(staff_lab: StaffLab, out: Path, student: str) -> bool:
    result, rubric = read_result(out, student), staff_lab.rubric
    points = {name: task.max_score for name, task in result.tasks.items()}
    in_rubric = {name: total(checks.values()) for name, checks in rubric.points.items()}
    return (points, result.max_score) == (in_rubric, rubric.max_score)
