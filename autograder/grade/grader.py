"""From Submissions to StudentResults. This process runs no student code."""

from __future__ import annotations

import contextlib
import functools
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.load.program import Program
from assignment.run.runner import WAKE_SECONDS
from assignment.spec.records import Record
from autograder.grade.data import data_version, hidden_inputs
from autograder.grade.fingerprints import digest, grader_version, observer_version
from autograder.grade.hidden_inputs import HiddenInputs
from autograder.grade.machine import Machine, MachineSettings, default_jobs
from autograder.intake.submission import Submission
from autograder.spec.results import Flag, StudentResult
from autograder.spec.staff_lab import StaffLab

if TYPE_CHECKING:
    from autograder.grade.cluster import Cluster
    from autograder.grade.evidence_cache import EvidenceCache

SOLUTION = "/solution"  # no student's id holds a slash
HELD_BYTES = 2**26  # of students' data files, at any one time


@dataclass
class PendingSubmission:
    """The Jobs of one submission, by task, while they run."""

    owner: str
    jobs: dict[str, Job] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    known: dict[str, Evidence] = field(default_factory=dict)
    running: dict[str, Future[Evidence]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()

    @functools.cached_property
    def size(self) -> int:
        return sum(len(data) for job in self.jobs.values() for data in job.program.data.values())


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
        self._staff_lab, self._device, self._cache_folder = staff_lab, device, cache
        self._lab, self._rubric = staff_lab.lab, staff_lab.rubric
        self._data, self._measure = data, measure and bool(self._lab.needed_data())
        hidden = [*staff_lab.private, *private, *(Path(path) for path in (cache, data) if path)]
        settings = MachineSettings(
            device, sandbox, not low_memory, [path.resolve() for path in hidden]
        )
        self._backend: Machine | Cluster
        if scheduler:
            from autograder.grade import cluster

            self._backend = cluster.Cluster(settings, scheduler)
        else:
            limits = [self._rubric.limits_for(name) for name in self._lab.tasks]
            jobs = 1 if low_memory else jobs or default_jobs(limits, device)
            self._backend = Machine(settings, jobs)
        self.confinement = self._backend.confinement
        # Identical jobs, such as those of a group's members, share one run.
        self._under_way: WeakValueDictionary[str, Future[Evidence]] = WeakValueDictionary()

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
        return digest(grader_version(), *records, solution, *run)

    def start(self) -> None:
        """Begin to import torch now, if there is other work to do meanwhile."""
        self._backend.start()

    def grade(self, submission: Submission) -> StudentResult:
        [result] = self.grade_all([submission])
        return result

    def grade_path(self, path: Path, student: str) -> StudentResult:
        return self.grade(Submission(student, path))

    def grade_all(
        self, submissions: Iterable[Submission], afresh: bool = False
    ) -> Iterator[StudentResult]:
        """Results in the order in which they finish. `afresh` ignores stored Evidence."""
        references = self._references
        self._under_way.clear()
        if self._device != "cpu":
            self._backend.ready()
        finished: queue.SimpleQueue[int] = queue.SimpleQueue()
        waiting: dict[int, tuple[Submission, PendingSubmission]] = {}

        def is_crowded() -> bool:
            size = sum(attempt.size for _, attempt in waiting.values())
            return len(waiting) > (self._backend.students_at_once if size < HELD_BYTES else 1)

        def conclude(must_wait: Callable[[], object]) -> Iterator[StudentResult]:
            while not finished.empty() or must_wait():
                with contextlib.suppress(queue.Empty):
                    number = finished.get(timeout=WAKE_SECONDS)
                    if number in waiting and _is_done(waiting[number][1]):
                        yield self._result(*waiting.pop(number), references)

        for number, submission in enumerate(submissions):
            attempt = self._begin(submission.student, submission.folder, self._lab.tasks, afresh)
            waiting[number] = submission, attempt
            finished.put(number)
            for future in attempt.running.values():
                future.add_done_callback(lambda _, n=number: finished.put(n))  # type: ignore[misc]
            yield from conclude(is_crowded)
        yield from conclude(lambda: waiting)

    @functools.cached_property
    def _cache(self) -> EvidenceCache:
        from autograder.grade.evidence_cache import EvidenceCache

        return EvidenceCache(self._cache_folder)

    @functools.cached_property
    def _hidden(self) -> HiddenInputs:
        return hidden_inputs(self._staff_lab, self._data, self._backend.data_folder, self._measure)

    @functools.cached_property
    def _references(self) -> dict[str, Record | None]:
        """The solution runs like any submission, and what it computed stays on this side."""
        solved: dict[str, Evidence] = {}
        if names := [name for name, task in self._lab.tasks.items() if task.needs_solution]:
            solved = self._evidence(self._begin(SOLUTION, self._staff_lab.solution, names, False))
        return {name: self._hidden.reference(name, solved.get(name)) for name in self._lab.tasks}

    def _begin(
        self, owner: str, path: Path, names: Iterable[str], afresh: bool
    ) -> PendingSubmission:
        from assignment.load.answers import find_answers
        from autograder.grade.verdicts import reading_flags

        try:
            answers = find_answers(path, list(self._lab.tasks))
            attempt = PendingSubmission(owner, notes=answers.notes, flags=reading_flags(answers))
            attempt.jobs = {name: self._job(answers.programs[name]) for name in names}
            runnable = {name: job for name, job in attempt.jobs.items() if not job.program.problem}
            attempt.keys = {name: self._key(name, job) for name, job in runnable.items()}
        except Exception as error:  # one student's files must not end the batch
            return self._failed(owner, names, f"the submission could not be read: {error!r}")
        stored = {} if afresh else self._cache.read(owner)
        for name, job in attempt.jobs.items():
            key = attempt.keys.get(name)
            if key is None:
                attempt.known[name] = Evidence()
            elif key in stored:
                attempt.known[name] = stored[key]
            else:
                future = self._under_way.get(key)
                future = future or self._backend.submit(job, self._rubric.limits_for(name))
                attempt.running[name] = self._under_way[key] = future
        return attempt

    def _failed(self, owner: str, names: Iterable[str], reason: str) -> PendingSubmission:
        jobs = {name: self._job(Program(name=name)) for name in names}
        return PendingSubmission(owner, jobs, known=dict.fromkeys(jobs, Evidence(error=reason)))

    def _job(self, program: Program) -> Job:
        return self._hidden.job(program, self._device)

    def _key(self, name: str, job: Job) -> str:
        work = job.model_dump_json(exclude={"data": {"folder"}, "task": {"title"}})
        limits = self._rubric.limits_for(name).model_dump_json()
        return digest(observer_version(), self.confinement, work, limits)

    def _evidence(self, attempt: PendingSubmission) -> dict[str, Evidence]:
        seen = attempt.known | {name: future.result() for name, future in attempt.running.items()}
        if attempt.running:
            self._cache.write(
                attempt.owner, {key: seen[name] for name, key in attempt.keys.items()}
            )
        return seen

    def _result(
        self,
        submission: Submission,
        attempt: PendingSubmission,
        references: dict[str, Record | None],
    ) -> StudentResult:
        try:
            return self._judged(submission, attempt, references)
        except (UserError, OSError):
            raise  # the machine has failed, and would fail for everyone
        except Exception as error:
            failed = self._failed(attempt.owner, attempt.jobs, f"the grader failed: {error!r}")
            return self._judged(submission, failed, references)

    def _judged(
        self,
        submission: Submission,
        attempt: PendingSubmission,
        references: dict[str, Record | None],
    ) -> StudentResult:
        from autograder.grade.verdicts import running_flags, verdict
        from autograder.spec.scoring import scored, total_score

        seen = self._evidence(attempt)
        tasks = {
            name: scored(verdict(job, seen[name], references[name]), self._rubric.points[name])
            for name, job in attempt.jobs.items()
        }
        flags = (*submission.flags, *attempt.flags, *running_flags(tasks, seen))
        return StudentResult(
            lab=self._lab.name,
            student=submission.student,
            tasks=tasks,
            notes=attempt.notes,
            score=total_score(tasks.values()),
            max_score=self._rubric.max_score,
            questions={name: most for name, most in self._rubric.question_points.items() if most},
            origin=submission.origin,
            flags=tuple(dict.fromkeys(flags)),
            confinement=self.confinement,
        )


def _is_done(attempt: PendingSubmission) -> bool:
    return all(future.done() for future in attempt.running.values())
