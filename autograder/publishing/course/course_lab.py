"""One released lab of a course: its submissions go to the grader, and its results to nbgrader.

`autograder grade COURSE` and the hook of `nbgrader autograde` both work through this.
"""

from __future__ import annotations

import json
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from fnmatch import fnmatch, fnmatchcase
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import is_grade, parse_utc
from traitlets.utils.importstring import import_item

from assignment.errors import UserError
from assignment.load.archives import Unreadable
from assignment.load.tree import File
from assignment.text import decoded
from autograder.grade.written.collecting import WorkCollector
from autograder.intake.nbgrader import TIMESTAMP
from autograder.intake.submission import Intake
from autograder.intake.tree import read_download
from autograder.intake.unpacking import unpack
from autograder.intake.uploads import LayoutMatch, Upload
from autograder.publishing.archives import write_files
from autograder.publishing.course.folders import replacing, scratch_in
from autograder.publishing.course.graded_notebook import graded_notebook
from autograder.publishing.course.marks import write_marks
from autograder.publishing.course.pinned import OUR_WHEEL, kit_folder, pinned_data, pinned_lab
from autograder.publishing.course.settings import folder, gradebook, submitters
from autograder.publishing.course.source_notebook import cell_points, task_of
from autograder.publishing.course.student_cells import StudentFolder
from autograder.spec.results import StudentResult
from autograder.spec.staff_lab import read_staff_lab

SECRET = "submission_secret.txt"
MOST_NOTEBOOKS = 10


