"""Give a child its Order and collect its Evidence, believing nothing that it sends."""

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
from assignment.run import blame, scratch
from assignment.run.launching import Setup, last_words
from assignment.run.limits import MEGABYTE, Limits
from assignment.run.processes import Child, ProcessLost
from assignment.run.protocol import BEAT_BYTES, Greeting, Message, Order, build_schemas
from assignment.run.watch import Watch
from assignment.spec.failures import Stop

DUMP_BYTES = MEGABYTE
KILLED = -9
SILENT = Stop(limit=None, message="it ended without a word")
FOREIGN = Stop(limit=None, message="it wrote into the channel that carries its results")
OUT_OF_MEMORY = Stop(
    limit="memory", message="its process was killed, as happens when the machine runs out of memory"
)

build_schemas()  # which is not safe from several threads at once


@contextlib.contextmanager
def new_order(setup: Setup, job: Job | None, limits: Limits) -> Iterator[Order]:
    folder = Path(tempfile.mkdtemp(dir=setup.root))
    try:
        order = Order(job=job, limits=limits, folder=folder, token=secrets.token_hex(8))
        order.scratch.mkdir()
        order.output.touch(0o600)
        order.pulse.touch(0o600)
        order.pulse.write_bytes(bytes(BEAT_BYTES))
        yield order
    finally:
        scratch.remove(folder)


def supervise(child: Child, order: Order, setup: Setup) -> Evidence:
    try:
        watch = Watch(child, _greet(child, order, setup), order)
        watch.start()
        try:
            evidence, stop = _collect(child, order, watch)
        finally:
            watch.finish()
    finally:
        status = child.finish()
    if watch.stop or stop is SILENT:
        stop = _with_line(watch.stop or _death(status), order)
    elif not stop and scratch.holds_more_than(order.scratch, order.limits.file_mb * MEGABYTE):
        stop = order.limits.stop("file_size")
    if not stop and shutil.disk_usage(order.folder).free < MEGABYTE:
        # Even a `print` fails on a full disk, and would look like the student's crash.
        return Evidence(error=f"the disk that holds {Path(setup.root).parent} is full")
    return evidence.merged(Evidence(stop=stop)) if stop else evidence


def _greet(child: Child, order: Order, setup: Setup) -> int:
    with contextlib.suppress(OSError):
        child.orders.write(order.model_dump_json().encode() + b"\n")
        child.orders.flush()
    line = child.messages.readline()
    if not line:
        raise ProcessLost(f"a task could not be started: {last_words(setup.log, order.output)}")
    greeting = Greeting.model_validate_json(line)
    if greeting.refusal:
        raise UserError(greeting.refusal)
    return greeting.pid


def _collect(child: Child, order: Order, watch: Watch) -> tuple[Evidence, Stop | None]:
    evidence, room = Evidence(), order.limits.evidence_mb * MEGABYTE
    while True:
        line = child.messages.readline(room + 1)
        room -= len(line)
        if room < 0:
            return evidence, order.limits.stop("evidence")
        if watch.stop or not line.endswith(b"\n"):
            return evidence, SILENT
        # Checked before parsing, which takes many times a line's size in memory.
        if not line.startswith(f'{{"token":"{order.token}"'.encode()):
            return evidence, FOREIGN
        try:
            message = Message.model_validate_json(line)
        except ValidationError:
            return evidence, FOREIGN
        if message.section is None:
            return evidence, message.limit and order.limits.stop(message.limit, message.at)
        if message.section.stop:
            return evidence, FOREIGN
        evidence = evidence.merged(message.section)


def _death(status: int) -> Stop:
    if status == KILLED:
        return OUT_OF_MEMORY
    if status >= 0:
        return Stop(limit=None, message=f"it ended its own process, with exit status {status}")
    cause = signal.strsignal(-status) or "unknown"
    return Stop(limit=None, message=f"its process was ended by signal {-status} ({cause})")


def _with_line(stop: Stop, order: Order) -> Stop:
    if order.job is None or stop.limit in ("memory", "file_size", "output"):
        return stop  # where these are noticed is chance
    with order.pulse.open("rb") as pulse:
        frames = blame.student_frames(pulse.read(DUMP_BYTES)[BEAT_BYTES:].decode(errors="replace"))
    if stop.limit in ("cpu_time", "call_time"):
        return stop.replace(at=blame.endless_loop(frames, order.job.program))
    return stop.replace(at=next(iter(frames), None))
