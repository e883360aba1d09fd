"""The output folder: what is in it, what is up to date, and who may write to it."""

from __future__ import annotations

import contextlib
import errno
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from assignment.errors import UserError
from assignment.files import FileHeld, move, write_atomically
from assignment.spec.questions import FILES
from assignment.spec.records import Record
from autograder.grade.fingerprints import digest
from autograder.intake.submission import Submission
from autograder.spec.results import (
    DROPPED,
    STUDENTS,
    ClassRecord,
    Flag,
    Origin,
    StudentResult,
    read_result,
    student_folder,
)
from autograder.spec.written_work import WORK

if TYPE_CHECKING:
    from autograder.grade.written.collecting import CollectedWork

STUDENT_FILES = ("result.json", "feedback.html")
CLASS_FILES = ("run.json", "grades.csv", "index.html")


class ResultMetadata(Record):
    """What a student's files were made from, so that a rerun need not read their result."""

    made_from: str = ""  # a digest of the work and the grader; empty if it must be graded again
    rules: str = ""  # a digest of the lab and the rubric; empty if it is not known
    contents: str = ""  # a digest of the files, as they were written
    marker_files: dict[str, int] = {}  # the size of each, by its path in the student's folder
    work: Submission | None = None
    score: float | None
    origin: Origin
    flags: tuple[Flag, ...]

    @classmethod
    def of(cls, result: StudentResult, **more: Any) -> ResultMetadata:
        told = {name: getattr(result, name) for name in ("rules", "score", "origin", "flags")}
        return cls(**told, **more)


