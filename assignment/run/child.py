"""The process in which one Job runs: the only place where student code is executed."""

from __future__ import annotations

import contextlib
import faulthandler
import mmap
import os
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import torch

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.observe import observe
from assignment.load.program import Problem
from assignment.run import scratch
from assignment.run.launching import WorkerSettings, home_variables
from assignment.run.limits import MEGABYTE, Limits
from assignment.run.protocol import HEARTBEAT_BYTES, Handshake, JobRequest, Message
from assignment.run.tripwires import Tripwires
from assignment.spec.records import Record
from assignment.text import shortened
from assignment.trace.faults import LimitPassed

if TYPE_CHECKING:
    from assignment.run.worker import Confine

OPEN_FILES = 512


def run_forked(
    settings: WorkerSettings, confine: Confine, requests: int, messages: int
) -> NoReturn:
    with os.fdopen(requests, "rb") as incoming:
        request = JobRequest.model_validate_json(incoming.readline())
    with request.stack_dump.open("ab") as dump:
        faulthandler.enable(dump)
        # This handler needs no GIL, so it also answers from inside a long C call.
        faulthandler.register(signal.SIGUSR1, dump, chain=True)
        _run(request, settings.device, confine, messages)


def run_spawned(settings: WorkerSettings, requests: int, messages: int) -> NoReturn:
    def abandon() -> NoReturn:
        """The trusted side has died, and so cannot remove its files."""
        scratch.remove(Path(settings.root))
        os._exit(1)

    def wait_for_interrupt() -> NoReturn:
        if not os.read(requests, 1):
            abandon()
        faulthandler.dump_traceback(dump)
        os._exit(1)

    with os.fdopen(requests, "rb", closefd=False) as incoming:
        request = JobRequest.model_validate_json(incoming.readline() or abandon())
    with request.stack_dump.open("ab") as dump:
        faulthandler.enable(dump)
        threading.Thread(target=wait_for_interrupt, daemon=True).start()
        _run(request, settings.device, contextlib.nullcontext, messages)


def _run(request: JobRequest, device: str, confine: Confine, channel: int) -> NoReturn:
    def send(record: Record) -> None:
        unsent = memoryview(record.model_dump_json().encode() + b"\n")
        while unsent:
            unsent = unsent[write(channel, unsent) :]

    def caught(problem: Problem) -> NoReturn:
        send(Message(token=request.token, section=Evidence(tampering=problem)))
        leave(0)

    write, leave = os.write, os._exit  # student code may replace them
    try:
        heartbeat = _open_heartbeat(request.heartbeat)
        _isolate(request, channel)
        try:
            with confine(request.scratch):
                _start_device(device, request.limits)
                _set_limits(request.limits)
        except UserError as error:
            send(Handshake(pid=os.getpid(), refusal=str(error)))
        else:
            send(Handshake(pid=os.getpid()))
            Tripwires.caught = caught
            _report(request, heartbeat, send)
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


def _isolate(request: JobRequest, channel: int) -> None:
    """Keep what the student's code prints and writes in the request's folder."""
    with request.output.open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    os.chdir(request.scratch)
    os.environ.update(home_variables(str(request.scratch)))
    tempfile.tempdir = str(request.scratch)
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
        share = limits.memory_mb * MEGABYTE / torch.cuda.get_device_properties(index).total_memory
        torch.cuda.set_per_process_memory_fraction(min(share, 1.0), index)


def _set_limits(limits: Limits) -> None:
    """Set the limits that the system can enforce. The trusted side monitors them all as well."""
    if sys.platform == "win32":
        return
    import resource

    largest_file = max(limits.file_mb, limits.output_mb + 1) * MEGABYTE
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: largest_file,
        resource.RLIMIT_NOFILE: OPEN_FILES,
    }
    if sys.platform == "linux":
        data_pages = int(Path("/proc/self/statm").read_bytes().split()[5])
        wanted[resource.RLIMIT_DATA] = data_pages * mmap.PAGESIZE + limits.memory_mb * MEGABYTE
    for kind, value in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def _report(
    request: JobRequest, heartbeat: Callable[[], None], send: Callable[[Message], None]
) -> None:
    output, stat = os.dup(1), os.fstat
    for message in _messages(request.job, request.token, heartbeat):
        # Checked here as well, so that the sections that count do not depend on timing.
        if stat(output).st_size > request.limits.output_mb * MEGABYTE:
            message = Message(token=request.token, limit="output")
        send(message)
        if message.section is None:
            return


def _messages(job: Job | None, token: str, heartbeat: Callable[[], None]) -> Iterator[Message]:
    try:
        for section in observe(job, heartbeat) if job else ():
            yield Message(token=token, section=section)
    except LimitPassed as passed:
        yield Message(token=token, limit=passed.limit, at=passed.at)
    except MemoryError:
        yield Message(token=token, limit="memory")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"{error!a} at {Path(place.filename).name!a}, line {place.lineno}"
        yield Message(token=token, section=Evidence(error=shortened(fault, 2000)))
    yield Message(token=token)
