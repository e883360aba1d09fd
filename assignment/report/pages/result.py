"""The HTML of a result: findings beside the student's code, the model and its loss curve."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from assignment.report.pages.curve import curve_points
from assignment.report.pages.diagram import diagram
from assignment.report.pages.environment import SHARED, render, render_fragment
from assignment.report.pages.excerpt import excerpt
from assignment.spec.result import Result, TaskResult

DRAWING = {"excerpt": excerpt, "diagram": diagram, "curve_points": curve_points}


def tasks_html(tasks: Mapping[str, TaskResult], notes: Iterable[str] = ()) -> Markup:
    """The tasks, for a page that extends `base.html` and includes `result.css`."""
    return Markup(render(SHARED, "result.html", tasks=tasks, notes=notes, **DRAWING))


def result_fragment(result: Result) -> str:
    return render_fragment(SHARED, "result.html", tasks=result.tasks, notes=result.notes, **DRAWING)
