"""Give a child its JobRequest and collect its Evidence, believing nothing that it sends."""

from __future__ import annotations

import contextlib
import secrets
import shutil
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.load.tampering import tampering
from assignment.run import scratch, stack_dump
from assignment.run.launching import WorkerSettings, last_line
from assignment.run.limits import MEGABYTE, Limits
from assignment.run.monitor import LimitMonitor
from assignment.run.processes import Child, ProcessLost
from assignment.run.protocol import HEARTBEAT_BYTES, Handshake, JobRequest, Message, build_schemas
from assignment.spec.failures import Stop

DUMP_BYTES = MEGABYTE
KILLED = -9  # the exit status after SIGKILL
SILENT = Stop(limit=None, message="it ended without a word")
GARBLED = Stop(limit=None, message="its results could not be read")
FOREIGN = Evidence(tampering=tampering("it wrote into the channel that carries its results", None))
OUT_OF_MEMORY = Stop(
    limit="memory", message="its process was killed, as happens when the machine runs out of memory"
)

build_schemas()  # which is not safe from several threads at once


@contextlib.contextmanager
def new_request(settings: WorkerSettings, job: Job | None, limits: Limits) -> Iterator[JobRequest]:
    folder = Path(tempfile.mkdtemp(dir=settings.root))
    try:
        request = JobRequest(job=job, limits=limits, folder=folder, token=secrets.token_hex(8))
        request.scratch.mkdir()
        for path in (request.output, request.heartbeat, request.stack_dump):
            path.touch(0o600)
        request.heartbeat.write_bytes(bytes(HEARTBEAT_BYTES))
        yield request
    finally:
        scratch.remove(folder)


def supervise(child: Child, request: JobRequest, settings: WorkerSettings) -> Evidence:
    try:
        with LimitMonitor(child, _send_request(child, request, settings), request) as monitor:
            evidence, stop = _collect(child, request, monitor)
    finally:
        status = child.finish()
    if monitor.stop or stop is SILENT:
        stop = _with_line(monitor.stop or _stop_for_exit(status), request)
    elif not stop and scratch.holds_more_than(request.scratch, request.limits.file_mb * MEGABYTE):
        stop = request.limits.stop("file_size")
    if not stop and shutil.disk_usage(request.folder).free < MEGABYTE:
        # Even a `print` fails on a full disk, and would look like the student's crash.
        return Evidence(error=f"the disk that holds {Path(settings.root).parent} is full")
    return evidence.merged(Evidence(stop=stop)) if stop else evidence


def _send_request(child: Child, request: JobRequest, settings: WorkerSettings) -> int:
    """Returns the id of the process that runs the Job."""
    with contextlib.suppress(OSError):
        child.requests.write(request.model_dump_json().encode() + b"\n")
        child.requests.flush()
    line = child.messages.readline()
    if not line:
        raise ProcessLost(f"a task could not be started: {last_line(settings.log, request.output)}")
    handshake = Handshake.model_validate_json(line)
    if handshake.refusal:
        raise UserError(handshake.refusal)
    return handshake.pid


def _collect(
    child: Child, request: JobRequest, monitor: LimitMonitor
) -> tuple[Evidence, Stop | None]:
    evidence, room = Evidence(), request.limits.evidence_mb * MEGABYTE
    while True:
        line = child.messages.readline(room + 1)
        room -= len(line)
        if room < 0:
            return evidence, request.limits.stop("evidence")
        if monitor.stop or not line.endswith(b"\n"):
            return evidence, SILENT
        # Checked before parsing, which takes many times a line's size in memory.
        if not line.startswith(f'{{"token":"{request.token}"'.encode()):
            return FOREIGN, None
        try:
            message = Message.model_validate_json(line)
        except ValidationError:
            return evidence, GARBLED
        if message.section is None:
            return evidence, message.limit and request.limits.stop(message.limit, message.at)
        if message.section.stop:
            return FOREIGN, None
        if message.section.tampering:
            return Evidence(tampering=message.section.tampering), None
        evidence = evidence.merged(message.section)


def _stop_for_exit(status: int) -> Stop:
    if status == KILLED:
        return OUT_OF_MEMORY
    if status >= 0:
        return Stop(limit=None, message=f"it ended its own process, with exit status {status}")
    cause = signal.strsignal(-status) or "unknown"
    return Stop(limit=None, message=f"its process was ended by signal {-status} ({cause})")


def _with_line(stop: Stop, request: JobRequest) -> Stop:
    if request.job is None or stop.limit in ("memory", "file_size", "output"):
        return stop  # where these are noticed is chance
    with request.stack_dump.open("rb") as dump:
        frames = stack_dump.student_frames(dump.read(DUMP_BYTES).decode(errors="replace"))
    if stop.limit in ("cpu_time", "call_time"):
        return stop.replace(at=stack_dump.endless_loop(frames, request.job.program))
    return stop.replace(at=next(iter(frames), None))
