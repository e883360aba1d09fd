"""Two ways to get a fresh process with torch in it: fork a warm worker, or spawn a new one.

Only the standard library is imported here, so that torch starts loading at once.
"""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from typing import IO, Any, TypedDict

from assignment.errors import UserError
from assignment.run.launching import Setup, last_words, launch

EXIT_SECONDS = 5
PACKET_BYTES = 2**16


class Needs(TypedDict, total=False):
    """What a child would load for itself, were it not there already."""

    modules: list[str]
    calls: Sequence[tuple[str, Sequence[int]]]  # of cached functions: "module:name" and arguments


class ProcessLost(Exception):
    """A process went away for a reason that is not the student's."""


class Child:
    """A process that will run one Order."""

    def __init__(self, pid: int, orders: IO[bytes], messages: IO[bytes]) -> None:
        self.pid, self.orders, self.messages = pid, orders, messages

    def interrupt(self) -> None:
        """Ask it to write down its stack and end."""
        raise NotImplementedError

    def kill(self) -> None:
        """End it, and whatever it started."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)

    def finish(self) -> int:
        """End it, and give its exit status: a negative one is a signal."""
        self.kill()
        try:
            return self._wait()
        finally:
            self.messages.close()
            with contextlib.suppress(OSError):
                self.orders.close()

    def _wait(self) -> int:
        raise NotImplementedError


class Forked(Child):
    def __init__(self, pid: int, orders: IO[bytes], messages: IO[bytes], worker: Worker) -> None:
        super().__init__(pid, orders, messages)
        self._worker = worker

    def interrupt(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)
            os.kill(self.pid, signal.SIGCONT)  # in case it has stopped itself

    def _wait(self) -> int:
        # The pipe closes once the child's memory is freed. Waiting for that here leaves the
        # worker free to fork. The id stays ours until it is reaped, so no kill can go astray.
        closing = select.poll()
        closing.register(self.messages, select.POLLHUP)
        closing.poll(EXIT_SECONDS * 1000)
        return self._worker.ask({"reap": self.pid})


class Spawned(Child):
    def __init__(self, entry: str, setup: Setup) -> None:
        self._process = launch(entry, setup, subprocess.PIPE, subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        super().__init__(self._process.pid, self._process.stdin, self._process.stdout)

    def interrupt(self) -> None:
        with contextlib.suppress(OSError):
            os.write(self.orders.fileno(), b"\n")

    def kill(self) -> None:
        if sys.platform != "win32":
            return super().kill()
        import psutil

        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(self.pid).children(recursive=True):
                descendant.kill()
        return self._process.kill()

    def _wait(self) -> int:
        return self._process.wait()


class Worker:
    """The warm process that forks children. It passes on their pipes and never reads them."""

    def __init__(self, entry: str, setup: Setup) -> None:
        self._setup, self._lock, self._greeted = setup, threading.Lock(), False
        self._refusal: str | None = None
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.setblocking(True)
        with theirs:
            self.process = launch(entry, setup, theirs, subprocess.DEVNULL)

    def ask(self, request: dict[str, Any], descriptors: Sequence[int] = ()) -> int:
        with self._lock:
            if not self._greeted:
                greeting, self._greeted = self._socket.recv(PACKET_BYTES), True
                failure = f"PyTorch could not be started: {last_words(self._setup.log)}"
                self._refusal = json.loads(greeting) if greeting else failure
            if self._refusal:
                raise UserError(self._refusal)
            try:
                socket.send_fds(self._socket, [json.dumps(request).encode()], descriptors)
                return int(self._socket.recv(PACKET_BYTES))
            except (OSError, ValueError) as error:
                self.process.kill()
                self.process.wait()
                reason = last_words(self._setup.log)
                raise ProcessLost(f"the process that starts tasks ended: {reason}") from error

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._socket.close()


class Forker:
    def __init__(self, entry: str, setup: Setup) -> None:
        self._entry, self._setup, self._lock = entry, setup, threading.Lock()
        self._worker, self._closed = Worker(entry, setup), False

    def start(self, needs: Needs) -> Child:
        """A new child, from a worker that has first loaded `needs` for it and all later ones."""
        with self._lock:
            if not self._closed and self._worker.process.returncode is not None:
                self._worker.close()
                self._worker = Worker(self._entry, self._setup)
            worker = self._worker
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            their_orders, orders = _pipe(theirs, ours)
            messages, their_messages = _pipe(ours, theirs)
            pid = worker.ask({"fork": needs}, [their_orders.fileno(), their_messages.fileno()])
            ours.pop_all()
        return Forked(pid, orders, messages, worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._worker.close()


def _pipe(reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[IO[bytes], ...]:
    read, write = os.pipe()
    return reader.enter_context(os.fdopen(read, "rb")), writer.enter_context(os.fdopen(write, "wb"))


class Spawner:
    """Where forking is missing or unsafe. Spare processes import torch before they are needed."""

    def __init__(self, entry: str, setup: Setup, spares: int) -> None:
        self._entry, self._setup, self._lock = entry, setup, threading.Lock()
        self._spares = deque(Spawned(entry, setup) for _ in range(spares))
        self._closed = False

    def start(self, needs: Needs) -> Child:
        with self._lock:
            if self._closed:
                raise ProcessLost("the run was stopped")
            if self._setup.warm or not self._spares:
                self._spares.append(Spawned(self._entry, self._setup))
            return self._spares.popleft()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._spares:
                self._spares.pop().finish()
