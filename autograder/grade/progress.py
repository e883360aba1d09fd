"""Show how far grading has come, on stderr: a bar on a terminal, plain lines elsewhere."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

from assignment.text import printable
from autograder.spec.results import StudentResult


def with_progress(results: Iterable[StudentResult], total: int) -> Iterator[StudentResult]:
    return _bar(results, total) if sys.stderr.isatty() else _lines(results, total)


def _bar(results: Iterable[StudentResult], total: int) -> Iterator[StudentResult]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from assignment.report.terminal.console import make_console

    columns = "Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left"
    with Progress(
        *columns,
        console=make_console(stderr=True),
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=3600,  # one student can take minutes
    ) as progress:
        yield from progress.track(results, total)


def _lines(results: Iterable[StudentResult], total: int) -> Iterator[StudentResult]:
    first = 0.0
    for done, result in enumerate(results, 1):
        yield result
        first = first or time.monotonic()
        score = "grader error" if result.score is None else f"{result.score}/{result.max_score}"
        line = f"[{done}/{total}] {printable(result.student)}: {score}"
        if 1 < done < total:
            left = (time.monotonic() - first) / (done - 1) * (total - done)
            line += f" ({timedelta(seconds=round(left))} left)"
        print(line, file=sys.stderr, flush=True)
