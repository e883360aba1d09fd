"""The output folder: what is in it, what is up to date, and who may write to it."""

from __future__ import annotations

import contextlib
import errno
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from assignment.errors import UserError
from assignment.files import write_atomically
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
    read_run,
    student_folder,
)

STUDENT_FILES = ("result.json", "feedback.html")
CLASS_FILES = ("run.json", "grades.csv", "index.html")


class Receipt(Record):
    """Written after a student's files: what they were made from, and what the summary needs."""

    made_from: str = ""  # empty if they must be made again
    rules: str = ""  # a digest of the lab and the rubric; empty if it is not known
    contents: str = ""
    work: Submission | None = None
    score: float | None
    origin: Origin
    flags: tuple[Flag, ...]

    @classmethod
    def of(cls, result: StudentResult, **more: Any) -> Receipt:
        return cls(score=result.score, origin=result.origin, flags=result.flags, **more)


class OutFolder:
    """Touches only its own files, so the TA's policy files and exports may sit beside them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache = path / ".cache"
        self.unpacked = self.cache / "submissions"

    @contextlib.contextmanager
    def locked(self, lab: str) -> Iterator[None]:
        if not self.cache.exists() and not self._has_run():
            for path in filter(Path.exists, (self.path / name for name in CLASS_FILES)):
                raise UserError(f"{path} is not ours, and would be overwritten; give another --out")
        self.cache.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.cache / "lock", timeout=0):
                self._claim(lab)
                yield
        except Timeout as error:
            message = f"another `autograder grade` is writing to {self.path}; wait for it to end"
            raise UserError(message) from error

    def _claim(self, lab: str) -> None:
        earlier = read_run(self.path).lab if self._has_run() else lab
        if earlier != lab:
            raise UserError(f"{self.path} holds the grades of {earlier}; give {lab} its own --out")

    def _has_run(self) -> bool:
        with contextlib.suppress(UserError):
            return bool(read_run(self.path))
        return False

    def students(self) -> list[str]:
        """Everyone who has a folder here. They stay in the class until they are dropped."""
        return sorted(path.name for path in (self.path / STUDENTS).glob("[!.]*"))

    def unmatched(self) -> tuple[str, ...]:
        return read_run(self.path).unmatched if self._has_run() else ()

    def remove_drafts(self) -> None:
        """Those that a killed run left."""
        patterns = [f".{name}.*.part" for name in CLASS_FILES]
        for pattern in (*patterns, "students/*/.*.part", ".cache/.*.part", ".cache/*/.*.part"):
            for draft in self.path.glob(pattern):
                draft.unlink()

    def receipts(self) -> dict[str, Receipt]:
        """Where the cache has lost a receipt, the student's result tells what it can."""
        receipts = {}
        for student in self.students():
            try:
                receipt = Receipt.model_validate_json(self._receipt_path(student).read_bytes())
            except (OSError, ValidationError):
                with contextlib.suppress(UserError):
                    receipts[student] = Receipt.of(read_result(self.path, student))
            else:
                receipts[student] = receipt
        return receipts

    def is_as_written(self, student: str, receipt: Receipt) -> bool:
        try:
            return receipt.contents == _contents(student_folder(self.path, student), STUDENT_FILES)
        except OSError:
            return False

    def drop(self, student: str) -> None:
        self._unfinish()
        target = self.path / DROPPED / student
        shutil.rmtree(target, ignore_errors=True)
        target.parent.mkdir(exist_ok=True)
        student_folder(self.path, student).rename(target)
        self._receipt_path(student).unlink(missing_ok=True)

    def write_student(
        self, result: StudentResult, title: str, work: Submission, made_from: str, rules: str
    ) -> Receipt:
        """A page that cannot be made is flagged, and the student keeps their score."""
        from autograder.review.feedback import feedback_page

        self._unfinish()
        folder, page = student_folder(self.path, result.student), b""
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
        receipt = Receipt.of(
            result,
            made_from="" if failed else made_from,
            rules=rules,
            contents=digest(record, page),
            work=work,
        )
        write_atomically(self._receipt_path(result.student), receipt.model_dump_json())
        return receipt

    def _unfinish(self) -> None:
        """Until the class's files are written again, nobody may export a mix of old and new."""
        (self.path / "run.json").unlink(missing_ok=True)

    def write_class(self, run: ClassRecord, receipts: Sequence[Receipt], version: str) -> None:
        record = run.model_dump_json(indent=1)
        made_from = digest(version, record, *(receipt.contents for receipt in receipts))
        receipt = self.cache / "class"
        with contextlib.suppress(OSError):
            if (
                receipt.read_bytes()
                == digest(made_from, _contents(self.path, CLASS_FILES)).encode()
            ):
                return
        from autograder.review.index import index_page
        from autograder.review.table import grades_csv

        def results() -> Iterator[StudentResult]:
            return (read_result(self.path, student) for student in run.students)

        write_atomically(self.path / "grades.csv", grades_csv(results()))
        write_atomically(self.path / "index.html", index_page(run, results()))
        write_atomically(self.path / "run.json", record)
        write_atomically(receipt, digest(made_from, _contents(self.path, CLASS_FILES)))

    def _receipt_path(self, student: str) -> Path:
        return self.cache / "receipts" / digest(student)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _contents(folder: Path, names: Sequence[str]) -> str:
    return digest(*((folder / name).read_bytes() for name in names))
