"""The one way in which Jobs are run, for `lab check`, pytest and the grader alike.

Only the standard library is imported at the top: make the Runner first, and torch loads while
the caller imports everything else.
"""

from __future__ import annotations

import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assignment.errors import UserError
from assignment.run import scratch
from assignment.run.launching import WorkerSettings
from assignment.run.processes import Child, ForkingLauncher, ProcessLost, SpawningLauncher

if TYPE_CHECKING:
    from assignment.kinds.common.evidence import Evidence
    from assignment.kinds.job import Job
    from assignment.run.limits import Limits

MOST_LOCAL_PROCESSES = 4
WAKE_SECONDS = 0.5  # on Windows, a wait with no timeout ignores Ctrl-C


def usable_cores() -> int:
    import joblib

    return int(joblib.cpu_count())


def new_root() -> Path:
    """A folder for all the files of one run."""
    return Path(tempfile.mkdtemp(prefix="torch-lab-kit-")).resolve()


class Runner:
    """Runs each Job in a fresh process, `processes` at a time.

    `warm` spends time at the start to make each later Job quicker. `entry` is the module whose
    `main` runs in the worker, and `sandbox` is what that module needs to confine a child.
    `root` is removed at the end, even if this process is killed.
    """

    def __init__(
        self,
        device: str = "cpu",
        *,
        processes: int | None = None,
        warm: bool = False,
        fork: bool = sys.platform == "linux",
        entry: str = "assignment.run.worker",
        sandbox: dict[str, Any] | None = None,
        root: Path | None = None,
    ) -> None:
        self._root = root or new_root()
        self._settings = WorkerSettings(str(self._root), device, warm, fork, sandbox or {})
        self._settings.save()
        # The worker starts first, so that it imports torch while we count the cores.
        forking = ForkingLauncher(entry, self._settings) if fork else None
        processes = processes or min(usable_cores(), MOST_LOCAL_PROCESSES)
        self._launcher = forking or SpawningLauncher(entry, self._settings, processes)
        self._threads = ThreadPoolExecutor(processes)
        self._lock = threading.Lock()
        self._running: set[Child] = set()
        self._closed = False

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ready(self) -> None:
        """Wait until a child can start on the device, or raise a UserError that says why not."""
        if error := self.submit(None).result().error:
            raise UserError(error)

    def run(self, jobs: Sequence[Job], limits: Limits | None = None) -> list[Evidence]:
        from assignment.kinds.common.evidence import Evidence

        # A lab's last tasks tend to be its longest, so they start first.
        futures = [None if job.program.problem else self.submit(job, limits) for job in jobs[::-1]]
        if not any(futures) and self._settings.device != "cpu":
            self.ready()
        while wait(filter(None, futures), WAKE_SECONDS).not_done:
            pass
        return [future.result() if future else Evidence() for future in futures[::-1]]

    def submit(self, job: Job | None, limits: Limits | None = None) -> Future[Evidence]:
        import assignment.run.supervise  # noqa: F401  (before any thread needs it)
        from assignment.run.limits import Limits

        return self._threads.submit(self._run, job, limits or Limits())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._running:
                child.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._launcher.close()
        self._threads.shutdown()
        scratch.remove(self._root)

    def _run(self, job: Job | None, limits: Limits) -> Evidence:
        """Try twice if something other than the student's code may have ended the first try."""
        from assignment.kinds.common.evidence import Evidence
        from assignment.run.supervise import OUT_OF_MEMORY

        for _ in range(2):
            try:
                evidence = self._run_once(job, limits)
            except ProcessLost as lost:
                evidence = Evidence(error=str(lost))
            else:
                stop = evidence.stop
                has_died = stop is not None and (stop.limit is None or stop == OUT_OF_MEMORY)
                if not has_died:
                    break
            if self._closed:
                raise CancelledError
        return evidence

    def _run_once(self, job: Job | None, limits: Limits) -> Evidence:
        from assignment.run.preloads import preloads_for
        from assignment.run.supervise import new_request, supervise

        with new_request(self._settings, job, limits) as request:
            child = self._launcher.start(preloads_for(job))
            with self._lock:
                self._running.add(child)
                if self._closed:
                    child.kill()
            try:
                return supervise(child, request, self._settings)
            finally:
                with self._lock:
                    self._running.discard(child)
