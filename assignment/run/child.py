"""The process that runs one student's answers or, as a verifier, only their recordings."""

from __future__ import annotations

import contextlib
import faulthandler
import io
import itertools
import mmap
import os
import queue
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NoReturn

import torch

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.observe import observe, verify
from assignment.load.archives import MB
from assignment.load.program import Problem
from assignment.run import scratch
from assignment.run.launching import WorkerSettings, home_variables
from assignment.run.limits import Limits
from assignment.run.protocol import HEARTBEAT_BYTES, Handshake, JobRequest, Message, Setup
from assignment.run.system_limits import set_limits
from assignment.run.tripwires import Tripwires
from assignment.spec.recording import Recording
from assignment.spec.records import Record
from assignment.text import shortened
from assignment.trace.faults import LimitPassed, fault_of, is_out_of_memory
from assignment.trace.recording.reader import rare_operators_run

if TYPE_CHECKING:
    from assignment.run.worker import Confine

WORKING_FOLDER = "course/lab/code"  # so that an answer may write to `../../models`

Incoming = Iterator[tuple[JobRequest, bytes]]


def run_forked(
    settings: WorkerSettings, confine: Confine, requests: int, messages: int
) -> NoReturn:
    incoming = os.fdopen(requests, "rb")
    setup = Setup.model_validate_json(incoming.readline())
    with setup.stack_dump.open("ab") as dump:
        faulthandler.enable(dump)
        # This handler needs no GIL, so it also answers from inside a long C call.
        faulthandler.register(signal.SIGUSR1, dump, chain=True)
        _serve(setup, _requests_in(incoming), settings, confine, messages)


def run_spawned(settings: WorkerSettings, requests: int, messages: int) -> NoReturn:
    def abandon() -> NoReturn:
        """The trusted side has died, and so cannot remove its files."""
        scratch.remove(Path(settings.root))
        os._exit(1)

    def listen() -> NoReturn:
        """There are no signals to rely on, so an empty line is the call to end."""
        for request in _requests_in(incoming):
            waiting.put(request)
        if not incoming.read(1):
            abandon()
        faulthandler.dump_traceback(dump)
        os._exit(1)

    incoming = os.fdopen(requests, "rb")
    waiting: queue.SimpleQueue[tuple[JobRequest, bytes]] = queue.SimpleQueue()
    setup = Setup.model_validate_json(incoming.readline() or abandon())
    with setup.stack_dump.open("ab") as dump:
        faulthandler.enable(dump)
        threading.Thread(target=listen, daemon=True).start()
        arriving = (waiting.get() for _ in itertools.count())
        _serve(setup, arriving, settings, contextlib.nullcontext, messages)


def _requests_in(incoming: io.BufferedReader) -> Incoming:
    while incoming.peek(1).startswith(b"{"):
        request = JobRequest.model_validate_json(incoming.readline())
        yield request, incoming.read(request.size)


def _serve(
    setup: Setup, incoming: Incoming, settings: WorkerSettings, confine: Confine, channel: int
) -> NoReturn:
    def send(record: Record, data: bytes = b"") -> None:
        for part in (record.model_dump_json().encode() + b"\n", data):
            unsent = memoryview(part)
            while unsent:
                unsent = unsent[write(channel, unsent) :]

    def caught(problem: Problem) -> NoReturn:
        send(Message(token=setup.token, section=Evidence(tampering=problem)))
        leave(0)

    write, leave, stat = os.write, os._exit, os.fstat  # student code may replace them
    try:
        heartbeat = _open_heartbeat(setup.heartbeat)
        _isolate(setup, channel)
        for function, arguments in setup.private_preloads:
            resolve_name(function)(*arguments)
        try:
            with confine(setup.scratch):
                _start_device(settings.device, setup.limits)
                set_limits(setup.limits, is_graded=bool(settings.sandbox))
        except UserError as error:
            send(Handshake(pid=os.getpid(), refusal=str(error)))
            leave(0)
        Path(WORKING_FOLDER).mkdir(parents=True)
        os.chdir(WORKING_FOLDER)
        tempfile.tempdir = str(Path.cwd().parent)
        send(Handshake(pid=os.getpid()))
        Tripwires.caught, output = caught, os.dup(1)
        for request, recording in incoming:
            for message, data in _messages(request, recording, setup.token, heartbeat):
                # Checked here as well, so that the sections that count do not depend on timing.
                if stat(output).st_size > setup.limits.output_mb * MB:
                    send(Message(token=setup.token, limit="output"))
                    leave(0)
                send(message, data)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        leave(0)  # without waiting for the student's threads or exit handlers


def _open_heartbeat(path: Path) -> Callable[[], None]:
    with path.open("r+b") as file:
        calls = memoryview(mmap.mmap(file.fileno(), HEARTBEAT_BYTES)).cast("Q")

    def heartbeat() -> None:
        calls[0] += 1

    return heartbeat


def _isolate(setup: Setup, channel: int) -> None:
    """Keep what the student's code prints and writes in the child's own folder."""
    with setup.output.open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    os.chdir(setup.scratch)
    os.environ.update(home_variables(str(setup.scratch)))
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: os.close(channel))
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # when memory runs out, this is the process to end
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _start_device(name: str, limits: Limits) -> None:
    if name == "cpu":
        return
    try:
        if torch.device(name).type not in ("cuda", "mps"):
            raise ValueError("the devices are cpu, cuda, cuda:N and mps")
        torch.ones(1, device=name).sum().item()
    except Exception as error:
        reason = shortened(str(error).strip().partition("\n")[0], 120)
        raise UserError(
            f"the device {name!r} is not available ({reason}); leave out --device to use the CPU"
        ) from error
    if name.startswith("cuda"):  # so that one task cannot starve another of GPU memory
        index = torch.device(name).index or 0
        share = limits.memory_mb * MB / torch.cuda.get_device_properties(index).total_memory
        torch.cuda.set_per_process_memory_fraction(min(share, 1.0), index)


def _messages(
    request: JobRequest, recording: bytes, token: str, heartbeat: Callable[[], None]
) -> Iterator[tuple[Message, bytes]]:
    """Each message, with the bytes that follow it."""
    last = Message(token=token)
    try:
        for report in _reports(request, recording, heartbeat):
            if isinstance(report, Recording):
                yield Message(token=token, size=len(report.data), sites=report.sites), report.data
            else:
                yield Message(token=token, section=report), b""
    except LimitPassed as passed:
        last = Message(token=token, limit=passed.limit, at=passed.at)
    except Exception as error:
        cause = {"limit": "memory"} if is_out_of_memory(error) else {"fault": fault_of(error)}
        last = last.replace(**cause)
    yield last.replace(is_spent=True) if rare_operators_run else last, b""


def _reports(
    request: JobRequest, recording: bytes, heartbeat: Callable[[], None]
) -> Iterator[Evidence | Recording]:
    if request.recording is not None:
        yield from verify(request.job, request.recording, recording, heartbeat)
    else:
        with contextlib.closing(observe(request.job, heartbeat)) as reports:
            yield from itertools.islice(reports, request.most_reports)
