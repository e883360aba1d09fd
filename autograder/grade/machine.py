"""Run confined Jobs on this machine."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.learn.data.cache import cache_folder
from assignment.run import scratch
from assignment.run.capacity import usable_cores, usable_memory
from assignment.run.limits import MEGABYTE, Limits
from assignment.run.runner import Runner, new_root
from autograder.grade.sandbox.choice import choose_confinement, confined_runner

MOST_ON_A_GPU = 2


@dataclass(frozen=True)
class MachineSettings:
    device: str
    sandbox: bool
    warm: bool
    private: Sequence[Path]


def default_jobs(limits: Sequence[Limits], device: str) -> int:
    """A job for each core, if each can have half of its memory limit at the same time."""
    each = max(limit.memory_mb for limit in limits) * MEGABYTE // 2
    most = usable_cores() if device == "cpu" else min(usable_cores(), MOST_ON_A_GPU)
    return max(1, min(most, usable_memory() // each))


class Machine:
    """Torch is imported, in the worker, only when the first Job comes or `start` is called."""

    students_at_once = 128  # enough to read a class while the worker warms up

    def __init__(self, settings: MachineSettings, jobs: int) -> None:
        self.confinement = choose_confinement(settings.sandbox)
        self._settings, self._jobs = settings, jobs
        self._root = new_root()
        self.data_folder = self._root / "data"  # the one folder of ours that children may read
        self.data_folder.mkdir()
        self._runner: Runner | None = None

    def start(self) -> Runner:
        if self._runner is None:
            self._runner = confined_runner(
                self.confinement,
                private=[*self._settings.private, cache_folder()],
                public=[self.data_folder],
                device=self._settings.device,
                processes=self._jobs,
                warm=self._settings.warm,
                root=self._root,
            )
        return self._runner

    def ready(self) -> None:
        self.start().ready()

    def submit(self, job: Job, limits: Limits) -> Future[Evidence]:
        return self.start().submit(job, limits)

    def close(self) -> None:
        if self._runner:
            self._runner.close()
        scratch.remove(self._root)
