"""The grader's worker process. It is the one that `lab check` uses, and confines each child."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from assignment.errors import UserError
from assignment.run import worker
from assignment.run.launching import WorkerSettings
from autograder.grade.sandbox import kernel
from autograder.grade.sandbox.choice import OR_TRUST
from autograder.grade.sandbox.paths import SandboxPaths, sandbox_paths


def main() -> NoReturn:
    worker.main(sandbox)


@contextlib.contextmanager
def sandbox(settings: WorkerSettings) -> Iterator[worker.Confine]:
    with _as_user_error():
        from autograder.grade.sandbox.syscalls import syscall_filter

        filter_syscalls = syscall_filter(gpu=settings.device != "cpu")
        access = sandbox_paths(settings)
        file_limits = _prepare_file_limits(settings, access)

    with file_limits as limit_files:

        @contextlib.contextmanager
        def confine(scratch: Path) -> Iterator[None]:
            # Threads inherit these two, so they come before the GPU driver starts its own.
            with _as_user_error():
                limit_files(scratch)
                kernel.drop_privileges()
            _require_readable(*access.needed, scratch)
            yield
            with _as_user_error():
                filter_syscalls()

        yield confine


def _prepare_file_limits(
    settings: WorkerSettings, access: SandboxPaths
) -> contextlib.AbstractContextManager[Callable[[Path], None]]:
    if settings.sandbox["confinement"] == "landlock":
        from autograder.grade.sandbox.landlock_rules import prepare_landlock

        return contextlib.nullcontext(prepare_landlock(access, gpu=settings.device != "cpu"))
    from autograder.grade.sandbox.user import prepare_other_user

    return prepare_other_user(settings, access)


def _require_readable(*paths: Path) -> None:
    """Otherwise an honest import would fail, and cost the student marks."""
    for path in paths:
        if not os.access(path, os.R_OK | os.X_OK):
            raise UserError(
                f"student code runs without root's privileges, and so cannot read {path}. "
                f"Put it where every user can, {OR_TRUST}"
            )


@contextlib.contextmanager
def _as_user_error() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise UserError(
            f"student code cannot be confined here ({error}). Install libseccomp and use a "
            f"kernel with seccomp, {OR_TRUST}"
        ) from error
