"""Limit the files that a child can reach with Landlock, which needs no privilege."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable
from pathlib import Path

from landlock import FSAccess, Ruleset

from autograder.grade.sandbox.paths import SandboxPaths, parts_without

READ = FSAccess.READ_FILE | FSAccess.READ_DIR
SPECIAL_FILES = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO


def prepare_landlock(access: SandboxPaths, gpu: bool) -> Callable[[Path | None], None]:
    """Work out the rules once; the function returned applies them around a scratch folder."""
    parts = [part for tree in access.readable for part in parts_without(tree, access.private)]
    use = FSAccess.all_file() & ~FSAccess.EXECUTE
    rules = [(str(part), READ if part.is_dir() else FSAccess.READ_FILE) for part in parts]
    rules += [(str(device), use) for device in access.devices]
    # `import` lists a library folder. That shows the names of the files below it, and no more.
    rules += [(str(folder), FSAccess.READ_DIR) for folder in access.libraries]
    # The CUDA driver names its threads by writing below /proc/self/task.
    rules += [("/proc/self", READ), *([("/proc/self/task", use)] if gpu else [])]
    everything = FSAccess.all()
    own = everything & ~(SPECIAL_FILES | FSAccess.EXECUTE)

    def restrict(scratch: Path | None) -> None:
        ctypes.set_errno(0)  # the binding takes any earlier error for its own
        ruleset = Ruleset(everything)
        for path, rights in rules:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                ruleset.allow(path, rules=rights)
        if scratch:
            ruleset.allow(scratch, rules=own)
        ruleset.apply()

    return restrict
