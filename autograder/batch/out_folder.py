"""The output folder: what is in it, what is up to date, and who may write to it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.records import Record
from autograder.batch.fingerprints import digest
from autograder.results import (
    Flag,
    RunRecord,
    StudentResult,
    read_result,
    read_run,
    student_folder,
)

STUDENT_FILES = ("result.json", "feedback.html")
CLASS_FILES = ("run.json", "grades.csv", "index.html")


class Receipt(Record):
    """Written after a student's files: what they were made from, and what the summary needs."""

    made_from: str
    contents: str
    score: float | None
    flags: tuple[Flag, ...]


class OutFolder:
    """Touches only its own files, so the TA's policy files and exports may sit beside them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache = path / ".cache"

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

    def has_students(self) -> bool:
        return (self.path / "students").exists()

    def remove_drafts(self) -> None:
        """Those that a killed run left."""
        patterns = [f".{name}.*.part" for name in CLASS_FILES]
        for pattern in (*patterns, "students/*/.*.part", ".cache/.*.part", ".cache/*/.*.part"):
            for draft in self.path.glob(pattern):
                draft.unlink()

    def receipt(self, student: str) -> Receipt | None:
        """None unless the student's files are all there, as they were written."""
        try:
            receipt = Receipt.model_validate_json(self._receipt_path(student).read_bytes())
            contents = _contents(student_folder(self.path, student), STUDENT_FILES)
        except (OSError, ValidationError):
            return None
        return receipt if receipt.contents == contents else None

    def write_student(self, result: StudentResult, title: str, made_from: str) -> Receipt:
        from autograder.reports.feedback import feedback_page

        # Until the class's files are written again, nobody may export a mix of old and new.
        (self.path / "run.json").unlink(missing_ok=True)
        record, page = result.to_json().encode(), feedback_page(result, title).encode()
        folder = student_folder(self.path, result.student)
        write_atomically(folder / "feedback.html", page)
        write_atomically(folder / "result.json", record)
        receipt = Receipt(
            made_from="" if result.score is None else made_from,
            contents=digest(record, page),
            score=result.score,
            flags=result.flags,
        )
        write_atomically(self._receipt_path(result.student), receipt.model_dump_json())
        return receipt

    def write_class(self, run: RunRecord, receipts: Sequence[Receipt], version: str) -> None:
        record = run.model_dump_json(indent=1)
        made_from = digest(version, record, *(receipt.contents for receipt in receipts))
        receipt = self.cache / "class"
        with contextlib.suppress(OSError):
            if (
                receipt.read_bytes()
                == digest(made_from, _contents(self.path, CLASS_FILES)).encode()
            ):
                return
        from autograder.export.table import grades_csv
        from autograder.reports.index import index_page

        def results() -> Iterator[StudentResult]:
            return (read_result(self.path, student) for student in run.students)

        write_atomically(self.path / "grades.csv", grades_csv(results()))
        write_atomically(self.path / "index.html", index_page(run, results()))
        write_atomically(self.path / "run.json", record)
        write_atomically(receipt, digest(made_from, _contents(self.path, CLASS_FILES)))

    def _receipt_path(self, student: str) -> Path:
        return self.cache / "receipts" / digest(student)


def _contents(folder: Path, names: Sequence[str]) -> str:
    return digest(*((folder / name).read_bytes() for name in names))