class CourseLab:
    """`autograde` is nbgrader's own converter, which holds the course's settings for grading."""

    def __init__(self, autograde: Autograde, name: str) -> None:
        self.autograde = autograde
        self.course = autograde.coursedir
        self.name = name
        self.root = Path(self.course.root)
        self.staff = read_staff_lab(pinned_lab(self.root, name))
        self.data = pinned_data(self.root, name)
        self.notebook = f"{name}.ipynb"
        self.released = self._released()
        self._collector = WorkCollector(self.staff)

    def students(self) -> list[str]:
        """Those with collected work whom the course's settings select."""
        excluded = self.course.student_id_exclude.split(",")
        found = submitters(self.course, self.name)
        return [s for s in found if fnmatchcase(s, self.course.student_id) and s not in excluded]

    def submitted(self, student: str) -> Path:
        return folder(self.course, "submitted", self.name, student)

    def autograded(self, student: str) -> Path:
        return folder(self.course, "autograded", self.name, student)

    def intake(self, students: Iterable[str]) -> Intake:
        match = LayoutMatch("nbgrader")
        for student in students:
            self._run_hook(student, before=True)
            time = _timestamp(self.submitted(student), strict=False)
            upload = Upload(student, submitted_at=time and time.replace(tzinfo=timezone.utc))
            upload.add(student, read_download(self.submitted(student)).root)
            match.uploads.append(upload)
        unused_workdir = kit_folder(self.root) / "unpacked"  # work on disk stays where it is
        return Intake("nbgrader", unpack(match, unused_workdir, None), ())

    def is_up_to_date(self, student: str) -> bool:
        """Whether `autograded/` is as new as both the submission and the release."""
        graded = self.autograded(student) / self.notebook
        if not graded.exists() or graded.stat().st_mtime < self.staff.rubric_path.stat().st_mtime:
            return False
        new, old = (
            _timestamp(each, strict=False) for each in (self.submitted(student), graded.parent)
        )
        return new is None or new == old

    @contextmanager
    def recording(self) -> Iterator[Callable[[StudentResult], str]]:
        """Give a function that records a result, and returns the reason if it could not."""

        def record(result: StudentResult) -> str:
            try:
                self._record(book, result)
            except (UserError, Unreadable, OSError) as error:
                return str(error)
            except Exception as error:  # one student's work must not end the batch
                book.db.rollback()
                return f"the grader itself failed: {error!r}"
            return ""

        with gradebook(self.course) as book:
            self._require_notebook(book)
            yield record

    def _record(self, book: Gradebook, result: StudentResult) -> None:
        student = result.origin.entries[0]  # the folder's own name, which is nbgrader's id
        self._require_recordable(book, student, result)
        work = self.submitted(student)
        submitted_at = _timestamp(work, strict=True)
        files = dict(read_download(work).root.descendants())
        shown = StudentFolder(work)
        notebooks = {name: shown.cells(name) for name in self._notebooks(files, result)}
        in_files = shown.answers_in_files(self._collector.collect(work, result))
        graded = graded_notebook(self.released, notebooks, result, in_files)
        scores = {
            cell.metadata.nbgrader.grade_id: result.tasks[task].score or 0
            for cell in self.released.cells
            if is_grade(cell) and (task := task_of(cell))
        }
        passed_on = {name: file for name, file in files.items() if self._is_passed_on(name)}
        # An answer may be in a report beside the notebook, so then a marker decides.
        added = {name for name, file in passed_on.items() if not self._is_as_released(name, file)}
        blank = graded.untouched if added <= {TIMESTAMP, SECRET} else frozenset()
        with scratch_in(kit_folder(self.root)) as scratch:
            draft = scratch / self.name
            # Without these two files, `release_feedback` fails for the rest of the class too.
            write_files(draft, {TIMESTAMP: b"", SECRET: secrets.token_hex().encode()})
            for name, file in passed_on.items():
                write_files(draft, {name: b"".join(file.stream())})
            write_files(draft, {self.notebook: json.dumps(graded.notebook, indent=1).encode()})
            with replacing(self.autograded(student), draft):
                if write_marks(book, self.name, student, submitted_at, scores, blank):
                    self._apply_late_policy(student)
        self.autograde.set_permissions(self.name, student)
        self._run_hook(student, before=False)

    def _require_recordable(self, book: Gradebook, student: str, result: StudentResult) -> None:
        if result.score is None:
            faults = [flag.message for flag in result.flags if flag.kind == "error"]
            raise UserError(f"the grader itself failed: {'; '.join(faults) or 'see its result'}")
        if not self.autograde.create_student:
            try:
                book.find_student(student)
            except MissingEntry as error:
                raise UserError("not in the gradebook, and create_student is off") from error

    def _notebooks(self, files: Mapping[str, File], result: StudentResult) -> list[str]:
        """The student's notebooks. The first is where most answers are, or has our name."""
        answers = Counter(task.definition.file for task in result.tasks.values() if task.definition)
        notebooks = [name for name in files if ".ipynb" in name.lower()]
        notebooks.sort(key=lambda name: (-answers[name], name != self.notebook))
        return notebooks[:MOST_NOTEBOOKS]

    def _is_as_released(self, name: str, file: File) -> bool:
        """Whether a file, such as the training guide, came back just as it was handed out."""
        released = folder(self.course, "release", self.name) / name
        return released.is_file() and released.read_bytes() == b"".join(file.stream())

    def _is_passed_on(self, name: str) -> bool:
        """Whether to copy a file to `autograded/`. A second notebook would break feedback."""
        ignored = [*self.course.ignore, "*.ipynb", OUR_WHEEL]
        return not any(fnmatch(part, pattern) for part in name.split("/") for pattern in ignored)

    def _apply_late_policy(self, student: str) -> None:
        """Of the course's preprocessors only this kind runs: another might run student code."""
        place = {"assignment": self.name, "notebook": self.name, "student": student}
        resources = {"nbgrader": {**place, "db_url": self.course.db_url}}
        for each in self.autograde.autograde_preprocessors:
            step = import_item(each) if isinstance(each, str) else each
            if isinstance(step, type) and issubclass(step, AssignLatePenalties):
                step = step(parent=self.autograde)
            if isinstance(step, AssignLatePenalties):
                try:
                    step(nbformat.v4.new_notebook(), resources)
                except Exception as error:
                    raise UserError(f"the course's late policy raised {error!r}") from error

    def _run_hook(self, student: str, *, before: bool) -> None:
        self.autograde.notebooks = [str(self.submitted(student) / self.notebook)]
        if before:
            self.autograde.run_pre_convert_hook()
        else:
            self.autograde.run_post_convert_hook()

    def _released(self) -> nbformat.NotebookNode:
        path = folder(self.course, "release", self.name) / self.notebook
        if not path.exists():
            raise UserError(f"{path} is missing; release the lab to this course again")
        notebook = nbformat.read(path, as_version=4)
        graded = (cell for cell in notebook.cells if is_grade(cell) and task_of(cell))
        points = {task_of(cell): cell.metadata.nbgrader.points for cell in graded}
        if points != {task: cell_points(self.staff, task) for task in self.staff.lab.tasks}:
            raise UserError(
                f"the graded cells of {path} no longer match the rubric; set points in the "
                "lab's rubric.yaml, and release the lab to this course again"
            )
        return notebook

    def _require_notebook(self, book: Gradebook) -> None:
        try:
            notebooks = [each.name for each in book.find_assignment(self.name).notebooks]
        except MissingEntry:
            notebooks = []
        if notebooks != [self.name]:
            raise UserError(
                f"the gradebook should list one notebook for {self.name}, and it lists "
                f"{len(notebooks)}; release the lab to this course again"
            )


def _timestamp(work: Path, *, strict: bool) -> datetime | None:
    """Naive UTC, as nbgrader reads it."""
    path = work / TIMESTAMP
    try:
        text = decoded(path.read_bytes()).strip() if path.is_file() else ""
        return parse_utc(text or None)
    except (ValueError, OverflowError, TypeError) as error:
        if strict:
            raise UserError(f"{path} holds no time, so lateness is unknown; correct it") from error
        return None
