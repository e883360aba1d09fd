"""`autograder grade COURSE`: the usual batch, which also writes the gradebook and `autograded/`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from assignment.errors import UserError
from assignment.kinds.lab import built_in_labs
from autograder.grade.grade_class import GradeOptions, grade_class
from autograder.grade.summary import GradeSummary
from autograder.gradebook.policy.files import marks_in
from autograder.publishing.course.pinned import (
    kit_folder,
    pinned_lab,
    pinned_labs,
    require_nbgrader,
)
from autograder.spec.results import read_result
from autograder.spec.staff_lab import StaffLab, read_staff_lab

if TYPE_CHECKING:
    from autograder.publishing.course.course_lab import CourseLab

NOT_FOR_A_COURSE = ("Next:", "These scores do not include")  # its marks are given in the formgrader


@dataclass(frozen=True)
class CourseSummary(GradeSummary):
    unrecorded: dict[str, str]  # why, by student

    @property
    def errors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*super().errors, *self.unrecorded]))

    def _lines(self) -> Iterator[str]:
        yield from (line for line in super()._lines() if not line.startswith(NOT_FOR_A_COURSE))
        for student, why in self.unrecorded.items():
            yield f"Not written to the gradebook: {student}: {why}"
        if marks := marks_in(self.out):
            yield f"The marks in {marks[0]} do not reach nbgrader. Give them in the formgrader."
        yield f"Next: the formgrader, then nbgrader generate_feedback {self.run.lab} --force"


def grade_course(
    path: Path, lab: str | None, out: Path | None, options: GradeOptions
) -> list[GradeSummary]:
    """Grade the named lab, or every released lab that has submissions."""
    require_nbgrader()
    from nbgrader.converters import Autograde

    from autograder.publishing.course.course_lab import CourseLab
    from autograder.publishing.course.settings import opened

    # The course's settings expect to be read, and used, from inside its folder.
    out = out and out.resolve()
    if options.data and Path(options.data).exists():
        options = replace(options, data=Path(options.data).resolve())
    own = read_staff_lab(lab) if lab and _is_a_path(lab) else None
    with opened(path.resolve()) as app:
        root = Path(app.coursedir.root)
        names = _chosen(root, own.lab.name if own else lab)
        if own:
            _refuse_if_changed(own, root)
        labs = [CourseLab(Autograde(app.coursedir, parent=app), name) for name in names]
        with_work = [each for each in labs if each.students()]
        if not with_work:
            raise UserError(f"{root} holds no work for {', '.join(names)}; run `nbgrader collect`")
        if options.students:
            with_work = [
                each for each in with_work if set(options.students) & set(each.students())
            ] or with_work
        results = out or kit_folder(root) / "results"
        summaries, faults = [], []
        for each in with_work:
            try:
                folder = out if out and len(names) == 1 else results / each.name
                summaries.append(_grade(each, folder, options))
            except UserError as error:  # such as missing data, which need not hold up other labs
                faults.append(f"{each.name} is not graded: {error}")
    if faults:
        raise UserError("\n".join([*faults, *(summary.text() for summary in summaries)]))
    return summaries


def _is_a_path(lab: str) -> bool:
    return lab not in built_in_labs() and (Path(lab).is_file() or Path(lab, "lab.yaml").exists())


def _chosen(root: Path, name: str | None) -> list[str]:
    names = pinned_labs(root)
    if not names or (name and name not in names):
        missing = f"{name} is not" if name else "no lab is"
        raise UserError(f"{missing} released to {root}; see `autograder release --to nbgrader`")
    return [name] if name else names


def _refuse_if_changed(own: StaffLab, root: Path) -> None:
    """The gradebook has the released points, so grading by others would contradict it."""
    pinned = read_staff_lab(pinned_lab(root, own.lab.name))
    if (own.lab, own.rubric, own.added_files) != (pinned.lab, pinned.rubric, pinned.added_files):
        raise UserError(
            f"{own.folder} has changed since it was released to this course. Release it again, "
            "or leave out --lab to grade by the released version"
        )


def _grade(lab: CourseLab, out: Path, options: GradeOptions) -> GradeSummary:
    """Those whose results have not changed are recorded too, since the gradebook may be new."""
    intake = lab.intake(lab.students())
    wanted = set(options.students) or {work.student for work in intake.submissions}
    faults: dict[str, str] = {}
    with lab.recording() as record:

        def record_once(student: str) -> None:
            if student in wanted and student not in faults:
                faults[student] = record(read_result(out, student))

        options = replace(
            options,
            data=options.data or lab.data,
            private=(lab.root,),
            in_course=True,
            on_written=record_once,
        )
        summary = grade_class(intake, lab.staff.folder, out, options)
        for student in summary.run.students:
            record_once(student)
    unrecorded = {student: why for student, why in sorted(faults.items()) if why}
    return CourseSummary(**vars(summary), unrecorded=unrecorded)
