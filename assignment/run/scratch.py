"""Measure and remove folders whose contents a student's code chose."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
from pathlib import Path

# Each entry counts as at least this, so that countless empty files also pass the limit.
ENTRY_BYTES = 16 * 1024


def holds_more_than(folder: Path, limit: int) -> bool:
    total, waiting = 0, [str(folder)]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                total += max(ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                if total > limit:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return False


def remove(folder: Path) -> None:
    """Remove a tree of any depth and modes, by moving each inner folder up before it goes."""
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    waiting, numbers = [folder], itertools.count()
    with contextlib.suppress(OSError):
        while waiting:
            for entry in list(waiting.pop().iterdir()):
                if entry.is_dir() and not entry.is_symlink():
                    entry.chmod(0o700)
                    waiting.append(entry.rename(folder / f"{os.getpid()}-{next(numbers)}"))
        shutil.rmtree(folder, ignore_errors=True)
