"""The process that imports torch once. It never holds a student's code, a solution or a rubric."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NoReturn

from assignment.errors import UserError
from assignment.run import scratch
from assignment.run.launching import Setup
from assignment.run.memory import settle
from assignment.run.processes import PACKET_BYTES, Needs

PR_SET_PDEATHSIG = 1
LONG_RUN = 16  # after this many forks, it pays to spend a moment on making the rest cheaper
WARM_UPS = 3  # Python rewrites a function once it has run often, and each child would do so again

# Called in a child with its scratch folder. The device is started inside the `with` block.
Confine = Callable[[Path], AbstractContextManager[object]]
# Entered once in the worker, before torch is imported.
Sandbox = Callable[[Setup], AbstractContextManager[Confine]]


@contextlib.contextmanager
def no_sandbox(setup: Setup) -> Iterator[Confine]:
    yield contextlib.nullcontext


def main(sandbox: Sandbox = no_sandbox) -> NoReturn:
    setup = Setup.load()
    sys.argv[:] = [""]
    incoming, outgoing = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    if setup.fork:
        Server(setup, socket.socket(fileno=incoming)).serve(sandbox)
    _import_torch(warm_up=False)
    from assignment.run.child import run_spawned

    run_spawned(setup, incoming, outgoing)


def _import_torch(warm_up: bool) -> None:
    gc.disable()
    import torch

    torch.set_num_threads(1)
    from assignment.run import child

    child.prepare(warm_up)
    gc.freeze()
    gc.enable()


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _close_inherited(*kept: int) -> None:
    """Point the worker's descriptors at nothing. Their numbers stay taken, as libraries expect."""
    for descriptor in [int(entry.name) for entry in os.scandir("/proc/self/fd")]:
        if descriptor > 2 and descriptor not in kept:
            os.dup2(0, descriptor)


class Server:
    """Forks a child for each request, until the trusted side stops it or dies."""

    def __init__(self, setup: Setup, control: socket.socket) -> None:
        self._setup, self._control = setup, control
        # A backward pass looks for GPUs, and a driver that was started cannot be forked.
        self._warm = setup.warm and setup.device == "cpu"
        self._forks = 0
        self._children: set[int] = set()
        self._cleanup = contextlib.ExitStack()

    def serve(self, sandbox: Sandbox) -> NoReturn:
        signal.signal(signal.SIGTERM, lambda *_: self._end(abandoned=False))
        try:
            try:
                confine = self._cleanup.enter_context(sandbox(self._setup))
            except UserError as error:
                self._reply(str(error))
            else:
                _import_torch(self._warm)
                self._reply(None)
                self._answer_requests(confine)
        except ConnectionError:
            self._end(abandoned=True)
        except BaseException:
            traceback.print_exc()
        self._end(abandoned=False)

    def _answer_requests(self, confine: Confine) -> NoReturn:
        while True:
            packet, descriptors, _, _ = socket.recv_fds(self._control, PACKET_BYTES, 2)
            if not packet:
                raise ConnectionError
            request = json.loads(packet)
            if "reap" in request:
                self._children.discard(request["reap"])
                self._reply(os.waitstatus_to_exitcode(os.waitpid(request["reap"], 0)[1]))
            else:
                self._get_ready(request["fork"])
                self._reply(self._fork(confine, *descriptors))

    def _reply(self, value: object) -> None:
        self._control.send(json.dumps(value).encode())

    def _get_ready(self, needs: Needs) -> None:
        from assignment.kinds.observe import warm_up
        from assignment.run.preload import preload

        preload(needs)
        self._forks += 1
        if self._warm and self._forks == LONG_RUN:
            for _ in range(WARM_UPS):
                warm_up()
            settle()
        gc.freeze()

    def _fork(self, confine: Confine, orders: int, messages: int) -> int:
        from assignment.run.child import run_forked

        pid = os.fork()
        if pid == 0:
            try:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                die_with_parent()
                self._control.close()
                _close_inherited(orders, messages)
                run_forked(self._setup, confine, orders, messages)
            finally:
                os._exit(1)
        self._children.add(pid)
        os.setpgid(pid, pid)
        os.close(orders)
        os.close(messages)
        return pid

    def _end(self, abandoned: bool) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        try:
            for pid in self._children:
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
            self._cleanup.close()
            if abandoned:
                scratch.remove(Path(self._setup.root))
        finally:
            os._exit(0)
