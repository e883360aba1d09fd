"""`index.html`: the whole class, for the TA."""

from __future__ import annotations

from collections.abc import Iterable

from assignment.report.pages.environment import render
from autograder.review.overview import Overview
from autograder.spec.results import ClassRecord, StudentResult


def index_page(run: ClassRecord, results: Iterable[StudentResult]) -> str:
    return render(__package__, "index.html", run=run, overview=Overview(results))
