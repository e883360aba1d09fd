"""The grader's warm worker: the students' own, but it confines each child."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from assignment.errors import UserError
from assignment.running import worker
from assignment.running.processes import Setup
from autograder.sandbox import kernel
from autograder.sandbox.paths import access_for


def main() -> NoReturn:
    worker.main(sandbox)


@contextlib.contextmanager
def sandbox(setup: Setup) -> Iterator[worker.Confine]:
    with _refusing():
        from autograder.sandbox.syscalls import syscall_filter

        filter_syscalls = syscall_filter(gpu=setup.device != "cpu")
        limiting_files = _limiting_files(setup)

    with limiting_files as limit_files:

        @contextlib.contextmanager
        def confine(scratch: Path) -> Iterator[None]:
            # Threads inherit these two, so they come before the GPU driver starts its own.
            with _refusing():
                limit_files(scratch)
                kernel.drop_privileges()
            yield
            with _refusing():
                filter_syscalls()

        yield confine


def _limiting_files(setup: Setup) -> contextlib.AbstractContextManager[Callable[[Path], None]]:
    access = access_for(setup)
    if setup.sandbox["confinement"] == "landlock":
        from autograder.sandbox.landlocked import landlocked

        return contextlib.nullcontext(landlocked(access, gpu=setup.device != "cpu"))
    from autograder.sandbox.user import unprivileged

    return unprivileged(setup, access)


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise UserError(
            f"student code cannot be confined here ({error}). Confinement needs libseccomp and a "
            "kernel with seccomp; pass --no-sandbox if you trust this code"
        ) from error
