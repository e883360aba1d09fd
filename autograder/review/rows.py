"""One student, as the TA's page lists them."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from anyascii import anyascii

from assignment.text import readable
from autograder.spec.results import StudentResult, student_folder


class StudentRow(NamedTuple):
    id: str
    name: str
    link: str
    score: float | None
    parts: dict[str, tuple[float | None, float | None]]  # the score and the most, by column
    submitted_at: datetime | None
    late: str  # such as "late" or "2 days late"; empty for work that is not known to be late
    flags: tuple[tuple[str, str], ...]  # kind and message
    shown: Callable[[str], str] = str  # for a finding's text, which may hold a hidden name

    @property
    def in_ascii(self) -> str:
        """The name as it is typed on any keyboard, for the search."""
        return anyascii(f"{self.name} {self.id}")


def student_row(result: StudentResult) -> StudentRow:
    flags: list[tuple[str, str]] = [(flag.kind, flag.message) for flag in result.flags]
    if result.score is None and all(kind not in ("error", "outdated") for kind, _ in flags):
        flags.append(("error", "the grader failed on this submission"))
    page = student_folder(Path(), result.student) / "feedback.html"
    return StudentRow(
        id=result.student,
        name=readable(result.origin.label),
        link=quote(page.as_posix()),
        score=result.score,
        parts={name: (task.score, task.max_score) for name, task in result.tasks.items()},
        submitted_at=result.origin.submitted_at,
        late="late" if result.origin.late else "",
        flags=tuple(flags),
    )


def natural_order(text: str) -> list[str | int]:
    """A key that puts 900 before 1000, and s9 before s10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]
