"""`grades.csv`: a row for each student, with a column for each task and check."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from decimal import Decimal

from assignment.text import number, printable, readable
from autograder.spec.results import StudentResult
from autograder.spec.scoring import total

Cell = str | float | Decimal | None
FORMULA_STARTS = ("=", "+", "-", "@")


def grades_csv(results: Iterable[StudentResult]) -> str:
    """`grades.csv`: raw scores. Where the grader failed, or by other rules, the score is blank."""
    rows: list[dict[str, Cell]] = [
        {
            "student": result.student,
            "name": readable(result.origin.label),
            "score": result.score,
            "max_score": result.max_score,
            **scores_by_check(result, {}),
            "flags": "; ".join(dict.fromkeys(flag.kind for flag in result.flags)),
        }
        for result in results
    ]
    widest = max(rows, key=len) if rows else {}  # an outdated result has no checks
    return as_csv(dict.fromkeys(widest) | row for row in rows)


def scores_by_check(result: StudentResult, marks: Mapping[str, Decimal]) -> dict[str, float | None]:
    totals: dict[str, float | None] = {}
    checks: dict[str, float | None] = {}
    for name, task in result.tasks.items():
        raw = {f"{name}/{check_name}": check.score for check_name, check in task.checks.items()}
        scores = {item: float(marks[item]) if item in marks else raw[item] for item in raw}
        known = [score for score in scores.values() if score is not None]
        totals[f"{name}/total"] = total(known) if len(known) == len(scores) else None
        checks.update(scores)
    return totals | checks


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
    return inert(cell) if isinstance(cell, str) else number(cell)


def inert(cell: str) -> str:
    """After an apostrophe, a spreadsheet shows a formula as text. A lone dash is no formula."""
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) and text != "-" else text
