"""Our own CSV files: a row for each student, with a column for each task and check."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from assignment.pages.environment import number
from assignment.text import printable
from autograder.results import StudentResult, read_result
from autograder.scoring import total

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
            **_scores_by_check(result, {}),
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
    if grade.score is None:
        state = [f"No grade, as {grade.why_none}"]
    elif not result and grade.by_hand:
        state = ["Graded by hand"]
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
        "marks": grade.marked,
    }
    for entry in person.entries.values():
        for kind, value in entry.ids.items() if entry.source != "download" else ():
            row.setdefault(kind, value)
    if result:
        row |= _scores_by_check(read_result(folder, result.student), grade.marks)
    questions = {
        *(result.questions if result else ()),
        *(it for it in grade.marks if "/" not in it),
    }
    return row | {f"question {name}": grade.marks.get(name) for name in sorted(questions)}


def _scores_by_check(result: StudentResult, marks: Mapping[str, Decimal]) -> dict[str, Cell]:
    totals: dict[str, Cell] = {}
    checks: dict[str, Cell] = {}
    for name, task in result.tasks.items():
        raw = {f"{name}/{check_name}": check.score for check_name, check in task.checks.items()}
        scores = {item: float(marks[item]) if item in marks else raw[item] for item in raw}
        known = [score for score in scores.values() if score is not None]
        totals[f"{name}/total"] = total(known) if len(known) == len(scores) else None
        checks.update(scores)
    return totals | checks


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
    return inert(cell) if isinstance(cell, str) else number(cell)


def inert(cell: str) -> str:
    """After an apostrophe, a spreadsheet shows a formula as text. A lone dash is no formula."""
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) and text != "-" else text
