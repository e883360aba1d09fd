"""The process that imports torch once. It never holds a student's code, a solution or a rubric."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from pkgutil import resolve_name
from typing import NoReturn

from assignment.errors import UserError
from assignment.run import scratch
from assignment.run.launching import WorkerSettings
from assignment.run.processes import PACKET_BYTES

PR_SET_PDEATHSIG = 1
GC_THRESHOLD = 10_000  # new objects before a collection. At Python's 700, those take 1% of grading

# Called in a child with its scratch folder. The device is started inside the `with` block.
Confine = Callable[[Path], AbstractContextManager[object]]
# Entered once in the worker, before torch is imported.
Sandbox = Callable[[WorkerSettings], AbstractContextManager[Confine]]


@contextlib.contextmanager
def no_sandbox(settings: WorkerSettings) -> Iterator[Confine]:
    yield contextlib.nullcontext


def main(sandbox: Sandbox = no_sandbox) -> NoReturn:
    settings = WorkerSettings.load()
    sys.argv[:] = [""]
    incoming, outgoing = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    if settings.fork:
        ForkServer(settings, socket.socket(fileno=incoming)).serve(sandbox)
    _import_torch(warm_up=False)
    from assignment.run.child import run_spawned

    run_spawned(settings, incoming, outgoing)


def _import_torch(warm_up: bool) -> None:
    gc.disable()
    import torch

    torch.set_num_threads(1)
    # Whatever is done before the first fork need not be done in each child.
    importlib.import_module("assignment.run.child")
    from assignment.kinds import observe
    from assignment.run.protocol import build_schemas
    from assignment.run.tripwires import Tripwires

    build_schemas()
    Tripwires.set()
    if warm_up:
        observe.warm_up()  # grading 60 students then takes 21 s of CPU time, and not 25 s
        if sys.platform == "linux":  # or each child would copy the freed pages before it used them
            ctypes.CDLL(None).malloc_trim(0)
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _close_inherited(*kept: int) -> None:
    """Point the worker's descriptors at nothing. Their numbers stay taken, as libraries expect."""
    for descriptor in [int(entry.name) for entry in os.scandir("/proc/self/fd")]:
        if descriptor > 2 and descriptor not in kept:
            os.dup2(0, descriptor)


class ForkServer:
    """Forks a child for each request. It passes on the child's pipes and never reads them."""

    def __init__(self, settings: WorkerSettings, control: socket.socket) -> None:
        self._settings, self._control = settings, control
        # A backward pass looks for GPUs, and a driver that was started cannot be forked.
        self._warm = settings.warm and settings.device == "cpu"
        self._children: set[int] = set()
        self._cleanup = contextlib.ExitStack()

    def serve(self, sandbox: Sandbox) -> NoReturn:
        signal.signal(signal.SIGTERM, lambda *_: self._end(abandoned=False))
        try:
            try:
                confine = self._cleanup.enter_context(sandbox(self._settings))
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
                self._prepare(request["fork"])
                self._reply(self._fork(confine, *descriptors))

    def _reply(self, value: object) -> None:
        self._control.send(json.dumps(value).encode())

    def _prepare(self, preloads: list[tuple[str, list[object]]]) -> None:
        for function, arguments in preloads:
            with contextlib.suppress(Exception):  # it fails again in the child, which reports it
                resolve_name(function)(*arguments)
        gc.freeze()  # or a child's first collection would copy every page that holds an object

    def _fork(self, confine: Confine, requests: int, messages: int) -> int:
        from assignment.run.child import run_forked

        pid = os.fork()
        if pid == 0:
            try:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                die_with_parent()
                self._control.close()
                _close_inherited(requests, messages)
                run_forked(self._settings, confine, requests, messages)
            finally:
                os._exit(1)
        self._children.add(pid)
        os.setpgid(pid, pid)
        os.close(requests)
        os.close(messages)
        return pid

    def _end(self, abandoned: bool) -> NoReturn:
        """`abandoned` means that the trusted side has died, and so cannot remove its files."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        try:
            for pid in self._children:
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
            self._cleanup.close()
            if abandoned:
                scratch.remove(Path(self._settings.root))
        finally:
            os._exit(0)
