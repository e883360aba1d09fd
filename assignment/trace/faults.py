"""Turn an exception from the student's code into plain facts."""

from __future__ import annotations

import dis
import errno
import os
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from assignment.spec.failures import Crash
from assignment.spec.records import Location
from assignment.text import printable, shortened

Locate = Callable[[str, int], Location | None]

MAX_MESSAGE = 400
# torch's allocators for the CPU (on Unix, then on Windows) and for MPS raise a plain RuntimeError.
NO_MEMORY = re.compile("can't allocate memory|Allocator: not enough memory|backend out of memory")
# Other errors name MPS too, such as "Placeholder storage has not been allocated on MPS device".
NOT_ON_MPS = re.compile(
    r"(?=.*\bMPS\b).*((not|n't) (\w+ )?(support|implement)|[Uu]nsupported|Adaptive pool)"
)
RAISE = dis.opmap["RAISE_VARARGS"]


class LimitPassed(BaseException):
    """The student's code ran into a limit of its process. The runner knows the figure."""

    def __init__(self, limit: Literal["memory", "file_size"], at: Location | None) -> None:
        self.limit, self.at = limit, at


def student_line(error: BaseException, locate: Locate) -> Location | None:
    """The last line of the student's own code before a library took over."""
    frames = list(traceback.walk_tb(error.__traceback__))
    places = (locate(frame.f_code.co_filename, line or 0) for frame, line in reversed(frames))
    return next((place for place in places if place), None)


def crash_of(error: BaseException, locate: Locate) -> Crash:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    code = frames[-1].f_code if frames else None
    name = error.name if isinstance(error, (NameError, AttributeError, ImportError)) else None
    return Crash(
        error=printable(type(error).__name__),
        message=_message(error),
        at=student_line(error, locate),
        name=printable(name) if isinstance(name, str) else None,
        inside=code.co_name if code and not locate(code.co_filename, 1) else None,
    )


def fault_of(error: BaseException) -> str:
    """An exception in the kit's own code, as staff would report it to us."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    said = f"{type(error).__name__}: {_message(error)}"
    return printable(f"{said}, at {Path(place.filename).name}, line {place.lineno}")


def raise_if_fatal(error: BaseException, locate: Locate) -> None:
    """A passed limit and a real Ctrl-C end all the checks, so they are not reported as a crash."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    # A frame of Cython's, as in `np.random`, may have no bytecode.
    by_statement = last and RAISE in last.tb_frame.f_code.co_code[last.tb_lasti :][:1]
    if isinstance(error, LimitPassed) or (
        isinstance(error, KeyboardInterrupt) and not by_statement
    ):
        raise error
    if is_out_of_memory(error):
        raise LimitPassed("memory", student_line(error, locate))
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        raise LimitPassed("file_size", student_line(error, locate))


def is_out_of_memory(error: BaseException) -> bool:
    on_gpu = type(error).__name__ == "OutOfMemoryError"
    return isinstance(error, MemoryError) or on_gpu or bool(NO_MEMORY.search(_message(error)))


def is_lacking_on(device: str, crash: Crash) -> bool:
    """Whether the device lacks an operator, a dtype or a size. That is not the student's fault."""
    return device != "cpu" and bool(NOT_ON_MPS.match(crash.message))


def _message(error: BaseException) -> str:
    try:
        text = str(error).replace(f"{Path.cwd()}{os.sep}", "")  # a check's folder has a random name
    except Exception:  # an exception class of the student's own can fail here too
        text = ""
    return shortened(printable(" ".join(text[: 2 * MAX_MESSAGE].split())), MAX_MESSAGE)
