"""Look at a running child from the trusted side, ten times a second, and end it at a limit."""

from __future__ import annotations

import contextlib
import math
import stat
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from assignment.load.archives import MB
from assignment.run import scratch
from assignment.run.limits import OUT_OF_TIME
from assignment.run.processes import EXIT_SECONDS, Child
from assignment.run.protocol import HEARTBEAT_BYTES, Setup
from assignment.spec.failures import Stop

TICK_SECONDS = 0.1
LONGEST_TICK = 1.0  # a longer gap means that we were suspended, which is not the student's doing
LIBRARY_PAGES_MB = 512  # resident memory also counts torch's code, as a child comes to use it
MOST_THREADS = 256
STALLED_FACTOR = 50  # however busy the machine, a task ends after this many times its CPU limit


class LimitMonitor:
    """Looks in a thread of its own. Each request of the child has the time limits to itself."""

    def __init__(self, child: Child, pid: int, setup: Setup) -> None:
        self.stop: Stop | None = None
        self._child, self._pid = child, pid
        self._setup, self._limits = setup, setup.limits
        self._thread = threading.Thread(target=self._poll, daemon=True)
        self._finished, self._lock = threading.Event(), threading.Lock()
        self._is_watching = self._has_clocks = False

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        self._finished.set()
        if self._thread.ident:  # it cannot start where the user may have no more processes
            self._thread.join()

    @contextlib.contextmanager
    def watching(self, deadline: float = math.inf) -> Iterator[None]:
        """The clocks start at the first look, because most requests are over before that."""
        with self._lock:
            self._is_watching, self._has_clocks, self._deadline = True, False, deadline
        try:
            yield
        finally:
            with self._lock:
                self._is_watching = False

    def attach(self) -> None:
        """The memory that the child has now does not count."""
        self._process = psutil.Process(self._pid)
        self._first_memory = self._process.memory_info().rss

    def _start_clocks(self) -> None:
        self._first_cpu, self._has_clocks = self._cpu_used(), True
        self._calls = b""  # the heartbeat as it was last read
        self._cpu = self._call_cpu = self._idle = self._call_idle = self._wall = 0.0

    def look(self, elapsed: float) -> Stop | None:
        """The limit that the child has passed, if any, `elapsed` seconds after the last look."""
        with self._process.oneshot():
            if self._process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(self._pid)
            if not self._is_watching:  # between requests it may wait, but not grow
                return self._too_large()
            if not self._has_clocks:
                self._start_clocks()
            self._update_clocks(elapsed)
            return self._out_of_time() or self._too_large()

    def _poll(self) -> None:
        try:
            self.attach()
            then = time.monotonic()
            while not self.stop and not self._finished.wait(TICK_SECONDS):
                now = time.monotonic()
                with self._lock:
                    self.stop = self.look(min(now - then, LONGEST_TICK))
                then = now
            if self.stop:
                self._child.interrupt()
                self._finished.wait(EXIT_SECONDS if self.stop.limit != "memory" else TICK_SECONDS)
        except (psutil.Error, OSError):
            pass  # it has ended, or has made itself impossible to monitor
        finally:
            if not self._finished.is_set():
                self._child.kill()

    def _cpu_used(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _update_clocks(self, elapsed: float) -> None:
        used = self._cpu_used() - self._first_cpu - self._cpu
        idle = max(0, elapsed - used) if self._is_waiting(used, elapsed) else 0
        self._wall += elapsed
        self._cpu += used
        self._idle += idle
        with self._setup.heartbeat.open("rb", buffering=0) as file:
            calls = file.read(HEARTBEAT_BYTES)
        if calls == self._calls:
            self._call_cpu += used
            self._call_idle += idle
        else:
            self._calls, self._call_cpu, self._call_idle = calls, 0, 0

    def _is_waiting(self, used: float, elapsed: float) -> bool:
        """Waiting for a turn on a busy machine, or for its disk, does not count."""
        if sys.platform == "linux":
            return self._process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return used < elapsed / 50  # other systems call every live process running

    def _out_of_time(self) -> Stop | None:
        limits = self._limits
        if self._call_cpu > limits.call_seconds:
            return limits.stop("call_time")
        if self._cpu > limits.cpu_seconds:
            return limits.stop("cpu_time")
        if self._call_idle > limits.call_seconds:
            return limits.stop("wall_time")
        if self._idle > limits.cpu_seconds or self._wall > limits.cpu_seconds * STALLED_FACTOR:
            message = f"it slept or waited for more than {limits.cpu_seconds:g} s in all"
            return Stop(limit="wall_time", message=message)
        return OUT_OF_TIME if time.monotonic() > self._deadline else None

    def _too_large(self) -> Stop | None:
        limits = self._limits
        grown = self._process.memory_info().rss - self._first_memory
        if grown > (limits.memory_mb + LIBRARY_PAGES_MB) * MB:
            return limits.stop("memory")
        if self._process.num_threads() > MOST_THREADS:
            return Stop(limit="memory", message=f"it started more than {MOST_THREADS} threads")
        if self._setup.output.stat().st_size > limits.output_mb * MB:
            return limits.stop("output")
        room = limits.file_mb * MB - self._unlinked_bytes()
        if room < 0 or scratch.holds_more_than(self._setup.scratch, room):
            return limits.stop("file_size")
        return None

    def _unlinked_bytes(self) -> int:
        """Open files that no folder lists, as `tempfile` makes them. Only Linux shows these."""
        sizes = {}
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{self._pid}/fd").iterdir():
                found = descriptor.stat()
                if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                    sizes[found.st_ino] = found.st_size
        return sum(sizes.values())
