"""Confine a process that only decodes a student's file, in case the file takes it over."""

from __future__ import annotations

import contextlib
import resource
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from assignment.load.archives import MB
from autograder.grade.sandbox import kernel
from autograder.grade.sandbox.choice import has_landlock
from autograder.grade.sandbox.landlock_rules import prepare_landlock
from autograder.grade.sandbox.paths import SandboxPaths


def confine_viewer(readable: Iterable[Path], memory_mb: int) -> None:
    """Use as much as this Linux offers, since a marker's laptop need not be fit for grading.

    Nothing can be imported afterwards.
    """
    with contextlib.suppress(ValueError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * MB, memory_mb * MB))
    steps = [kernel.drop_privileges]
    if has_landlock():
        steps.append(partial(prepare_landlock(SandboxPaths(tuple(readable)), gpu=False), None))
    with contextlib.suppress(RuntimeError):  # there is no libseccomp
        from autograder.grade.sandbox.syscalls import syscall_filter

        steps.append(syscall_filter(gpu=False))
    for step in steps:
        with contextlib.suppress(OSError):  # the kernel lacks it
            step()
