"""The HTML of a result: findings beside the student's code, the model and its loss curve."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from assignment.report.pages.curve import curve_points
from assignment.report.pages.diagram import diagram
from assignment.report.pages.environment import SHARED, render
from assignment.report.pages.excerpt import excerpt
from assignment.spec.result import Result, TaskResult


def tasks_html(tasks: Mapping[str, TaskResult], notes: Iterable[str] = ()) -> Markup:
    """For a page that extends `base.html` and includes `result.css`."""
    drawing = {"excerpt": excerpt, "diagram": diagram, "curve_points": curve_points}
    return Markup(render(SHARED, "result.html", tasks=tasks, notes=notes, **drawing))


def fragment(content: Markup) -> str:
    """For a page that is not ours, such as a notebook: the styles come along and stay inside."""
    return render(SHARED, "fragment.html", content=content)


def result_fragment(result: Result) -> str:
    return fragment(tasks_html(result.tasks, result.notes))


def task_fragment(name: str, task: TaskResult) -> str:
    return fragment(tasks_html({name: task}))
