"""A result in the form of Gradescope's results.json."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from typing import Any

from assignment.spec.result import CheckResult, TaskResult
from assignment.text import printable, shortened
from autograder.spec.results import StudentResult
from autograder.spec.rubric import Rubric
from autograder.spec.scoring import total

NOT_GRADED = (
    "NOT GRADED: the grader failed on some checks, through no fault of yours, so the total is not "
    "your score. Tell the course staff."
)
VERDICTS = {"skipped": "Skipped: ", "error": "The grader failed here, not you: "}


def gradescope_results(result: StudentResult, rubric: Rubric) -> dict[str, Any]:
    """Gradescope refuses a file without scores, so a check that the grader failed on has 0."""
    graded = result.score is not None
    tests = [
        {"name": f"{task_name} / {name}", "number": f"{task_number}.{number}"}
        | _test(task, check, bonus=task_name in rubric.bonus)
        | {"visibility": rubric.visibility}
        for task_number, (task_name, task) in enumerate(result.tasks.items(), 1)
        for number, (name, check) in enumerate(task.checks.items(), 1)
    ]
    checks = [check for task in result.tasks.values() for check in task.checks.values()]
    notes = result.notes if graded else (NOT_GRADED, *result.notes)
    return {
        "score": total(check.score or 0 for check in checks),
        "output": _as_html(notes),
        "output_format": "html",
        "visibility": "visible",  # the notes, such as which file counted; each test has its own
        "stdout_visibility": "hidden",
        "extra_data": {"graded": graded, "confinement": result.confinement},
        "tests": tests,
        "leaderboard": [
            {"name": f"{name} accuracy (%)", "value": round(100 * task.metrics["accuracy"], 2)}
            for name, task in result.tasks.items()
            if "accuracy" in task.metrics
        ],
    }


def _test(task: TaskResult, check: CheckResult, *, bonus: bool) -> dict[str, Any]:
    return {
        "status": "passed" if check.status == "passed" else "failed",
        "output": _as_html(_explanation(task, check)),
        "output_format": "html",
        "score": check.score or 0,
        "max_score": 0 if bonus else check.max_score,
    }


def _explanation(task: TaskResult, check: CheckResult) -> Iterator[str]:
    yield VERDICTS.get(check.status, "") + check.title
    for finding in check.findings:
        yield ""
        if at := finding.at:
            yield f"{at}    {shortened((task.source_line(at) or '').strip(), 200)}"
        yield f"expected  {finding.expected}"
        yield f"found     {finding.found}"
        if finding.hint:
            yield f"hint      {finding.hint}"


def _as_html(lines: Iterable[str]) -> str:
    text = html.escape(printable("\n".join(lines)))
    return text and f'<pre style="white-space: pre-wrap">{text}</pre>'
