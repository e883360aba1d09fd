"""How stock `nbgrader autograde`, and the formgrader's button, reach the kit's grader."""

from __future__ import annotations

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException
from traitlets import Bool, Integer, Unicode

from assignment.errors import UserError
from assignment.text import printable
from autograder.grade.grader import Grader
from autograder.publishing.course.course_lab import CourseLab
from autograder.publishing.course.pinned import pinned_labs
from autograder.publishing.course.settings import folder, submitters
from autograder.spec.results import StudentResult

# Messages name the options of `autograder grade`, which nbgrader's command line does not take.
OPTIONS_UNDER_NBGRADER = {
    "--data": "give --data to `autograder release`, and the course remembers it",
    "--no-sandbox": "set c.TorchLabs.sandbox = False in nbgrader_config.py",
}


class TorchLabs(NotebookExporter):
    """Grades the kit's labs and takes them off nbgrader's list, leaving it the other assignments.

    `Autograde` makes its exporter once, after listing the submissions and before opening any. A
    preprocessor would come too late for a renamed or broken notebook, and see one at a time.
    """

    jobs = Integer(None, allow_none=True, help="Tasks to run at once.").tag(config=True)
    device = Unicode("cpu", help="The device that students' models run on.").tag(config=True)
    sandbox = Bool(True, help="Whether students' code must be confined.").tag(config=True)

    def __init__(self, parent: Autograde, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        course = parent.coursedir
        faults = []
        for name in pinned_labs(Path(course.root)):
            theirs = {folder(course, "submitted", name, each) for each in submitters(course, name)}
            listed = [path for path in parent.assignments if Path(path) in theirs]
            for path in listed:
                del parent.assignments[path]
            if listed or fnmatchcase(name, course.assignment_id):
                try:
                    faults += self._grade(CourseLab(parent, name))
                except UserError as error:
                    faults.append(f"{name} is not graded: {error}{_advice(error)}")
        if faults:
            for fault in faults:
                self.log.error("%s", printable(fault))
            raise NbGraderException(printable("\n".join(faults)))

    def _grade(self, lab: CourseLab) -> list[str]:
        """Record each student as they finish, and return a message for each who was not.

        Unlike `autograder grade`, this keeps no results folder, which takes one writer at a time.
        """
        asked = lab.students()
        students = [each for each in asked if lab.autograde.force or not lab.is_up_to_date(each)]
        if len(students) < len(asked):
            self.log.info(
                "Skipping %d graded submissions to %s", len(asked) - len(students), lab.name
            )
        if not students:
            return []
        faults = []
        with Grader(
            lab.staff,
            jobs=self.jobs,
            device=self.device,
            sandbox=self.sandbox,
            data=lab.data,
            private=[lab.root],
        ) as grader:
            grader.start()
            submissions = lab.intake(students).submissions
            with lab.recording() as record:
                for result in grader.grade_all(submissions):
                    if fault := record(result):
                        faults.append(f"{result.student} is not graded for {lab.name}: {fault}")
                    self._log(result, is_recorded=not fault)
        return faults

    def _log(self, result: StudentResult, is_recorded: bool) -> None:
        student = printable(result.student)
        if is_recorded:
            self.log.info("%s, %s: %g of %g", result.lab, student, result.score, result.max_score)
        for flag in result.flags:
            self.log.warning("%s: %s", student, printable(flag.message))


def _advice(error: UserError) -> str:
    return "".join(
        f". Under nbgrader, {way}"
        for key, way in OPTIONS_UNDER_NBGRADER.items()
        if key in str(error)
    )
