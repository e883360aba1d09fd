"""`index.html`: the whole class, for the TA."""

from __future__ import annotations

from collections.abc import Iterable

from assignment.pages.environment import render
from autograder.reports.overview import Overview
from autograder.results import RunRecord, StudentResult


def index_page(run: RunRecord, results: Iterable[StudentResult]) -> str:
    return render(__package__, "index.html", run=run, overview=Overview(results))
