"""All of `autograder grade`: a download in, a folder of results out."""

from __future__ import annotations

import contextlib
import difflib
import importlib
import tempfile
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from autograder.grade.fingerprints import digest
from autograder.grade.grader import Grader
from autograder.grade.out_folder import OutFolder, ResultMetadata, is_disk_full
from autograder.grade.plan import GradingPlan, made_from, plan_grading
from autograder.grade.sandbox.choice import choose_confinement
from autograder.grade.summary import GradeSummary
from autograder.intake.download import read_class
from autograder.intake.moodle import with_earlier_ids
from autograder.intake.submission import Intake, Submission
from autograder.intake.unpacking import remove_unused
from autograder.spec.results import ClassRecord, StudentResult, Wording, read_result
from autograder.spec.scoring import total
from autograder.spec.staff_lab import StaffLab, read_staff_lab

RULES_FORMAT = "2:"  # a digest in another format cannot be compared, so only the points are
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
    in_course: bool = False  # the scores go on to nbgrader's gradebook
    on_written: Callable[[str], None] = lambda student: None  # while the rest are being graded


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
    if not options.scheduler:
        choose_confinement(options.sandbox)  # a refusal must come before the folder is made
    try:
        with folder.locked(staff_lab.lab.name):
            folder.restore_folders()
            before = folder.read_metadata()
            private = _with_earlier_work([*handed_in, out], before)
            with Grader(
                staff_lab,
                jobs=options.jobs,
                device=options.device,
                sandbox=options.sandbox,
                data=options.data,
                private=(*private, *options.private),
                cache=folder.cache / "evidence",
                scheduler=options.scheduler,
            ) as grader:
                if not before:
                    grader.start()
                    _prepare_pages()
                if not isinstance(download, Intake):
                    download = read_class(download, folder.unpacked, staff_lab.lab.name)
                return _update_class(download, staff_lab, grader, folder, before, options)
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise UserError(
            f"{error}. Make room in {out} and in {tempfile.gettempdir()} (or set TMPDIR), "
            "and the same command will carry on"
        ) from error


def _prepare_pages() -> None:
    """A core is idle while the worker imports torch. Later, this would hold up the grading."""
    from assignment.report.pages.environment import SHARED, compile_templates

    for page in ("feedback", "index", "table"):
        importlib.import_module(f"autograder.review.{page}")
    compile_templates(SHARED)
    compile_templates("autograder.review")
    StudentResult.model_rebuild()


def _with_earlier_work(folders: list[Path], before: dict[str, ResultMetadata]) -> list[Path]:
    """The work of earlier downloads is as private as that of this one."""
    covered = {path.absolute() for path in folders}
    earlier = [graded.work.folder for graded in before.values() if graded.work]
    elsewhere = [path for path in earlier if covered.isdisjoint([path, *path.parents])]
    return [*folders, *filter(Path.exists, elsewhere)]


def _update_class(
    intake: Intake,
    staff_lab: StaffLab,
    grader: Grader,
    folder: OutFolder,
    before: dict[str, ResultMetadata],
    options: GradeOptions,
) -> GradeSummary:
    origins = {student: graded.origin for student, graded in before.items()}
    download = {work.student: work for work in with_earlier_ids(intake.submissions, origins)}
    _require_students(options.students, download)
    plan = plan_grading(
        download, before, folder, grader.version, options.students, options.drop_others
    )
    for student in plan.dropped:
        folder.drop(student)
    wordings = _wordings(staff_lab, folder.last_run())
    written, faults = _grade(plan.to_grade, staff_lab, wordings, grader, folder, options)
    unchanged, outdated = _review_unchanged(plan, before, staff_lab, folder)
    graded = dict(sorted((unchanged | written).items()))
    for student in set(folder.students()) - graded.keys() - faults.keys():
        faults[student] = "the result is missing or damaged; grade their download again"

    run = ClassRecord(
        lab=staff_lab.lab.name,
        title=staff_lab.lab.title,
        students=tuple(graded),
        unmatched=(*intake.unmatched, *(_earlier_unmatched(folder, intake) if plan.kept else ())),
        lost=tuple(sorted(faults.keys() - graded.keys())),
        outdated=tuple(outdated),
        questions=staff_lab.questions,
        wordings=wordings,
        in_course=options.in_course,
    )
    held = folder.write_class(run, graded.values(), grader.version)
    earlier = filter(None, (metadata.work for metadata in unchanged.values()))
    remove_unused(folder.unpacked, [*download.values(), *plan.to_grade, *earlier])
    return GradeSummary(
        run, folder.path, graded, before, plan, faults, staff_lab.rubric, grader.confinement, held
    )


