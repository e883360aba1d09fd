"""A gradebook that the instructor exported, with one column to fill."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from autograder.policy.ids import Entry
from autograder.policy.sheet import Row, Sheet
from autograder.policy.values import Calendar, rounded
from autograder.results import StudentResult


class Gradebook(ABC):
    layout: str  # of this LMS's downloads
    id_kind: str  # the kind of id that those downloads use
    takes_extra_credit: bool

    sheet: Sheet
    entries: list[Entry]

    @property
    @abstractmethod
    def column(self) -> int:
        """Where the grades go. It is looked for late: a plain export needs only the students."""

    @abstractmethod
    def maximum(self, row: Row) -> Decimal | None:
        """What the lab is worth in the LMS, if the file says."""

    @abstractmethod
    def maximum_as_written(self) -> str: ...

    @staticmethod
    @abstractmethod
    def feedback_name(result: StudentResult) -> str | None:
        """The name by which the LMS matches a feedback file to this submission."""

    def submitted_at(self, row: Row, calendar: Calendar) -> datetime | None:
        return None

    def scaled(self, row: Row, score: Decimal, max_score: float) -> Decimal:
        maximum = self.maximum(row)
        if not maximum or not max_score:
            return score
        points = rounded(score * maximum / rounded(max_score))
        return points if self.takes_extra_credit else min(points, maximum)

    def filled(self, points: Mapping[int, Decimal]) -> bytes:
        """The keys are row numbers. The decimal mark is the file's own."""
        samples = [self.maximum_as_written(), *(row.cell(self.column) for row in self.sheet.rows)]
        marks = (found[1] for cell in samples if (found := re.search(r"\d([.,])\d\d?$", cell)))
        mark = next(marks, "," if self.sheet.separator == ";" else ".")
        values = {row: f"{value:.2f}".replace(".", mark) for row, value in points.items()}
        return self.sheet.filled(self.column, values)
