"""Run confined Jobs on this machine."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.learn.data.cache import cache_folder
from assignment.run import scratch
from assignment.run.limits import NO_DEADLINE, Deadline, Limits
from assignment.run.runner import PLAIN_WORKER, Runner, new_root
from autograder.grade.capacity import default_jobs
from autograder.grade.sandbox.choice import choose_confinement

CONFINING_WORKER = "autograder.grade.sandbox.worker"


@dataclass(frozen=True)
class MachineSettings:
    device: str
    sandbox: bool
    warm: bool
    private: Sequence[Path]  # children read Python and its libraries, except what lies in these
    limits: Limits = field(default_factory=Limits)  # of the task that may use the most memory


class Machine:
    """Torch is imported, in the worker, only when the first Job comes or `start` is called."""

    students_at_once = 128  # enough to read a class while the worker warms up

    def __init__(self, settings: MachineSettings, jobs: int | None) -> None:
        self.confinement = choose_confinement(settings.sandbox)
        self._settings, self._jobs = settings, jobs
        self._root = new_root()
        self.data_folder = self._root / "data"  # a verifier opens its file before it is confined
        self.data_folder.mkdir(0o700)
        self._runner: Runner | None = None

    def start(self) -> Runner:
        if self._runner is None:
            settings = self._settings
            private = [str(path.resolve()) for path in (*settings.private, cache_folder())]
            self._runner = Runner(
                settings.device,
                processes=self._jobs or default_jobs(settings.limits.memory_mb, settings.device),
                distrust=True,
                warm=settings.warm,
                entry=PLAIN_WORKER if self.confinement == "none" else CONFINING_WORKER,
                sandbox={"confinement": self.confinement, "private": private},
                root=self._root,
            )
        return self._runner

    def ready(self) -> None:
        """Wait until a Job can run, or raise a UserError that says why none can."""
        self.start().ready()
        self._require_proof()

    def submit(
        self, jobs: Sequence[Job], limits: Limits, deadline: Deadline = NO_DEADLINE
    ) -> Future[list[Evidence]]:
        """The Evidence is held back until a known right answer has passed."""
        require_proof = self._require_proof
        outcome: Future[list[Evidence]] = Future()

        def arrived(running: Future[list[Evidence]]) -> None:
            try:
                evidence = running.result()
                require_proof()
            except BaseException as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(evidence)

        self.start().submit(jobs, limits, deadline).add_done_callback(arrived)
        return outcome

    @functools.cached_property
    def _require_proof(self) -> Callable[[], None]:
        """The right answer is the first Job in line, and no other waits for it to start."""
        if self.confinement == "none":
            return lambda: None
        runner = self.start()
        from autograder.grade.sandbox.proof import known_right_job, require_pass

        job = known_right_job(self._settings.device)
        # A rubric that was fitted to the machine's `ulimit` must get past this too.
        lowered = self._settings.limits.model_dump(include={"memory_mb", "file_mb", "cpu_seconds"})
        running = runner.submit([job], Limits(**lowered))
        return functools.cache(lambda: require_pass(job, *running.result()))

    def close(self) -> None:
        if self._runner:
            self._runner.close()
        scratch.remove(self._root)
