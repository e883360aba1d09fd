"""From Submissions to StudentResults. This process runs no student code."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from assignment.kinds.common.evidence import Evidence
from autograder.grade.evidence_source import EvidenceSource, StoredEvidence
from autograder.grade.fingerprints import data_version, digest, grader_version
from autograder.grade.hidden_inputs import prepare_hidden_inputs
from autograder.grade.interleaving import Steps, completed, interleaved
from autograder.grade.machine import Machine, MachineSettings
from autograder.grade.time_budget import TimeBudget, ran_out_of_time
from autograder.intake.submission import Submission
from autograder.spec.results import StudentResult
from autograder.spec.staff_lab import StaffLab

if TYPE_CHECKING:
    from autograder.grade.cluster import Cluster
    from autograder.grade.judging import Judge

SOLUTION = "/solution"  # no student's id holds a slash
NOT_REACHED = Evidence(error="grading ended before it came to this task")


class Grader:
    """Stays warm from one student to the next. Use it in a `with` block.

    `private` are folders that student code must not read, besides the lab's hidden side.
    `cache` keeps Evidence between runs. Without `measure`, no task needs data.
    """

    def __init__(
        self,
        staff_lab: StaffLab,
        *,
        jobs: int | None = None,
        device: str = "cpu",
        sandbox: bool = True,
        data: Path | str | None = None,
        private: Sequence[Path] = (),
        cache: Path | None = None,
        low_memory: bool = False,
        measure: bool = True,
        scheduler: str | None = None,
    ) -> None:
        self._staff_lab, self._device, self._cache = staff_lab, device, cache
        self._lab, self._rubric = staff_lab.lab, staff_lab.rubric
        self._data, self._measure = data, measure and bool(self._lab.needed_data())
        hidden = [*staff_lab.private, *private, *(Path(path) for path in (cache, data) if path)]
        limits = max(map(self._rubric.limits_for, self._lab.tasks), key=lambda it: it.memory_mb)
        settings = MachineSettings(
            device, sandbox, not low_memory, [path.resolve() for path in hidden], limits
        )
        self._backend: Machine | Cluster
        if scheduler:
            from autograder.grade import cluster

            self._backend = cluster.Cluster(settings, scheduler)
        else:
            self._backend = Machine(settings, 1 if low_memory else jobs)
        self.confinement = self._backend.confinement

    def __enter__(self) -> Grader:
        return self

    def __exit__(self, *_: object) -> None:
        self._backend.close()

    @functools.cached_property
    def version(self) -> str:
        """Changes whenever the same submission could get another result."""
        path = self._staff_lab.solution
        solution = path.read_bytes() if path.exists() else b""
        records = self._lab.model_dump_json(), self._rubric.model_dump_json()
        run = self._device, self.confinement, data_version(self._data) if self._measure else ""
        return digest(grader_version(), *records, solution, *run, *self._staff_lab.grading_rules)

    def start(self) -> None:
        """Begin to import torch now, if there is other work to do meanwhile."""
        self._backend.start()

    def grade_path(self, path: Path, student: str) -> StudentResult:
        [result] = self.grade_all([Submission(student, path)])
        return result

    def grade_all(
        self, submissions: Iterable[Submission], ignore_cache: bool = False
    ) -> Iterator[StudentResult]:
        """Yield the results in the order in which they finish."""
        judge, source = self._judge, EvidenceSource(self._backend, self._rubric)
        if self._device != "cpu":
            self._backend.ready()

        def begun(submission: Submission) -> tuple[Steps[StudentResult], int]:
            answers = judge.read(submission.folder)
            stored = self._stored(submission.student, ignore_cache)
            size = 0 if isinstance(answers, Evidence) else answers.data_bytes
            return judge.grade(submission, answers, source, stored), size

        yield from interleaved(map(begun, submissions), self._backend.students_at_once)

    def grade_in_time(self, submission: Submission, ends_at: float) -> Iterator[StudentResult]:
        """Yield the result so far, at the start and after each turn of a task in fresh children.

        `ends_at` is in `time.monotonic`. This is for a Grader that has no cache and no cluster.
        """
        from autograder.grade.judging import our_fault

        judge = self._judge
        self._backend.ready()  # so that no task's turn goes on importing torch
        answers = judge.read(submission.folder)
        if isinstance(answers, Evidence):
            yield from self.grade_all([submission])
            return
        latest = {name: judge.not_run([name], NOT_REACHED) for name in self._lab.tasks}
        yield judge.result(submission, [*chain(*latest.values())], answers)
        budget = TimeBudget(ends_at, list(latest), slow=self._lab.needed_data())
        for name, deadline in budget.turns():
            source = EvidenceSource(self._backend, self._rubric, deadline)
            try:
                judged = completed(judge.definitions([name], answers, source, StoredEvidence()))
            except Exception as error:  # it must not cost the other tasks
                judged = judge.not_run([name], our_fault(error))
            if not any(ran_out_of_time(each.evidence) for each in judged):
                budget.finished(name)
            latest[name] = judged
            yield judge.result(submission, [*chain(*latest.values())], answers)

    @functools.cached_property
    def _judge(self) -> Judge:
        """A run that finds nothing to grade does without these imports, the data and torch."""
        from autograder.grade.judging import Judge

        folder = self._backend.data_folder
        hidden = prepare_hidden_inputs(self._staff_lab, self._data, folder, self._measure)
        judge = Judge(self._staff_lab, hidden, self._device, self.confinement)
        judge.make_references(EvidenceSource(self._backend, self._rubric), self._stored(SOLUTION))
        return judge

    def _stored(self, owner: str, ignore_cache: bool = False) -> StoredEvidence:
        return StoredEvidence(self._cache and self._cache / digest(owner), ignore_cache)
