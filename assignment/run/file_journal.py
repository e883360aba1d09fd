"""Put a student's files back as they were before a check, however the answer changed them.

Python announces each change to an audit hook just before it happens. What compiled code writes by
itself, as h5py does, is not announced.
"""

from __future__ import annotations

import filecmp
import io
import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

WRITES = os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each event, the places of its arguments that name what it changes.
CHANGED = {
    **dict.fromkeys(("open", "os.truncate", "os.mkdir", "os.remove", "os.rmdir"), (0,)),
    **dict.fromkeys(("os.link", "os.symlink"), (1,)),
    "os.rename": (0, 1),
    "shutil.rmtree": (0,),
}
REMOVES_FOLDERS = ("os.rename", "os.rmdir", "shutil.rmtree")

_journals: dict[int, FileJournal] = {}  # by thread, since a notebook has others that write files


@contextmanager
def files_restored(but: Path | None = None) -> Iterator[None]:
    """`but` is a scratch folder, in which nothing is worth keeping."""
    _listen()
    # The copies are not removed unless all were put back.
    journal = FileJournal(Path(tempfile.mkdtemp(prefix="before-lab-check-")), but)
    _journals[threading.get_ident()] = journal
    try:
        yield
    finally:
        _journals.pop(threading.get_ident(), None)
        journal.undo()


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one for all checks."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in CHANGED or (event == "open" and not arguments[2] & WRITES):
            return
        if journal := _journals.pop(threading.get_ident(), None):  # its own copying is no change
            try:
                for path in (arguments[place] for place in CHANGED[event]):
                    if not isinstance(path, int):
                        journal.note(Path(os.fsdecode(path)).absolute(), event in REMOVES_FOLDERS)
            finally:
                _journals[threading.get_ident()] = journal

    sys.addaudithook(hook)


class FileJournal:
    """It reads with `lstat` and `FileIO`, for which `stand_in_files` has no stand-ins."""

    def __init__(self, copies: Path, scratch: Path | None) -> None:
        self._copies, self._scratch, self._home = copies, scratch, Path.cwd()
        self._before: dict[Path, os.stat_result | None] = {}  # None if there was nothing
        self._contents: dict[Path, Path] = {}  # a file's copy, or the target of a link

    def note(self, path: Path, with_contents: bool) -> None:
        if self._scratch and str(path).startswith(str(self._scratch)):
            return
        path = Path(os.path.realpath(path.parent), path.name)
        if path not in self._before:
            self._remember(path)
        if (before := self._before[path]) is None:
            return
        if stat.S_ISLNK(before.st_mode) and (target := Path(os.path.realpath(path))) != path:
            self.note(target, with_contents=False)
        elif stat.S_ISDIR(before.st_mode) and with_contents:
            for inner in path.glob("*"):
                self.note(inner, with_contents)

    def _remember(self, path: Path) -> None:
        try:
            before = os.lstat(path)
        except OSError:
            self._before[path] = None
            return
        if stat.S_ISLNK(before.st_mode):
            self._contents[path] = path.readlink()
        elif stat.S_ISREG(before.st_mode):
            copy = self._copies / f"{len(self._before)}-{path.name[-100:]}"
            _copy(path, copy)
            self._contents[path] = copy
        self._before[path] = before

    def undo(self) -> None:
        self._remove_new()
        for path, before in self._before.items():
            if before and stat.S_ISDIR(before.st_mode):
                path.mkdir(parents=True, exist_ok=True)
            elif before and path in self._contents:
                _put_back(path, self._contents[path], before)
        shutil.rmtree(self._copies, ignore_errors=True)

    def _remove_new(self) -> None:
        """Libraries keep their caches elsewhere. A file that is still open may be a new log."""
        new = [path for path, before in self._before.items() if before is None]
        own = [it for it in new if it.is_relative_to(self._home) and "__pycache__" not in it.parts]
        in_use = {Path(file.path) for file in psutil.Process().open_files()} if own else set()
        for path in sorted(set(own) - in_use, reverse=True):
            with suppress(OSError):
                path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()


def _put_back(path: Path, contents: Path, before: os.stat_result) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink() or stat.S_ISLNK(before.st_mode):
        path.unlink(missing_ok=True)
    if stat.S_ISLNK(before.st_mode):
        path.symlink_to(contents)
    elif not (path.exists() and filecmp.cmp(contents, path, shallow=False)):
        _copy(contents, path)
        with suppress(OSError):  # a mounted Drive has no modes
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            path.chmod(stat.S_IMODE(before.st_mode))


def _copy(source: Path, target: Path) -> None:
    with io.FileIO(source) as reading, io.BufferedWriter(io.FileIO(target, "w")) as writing:
        shutil.copyfileobj(reading, writing)
