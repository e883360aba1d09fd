"""What the TA's page says about a class, gathered in one pass over its results."""

from __future__ import annotations

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from assignment.spec.result import Status, TaskResult
from autograder.review.mistakes import Mistake
from autograder.review.rows import StudentRow, natural_order, student_row
from autograder.spec.results import StudentResult
from autograder.spec.scoring import DECIMALS

BANDS = 10


class LeaderboardRow(NamedTuple):
    accuracy: float
    parameters: float | None
    student: StudentRow


class ScoreBand(NamedTuple):
    low: float
    high: float
    students: int


class Overview:
    """Keeps no result whole, so that a large class costs little memory."""

    def __init__(
        self,
        results: Iterable[StudentResult],
        row_of: Callable[[StudentResult], StudentRow] = student_row,
    ) -> None:
        self.students: list[StudentRow] = []
        self.max_score: float = 0
        self.by_hand: float = 0  # the part of `max_score` that the questions are worth
        self.passed_all = 0
        self.statuses: dict[str, dict[str, Counter[Status]]] = defaultdict(
            lambda: defaultdict(Counter)
        )
        self._mistakes: dict[str, Mistake] = {}
        self._entrants: dict[str, list[LeaderboardRow]] = defaultdict(list)
        for result in results:
            student = row_of(result)
            self.students.append(student)
            if not result.tasks:  # it is outdated
                continue
            self.max_score, self.by_hand = result.max_score, sum(result.questions.values())
            self.passed_all += (result.score or 0) >= round(self.max_score - self.by_hand, DECIMALS)
            for name, task in result.tasks.items():
                self._add_task(student, name, task)
        self.students.sort(key=lambda student: natural_order(student.id))
        self.columns = list(dict.fromkeys(name for row in self.students for name in row.parts))
        self._names = Counter(student.name.casefold() for student in self.students if student.name)
        self.scores = [student.score for student in self.students if student.score is not None]

    def _add_task(self, student: StudentRow, name: str, task: TaskResult) -> None:
        for check_name, check in task.checks.items():
            self.statuses[name][check_name][check.status] += 1
            firsts = {finding.mistake: finding for finding in reversed(check.findings)}
            for kind, finding in firsts.items() if check.status != "error" else ():
                mistake = self._mistakes.setdefault(kind, Mistake(kind))
                mistake.add(student, name, check_name, finding)
        if "accuracy" in task.metrics:
            entrant = LeaderboardRow(
                task.metrics["accuracy"], task.metrics.get("parameters"), student
            )
            self._entrants[name].append(entrant)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    def histogram(self) -> list[ScoreBand]:
        """The top band also holds full marks and bonus points."""
        whole = self.max_score or 1
        counts = Counter(min(BANDS - 1, int(BANDS * score / whole)) for score in self.scores)
        return [
            ScoreBand(whole * band / BANDS, whole * (band + 1) / BANDS, counts[band])
            for band in range(BANDS)
        ]

    def mistakes(self) -> list[Mistake]:
        return sorted(self._mistakes.values(), key=lambda mistake: mistake.rank)

    def has_namesake(self, student: StudentRow) -> bool:
        return self._names[student.name.casefold()] > 1

    def needing_a_look(self) -> list[StudentRow]:
        """Grader errors come first, and then tampering."""
        flagged = [student for student in self.students if student.flags]
        return sorted(
            flagged, key=lambda it: (it.score is not None, "tampering" not in dict(it.flags))
        )

    def leaderboards(self) -> dict[str, list[tuple[int, LeaderboardRow]]]:
        """Ranks by task. Of two equally accurate models, the smaller one leads."""
        boards = {}
        for task, entrants in self._entrants.items():
            ranks: dict[tuple[float, float], int] = {}
            boards[task] = [
                (ranks.setdefault(_standing(entrant), place), entrant)
                for place, entrant in enumerate(sorted(entrants, key=_standing), 1)
            ]
        return boards


def _standing(entrant: LeaderboardRow) -> tuple[float, float]:
    return -entrant.accuracy, math.inf if entrant.parameters is None else entrant.parameters