class OutFolder:
    """Touches only its own files, so the TA's policy files and exports may sit beside them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache = path / ".cache"
        self.unpacked = self.cache / "submissions"
        self._run, self._withdrawn_run = path / "run.json", path / "previous-run.json"
        self._records = (self._run, self._withdrawn_run, self.cache / "run.json")  # newest first

    @contextlib.contextmanager
    def locked(self, lab: str) -> Iterator[None]:
        if not (self.cache.exists() or self.last_run() or self.read_metadata()):
            for path in filter(Path.exists, (self.path / name for name in CLASS_FILES)):
                raise UserError(f"{path} is not ours, and would be overwritten; give another --out")
        self.cache.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.cache / "lock", timeout=0):
                if (run := self.last_run()) and run.lab != lab:
                    raise UserError(
                        f"{self.path} holds the grades of {run.lab}; give {lab} its own --out"
                    )
                yield
        except Timeout as error:
            message = f"another `autograder grade` is writing to {self.path}; wait for it to end"
            raise UserError(message) from error

    def last_run(self) -> ClassRecord | None:
        """The record of the last run that finished, even if a later one was stopped."""
        for path in self._records:
            with contextlib.suppress(OSError, ValidationError):
                return ClassRecord.model_validate_json(path.read_bytes())
        return None

    def students(self) -> list[str]:
        """Everyone who has a folder here. They stay in the class until they are dropped."""
        return sorted(path.name for path in (self.path / STUDENTS).glob("[!.]*"))

    def restore_folders(self) -> None:
        """A deleted folder is a lost result. Only dropping takes a student out of the class."""
        run = self.last_run()
        for student in (*run.students, *run.lost) if run else ():
            if not (self.path / DROPPED / student).exists():
                student_folder(self.path, student).mkdir(parents=True, exist_ok=True)

    def remove_drafts(self) -> None:
        """Remove the half-written files that a killed run left."""
        patterns = [f".{name}.*.part" for name in CLASS_FILES]
        for pattern in (*patterns, "students/*/.*.part", ".cache/.*.part", ".cache/*/.*.part"):
            for draft in self.path.glob(pattern):
                draft.unlink()

    def read_metadata(self) -> dict[str, ResultMetadata]:
        """By student. Where the cache has lost it, the student's result tells what it can."""
        found = {}
        for student in self.students():
            try:
                stored = self._metadata_path(student).read_bytes()
                found[student] = self._relocated(ResultMetadata.model_validate_json(stored))
            except (OSError, ValidationError):
                with contextlib.suppress(UserError):
                    found[student] = ResultMetadata.of(read_result(self.path, student))
        return found

    def _relocated(self, metadata: ResultMetadata) -> ResultMetadata:
        """Unpacked work goes along when the output folder is moved or copied."""
        work = metadata.work
        if work is None or work.folder.parent.parts[-2:] != self.unpacked.parts[-2:]:
            return metadata
        here = replace(work, folder=self.unpacked.absolute() / work.folder.name)
        return metadata.model_copy(update={"work": here})

    def is_as_written(self, student: str, metadata: ResultMetadata) -> bool:
        folder = student_folder(self.path, student)
        sizes = ((folder / name, size) for name, size in metadata.marker_files.items())
        is_whole = all(path.is_file() and path.stat().st_size == size for path, size in sizes)
        return is_whole and metadata.contents == _contents(folder, STUDENT_FILES)

    def drop(self, student: str) -> None:
        self._withdraw_run()
        target = self.path / DROPPED / student
        shutil.rmtree(target, ignore_errors=True)
        target.parent.mkdir(exist_ok=True)
        move(student_folder(self.path, student), target)
        self._metadata_path(student).unlink(missing_ok=True)

    def write_student(
        self,
        result: StudentResult,
        title: str,
        work: Submission,
        made_from: str,
        rules: str,
        written: CollectedWork,
    ) -> ResultMetadata:
        """A page that cannot be made is flagged, and the student keeps their score."""
        from autograder.review.feedback import feedback_page

        self._withdraw_run()
        folder, page = student_folder(self.path, result.student), b""
        marker_files = _write_for_marker(folder, written)
        result = result.replace(answers=written.states, rules=rules)
        try:
            page = feedback_page(result, title).encode()
            write_atomically(folder / "feedback.html", page)
        except Exception as error:
            if is_disk_full(error):
                raise
            flag = Flag(kind="error", message=f"the feedback page was not written: {error!r}")
            result = result.replace(flags=(*result.flags, flag))
        record = result.to_json().encode()
        StudentResult.model_validate_json(record)  # the class's pages will read it back
        write_atomically(folder / "result.json", record)
        failed = any(flag.kind == "error" for flag in result.flags)
        metadata = ResultMetadata.of(
            result,
            made_from="" if failed else made_from,
            contents=digest(record, page),
            work=work,
            marker_files=marker_files,
        )
        write_atomically(self._metadata_path(result.student), metadata.model_dump_json())
        return metadata

    def _withdraw_run(self) -> None:
        """Until the class's files are written again, nobody may export a mix of old and new."""
        with contextlib.suppress(FileNotFoundError):
            move(self._run, self._withdrawn_run)

    def write_class(
        self, run: ClassRecord, graded: Iterable[ResultMetadata], version: str
    ) -> list[str]:
        """Write the class's files, unless they are up to date. Returns why some could not be."""
        record = run.model_dump_json(indent=1)
        made_from = digest(version, record, *(metadata.contents for metadata in graded))
        stamp = self.cache / "class"

        def fingerprint() -> bytes:
            return f"{made_from} {_contents(self.path, CLASS_FILES)}".encode()

        if stamp.is_file() and stamp.read_bytes() == fingerprint():
            return []
        from autograder.review.index import index_page
        from autograder.review.table import grades_csv

        def results() -> Iterator[StudentResult]:
            return (run.as_listed(read_result(self.path, student)) for student in run.students)

        views = {"grades.csv": grades_csv(results()), "index.html": index_page(run, results())}
        held = []
        for name, content in views.items():
            try:
                write_atomically(self.path / name, content)
            except FileHeld as error:  # `export` reads neither, so the run still counts
                held.append(str(error))
        write_atomically(self._run, record)
        for earlier in self._records[1:]:
            earlier.unlink(missing_ok=True)
        write_atomically(stamp, b"" if held else fingerprint())
        return held

    def _metadata_path(self, student: str) -> Path:
        return self.cache / "receipts" / digest(student)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _write_for_marker(folder: Path, written: CollectedWork) -> dict[str, int]:
    """Pictures come before the record that shows them, and those of earlier work go after it."""
    files = {f"{FILES}/{name}": content for name, content in written.files.items()}
    if written.work:
        files[WORK] = written.work.model_dump_json(exclude_none=True).encode()
    for name, content in files.items():
        write_atomically(folder / name, content)
    for path in [folder / WORK, *(folder / FILES).glob("*")] if folder.exists() else ():
        if path.relative_to(folder).as_posix() not in files:
            path.unlink(missing_ok=True)
    return {name: len(content) for name, content in files.items()}


def _contents(folder: Path, names: Sequence[str]) -> str | None:
    try:
        return digest(*((folder / name).read_bytes() for name in names))
    except OSError:
        return None
