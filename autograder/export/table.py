"""Our own CSV files: a row for each student, with a column for each task and check."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from decimal import Decimal

from assignment.pages.environment import number
from assignment.text import printable
from autograder.results import StudentResult

Cell = str | float | Decimal | None
FORMULA_STARTS = ("=", "+", "-", "@")


def grades_csv(results: Iterable[StudentResult]) -> str:
    """`grades.csv`: raw scores. Where the grader failed, the score is blank."""
    return as_csv(
        {
            "student": result.student,
            "name": result.origin.name or result.origin.group,
            "score": result.score,
            "max_score": result.max_score,
            **scores_by_check(result),
            "flags": "; ".join(dict.fromkeys(flag.kind for flag in result.flags)),
        }
        for result in results
    )


def scores_by_check(result: StudentResult) -> dict[str, Cell]:
    tasks = result.tasks.items()
    return {f"{name}/total": task.score for name, task in tasks} | {
        f"{name}/{check_name}": None if check.status == "error" else check.score
        for name, task in tasks
        for check_name, check in task.checks.items()
    }


def as_csv(rows: Iterable[dict[str, Cell]]) -> str:
    texts = [{column: _as_text(cell) for column, cell in row.items()} for row in rows]
    columns = dict.fromkeys(column for row in texts for column in row)
    file = io.StringIO()
    writer = csv.DictWriter(file, list(columns) or ["student", "score"], lineterminator="\n")
    writer.writeheader()
    writer.writerows(texts)
    return file.getvalue()


def _as_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return number(cell)
    text = printable(cell)
    # A spreadsheet would run it as a formula; after an apostrophe it is text.
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
