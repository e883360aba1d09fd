"""Our own CSV files: a row for each student, with a column for each task and check."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from assignment.pages.environment import number
from assignment.text import printable
from autograder.results import StudentResult, read_result

if TYPE_CHECKING:
    from autograder.policy.grades import Grade

Cell = str | float | Decimal | None
FORMULA_STARTS = ("=", "+", "-", "@")


def grades_csv(results: Iterable[StudentResult]) -> str:
    """`grades.csv`: raw scores. Where the grader failed, the score is blank."""
    return _as_csv(
        {
            "student": result.student,
            "name": result.origin.name or result.origin.group,
            "score": result.score,
            "max_score": result.max_score,
            **_scores_by_check(result),
            "flags": "; ".join(dict.fromkeys(flag.kind for flag in result.flags)),
        }
        for result in results
    )


def final_csv(folder: Path, grades: Iterable[Grade], max_score: float) -> bytes:
    """The grades after course policy. The byte order mark tells Excel that this is UTF-8."""
    return _as_csv(_final_row(folder, grade, max_score) for grade in grades).encode("utf-8-sig")


def _final_row(folder: Path, grade: Grade, max_score: float) -> dict[str, Cell]:
    person, result = grade.person, grade.person.result
    state = [] if result else ["Nothing handed in"]
    if result and result.score is None:
        state = ["The grader failed"]
    row: dict[str, Cell] = {
        "student": person.id,
        "name": person.name,
        "score": grade.score,
        "max_score": max_score,
        "raw_score": result.score if result else None,
        "days_late": grade.days_late,
        "late_penalty": grade.penalty,
        "adjustment": grade.adjustment,
        "comment": "; ".join(state + [change.reason for change in grade.changes]),
    }
    for entry in person.entries.values():
        for kind, value in entry.ids.items() if entry.source != "download" else ():
            row.setdefault(kind, value)
    return row | (_scores_by_check(read_result(folder, result.student)) if result else {})


def _scores_by_check(result: StudentResult) -> dict[str, Cell]:
    scores: dict[str, Cell] = {f"{name}/total": task.score for name, task in result.tasks.items()}
    for name, task in result.tasks.items():
        for check_name, check in task.checks.items():
            scores[f"{name}/{check_name}"] = None if check.status == "error" else check.score
    return scores


def _as_csv(rows: Iterable[dict[str, Cell]]) -> str:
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
