"""`feedback.html`: one student's result, in one file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from assignment.pages.environment import render
from assignment.pages.result import tasks_html
from autograder.results import StudentResult

if TYPE_CHECKING:
    from autograder.policy.grades import Grade


def feedback_page(result: StudentResult, title: str, grade: Grade | None = None) -> str:
    """With a `grade`, the page shows how course policy led to it. Flags are for the TA alone."""
    tasks = tasks_html(result.tasks, result.notes)
    return render(
        __package__, "feedback.html", result=result, title=title, grade=grade, tasks=tasks
    )