def _require_students(chosen: Iterable[str], download: Collection[str]) -> None:
    for student in chosen:
        if student not in download:
            close = difflib.get_close_matches(student, download, n=1)
            guess = f"; did you mean {close[0]!r}?" if close else ""
            raise UserError(f"the download has no student {student!r}{guess}")


def _grade(
    works: list[Submission],
    staff_lab: StaffLab,
    wordings: Iterable[Wording],
    grader: Grader,
    folder: OutFolder,
    options: GradeOptions,
) -> tuple[dict[str, ResultMetadata], dict[str, str]]:
    """Returns, by student, the results that were written, and why the others were not."""
    if not works:
        return {}, {}
    from autograder.grade.progress import with_progress
    from autograder.grade.written.collecting import WorkCollector

    folder.remove_drafts()
    by_student = {work.student: work for work in works}
    title, rules = staff_lab.lab.title, _rules_of(staff_lab)
    collector, written, faults = WorkCollector(staff_lab, wordings), {}, {}
    results = grader.grade_all(works, ignore_cache=bool(options.students))
    for result in with_progress(results, len(works)):
        work = by_student[result.student]
        try:
            source = made_from(work, grader.version)
            answers = collector.collect(work.folder, result)
            written[work.student] = folder.write_student(
                result, title, work, source, rules, answers
            )
        except Exception as error:  # one student must not end the batch
            if is_disk_full(error):
                raise
            faults[work.student] = f"the result was not written: {error!r}"
        else:
            options.on_written(work.student)
    return written, faults


def _review_unchanged(
    plan: GradingPlan, before: dict[str, ResultMetadata], staff_lab: StaffLab, folder: OutFolder
) -> tuple[dict[str, ResultMetadata], list[str]]:
    """Returns the readable results that the plan leaves alone, and which of those are outdated."""
    rules, kept = _rules_of(staff_lab), set(plan.kept)
    unchanged, outdated = {}, []
    for student in sorted(before.keys() - {*plan.dropped, *(it.student for it in plan.to_grade)}):
        with contextlib.suppress(UserError):  # the result is damaged
            has_points = student not in kept or _has_points_of(staff_lab, folder.path, student)
            earlier = before[student].rules
            if not has_points or (earlier.startswith(RULES_FORMAT) and earlier != rules):
                outdated.append(student)
            unchanged[student] = before[student]
    return unchanged, outdated


def _rules_of(staff_lab: StaffLab) -> str:
    return RULES_FORMAT + digest(*staff_lab.grading_rules)


def _wordings(staff_lab: StaffLab, last: ClassRecord | None) -> tuple[Wording, ...]:
    """Students' files keep the words that they were given, though staff have since changed them."""
    given = staff_lab.lab.given(staff_lab.folder)
    now = Wording(title=given.title, questions=dict(given.questions), handout=given.handout)
    if last is None:
        return (now,)
    asked = {name: question.text for name, question in last.questions.items()}
    earlier = last.wordings or (Wording(title=last.title, questions=asked),)
    return earlier if now in earlier else (*earlier, now)


def _earlier_unmatched(folder: OutFolder, intake: Intake) -> list[str]:
    """The stray files of earlier downloads, which may still be somebody's work."""
    run = folder.last_run()
    strays = dict.fromkeys(line.removesuffix(EARLIER) for line in (run.unmatched if run else ()))
    return [line + EARLIER for line in strays if line not in intake.unmatched]


def _has_points_of(staff_lab: StaffLab, out: Path, student: str) -> bool:
    result, rubric = read_result(out, student), staff_lab.rubric
    points = {
        name: {check: verdict.max_score for check, verdict in task.checks.items()}
        for name, task in result.tasks.items()
    }
    in_rubric = {
        name: {check: total([worth]) for check, worth in checks.items()}
        for name, checks in rubric.points.items()
    }
    return (points, result.max_score) == (in_rubric, rubric.max_score)
