"""`feedback.html`: one student's result, in one file."""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

from assignment.pages.environment import render
from assignment.pages.result import tasks_html
from autograder.results import StudentResult


class Heading(NamedTuple):
    """Whose page it is, and their grade."""

    student: str
    name: str
    score: float | Decimal | None
    remark: str
    changes: tuple[tuple[str, Decimal], ...] = ()  # reasons and points, from the raw score on


def feedback_page(result: StudentResult, title: str, heading: Heading | None = None) -> str:
    """The flags are left out: they are for the TA."""
    name = result.origin.name or result.origin.group or ""
    raw = Heading(result.student, name, result.score, "before any late penalty or adjustment")
    return render(
        __package__,
        "feedback.html",
        result=result,
        title=title,
        heading=heading or raw,
        tasks=tasks_html(result.tasks, result.notes),
    )
