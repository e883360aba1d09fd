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
from typing import IO, TYPE_CHECKING, NoReturn

import torch

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.observe import observe
from assignment.kinds.observe import warm_up as warm_up_observers
from assignment.run import scratch
from assignment.run.launching import Setup, homes
from assignment.run.limits import MEGABYTE, Limits
from assignment.run.protocol import BEAT_BYTES, Greeting, Message, Order, build_schemas
from assignment.spec.records import Record
from assignment.text import shortened
from assignment.trace.faults import LimitPassed

if TYPE_CHECKING:
    from assignment.run.worker import Confine

OPEN_FILES = 512


def prepare(warm_up: bool) -> None:
    """Do once, before any fork, what every child would otherwise do for itself."""
    build_schemas()
    if warm_up:
        warm_up_observers()


def run_forked(setup: Setup, confine: Confine, orders: int, messages: int) -> NoReturn:
    with os.fdopen(orders, "rb") as incoming:
        order = Order.model_validate_json(incoming.readline())
    pulse = order.pulse.open("r+b", buffering=0)
    # This handler needs no GIL, so it also answers from inside a long C call.
    faulthandler.register(signal.SIGUSR1, pulse, chain=True)
    _run(setup, confine, order, pulse, messages)


def run_spawned(setup: Setup, orders: int, messages: int) -> NoReturn:
    def abandon() -> NoReturn:
        scratch.remove(Path(setup.root))
        os._exit(1)

    def listen() -> NoReturn:
        if not os.read(orders, 1):
            abandon()
        faulthandler.dump_traceback(pulse)
        os._exit(1)

    with os.fdopen(orders, "rb", closefd=False) as incoming:
        order = Order.model_validate_json(incoming.readline() or abandon())
    pulse = order.pulse.open("r+b", buffering=0)
    threading.Thread(target=listen, daemon=True).start()
    _run(setup, contextlib.nullcontext, order, pulse, messages)


def _run(setup: Setup, confine: Confine, order: Order, pulse: IO[bytes], channel: int) -> NoReturn:
    def send(record: Record) -> None:
        unsent = memoryview(record.model_dump_json().encode() + b"\n")
        while unsent:
            unsent = unsent[write(channel, unsent) :]

    write, leave = os.write, os._exit  # student code may replace them
    try:
        beat = _move_in(order, pulse, channel)
        try:
            with confine(order.scratch):
                _start_device(setup.device, order.limits)
                _set_limits(order.limits)
        except UserError as error:
            send(Greeting(pid=os.getpid(), refusal=str(error)))
        else:
            send(Greeting(pid=os.getpid()))
            _report(order, beat, send)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        leave(0)  # stray threads and exit handlers get no say


def _move_in(order: Order, pulse: IO[bytes], channel: int) -> Callable[[], None]:
    """Take over the Order's folder, and give the function that counts calls."""
    with order.output.open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    os.chdir(order.scratch)
    os.environ.update(homes(str(order.scratch)))
    tempfile.tempdir = str(order.scratch)
    calls = memoryview(mmap.mmap(pulse.fileno(), BEAT_BYTES)).cast("Q")
    pulse.seek(BEAT_BYTES)
    faulthandler.enable(pulse)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: os.close(channel))
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # when memory runs out, this is the process to end
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")

    def beat() -> None:
        calls[0] += 1

    return beat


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
    """What the system can refuse on the spot. The trusted side watches all limits besides."""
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


def _report(order: Order, beat: Callable[[], None], send: Callable[[Message], None]) -> None:
    output, stat = os.dup(1), os.fstat
    for message in _messages(order.job, order.token, beat):
        # Checked here as well, so that the sections that count do not depend on timing.
        if stat(output).st_size > order.limits.output_mb * MEGABYTE:
            message = Message(token=order.token, limit="output")
        send(message)
        if message.section is None:
            return


def _messages(job: Job | None, token: str, beat: Callable[[], None]) -> Iterator[Message]:
    try:
        for section in observe(job, beat) if job else ():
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
