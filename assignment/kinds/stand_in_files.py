"""Let an answer use the files of its student's computer, such as `/content/drive` on Colab.

A folder is made when a file is written into it, since the line that made it may not run here.
A check never replaces a file of the student's, such as a checkpoint: it writes to a copy.
"""

from __future__ import annotations

import builtins
import functools
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import torch

from assignment.load.archives import safe_path
from assignment.load.program import Program
from assignment.trace.harness import replaced

COPIES = "outside"  # in the working folder, for what is written to paths beyond it
# Many computers have these, each with other folders in them.
SHARED_ROOTS = {"home", "Users", "mnt", "media", "Volumes", "scratch"}


@contextmanager
def stand_in_files(program: Program) -> Iterator[None]:
    with ExitStack() as patches:
        home = Path.cwd()
        is_child = tempfile.tempdir == os.environ.get("HOME") == str(home)
        if not (is_child or program.support):  # those have a working folder of their own already
            folder = patches.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            patches.callback(os.chdir, home)
            os.chdir(folder)
            patches.enter_context(replaced(sys, "path", [each or str(home) for each in sys.path]))
        places = Places(home, [*program.data, *program.support])
        stand_ins: list[tuple[object, str, Callable[..., Any]]] = [
            (builtins, "open", places.open),
            (Path, "open", places.open),
            (os, "stat", places.read),
            (torch, "save", places.save),
            (os, "mkdir", _unless_elsewhere),
            (Path, "mkdir", _unless_elsewhere),
            (os, "chdir", _unless_elsewhere),
        ]
        for owner, name, stand_in in stand_ins:
            patches.enter_context(replaced(owner, name, _through(stand_in, getattr(owner, name))))
        yield


def _through(stand_in: Callable[..., Any], real: Callable[..., Any]) -> Callable[..., Any]:
    return functools.wraps(real)(lambda *args, **kwargs: stand_in(real, *args, **kwargs))


class Places:
    """`home` is where the student's relative paths began. `data` are the files handed in."""

    def __init__(self, home: Path, data: list[str]) -> None:
        self._home, self._work = home, Path.cwd()
        self._data = [self._work / name for name in data]

    def open(self, real: Any, /, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "r" in mode:
            return self.read(real, file, mode, *args, **kwargs)
        return real(self._for_writing(file, "w" in mode and _is_own(file)), mode, *args, **kwargs)

    def save(self, real: Any, /, obj: object, f: Any, *args: Any, **kwargs: Any) -> None:
        real(obj, self._for_writing(f, to_a_copy=True), *args, **kwargs)

    def read(self, real: Any, /, path: Any, *args: Any, **kwargs: Any) -> Any:
        """Read what the check has written there, or else the file, or else one in its place."""
        place = None if kwargs.get("dir_fd") else self._place_of(path)
        if place is None:
            return real(path, *args, **kwargs)
        if os.access(place, os.F_OK) and place != Path(path).absolute():
            return real(place, *args, **kwargs)
        try:
            return real(path, *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            is_outside = place.is_relative_to(self._work / COPIES)
            others = [each for each in self._data if is_outside and each.name == place.name]
            others.sort(key=lambda each: -len(set(each.parts) & set(place.parts)))
            for other in [*others, self._home / path]:
                with suppress(OSError):
                    return real(other, *args, **kwargs)
            raise

    def _for_writing(self, file: Any, to_a_copy: bool) -> Any:
        if (place := self._place_of(file)) is None:
            return file
        if place.is_relative_to(self._work / COPIES) and not (to_a_copy or _is_elsewhere(file)):
            return file
        with suppress(OSError):  # opening the file then says what is wrong
            place.parent.mkdir(parents=True, exist_ok=True)
        return file if place == Path(file).absolute() else place

    def _place_of(self, file: Any) -> Path | None:
        """Where a path leads within the working folder. None for an open file."""
        if not isinstance(file, (str, Path)):
            return None
        text = str(file).removeprefix(f"{self._work}{os.sep}")
        if (inner := safe_path(text)) and Path.cwd() == self._work:
            return self._work / inner
        whole = PureWindowsPath(text if _is_elsewhere(text) else os.path.abspath(file))  # noqa: PTH100
        inner = safe_path("/".join(whole.parts[1:]))
        is_inside = whole.is_relative_to(PureWindowsPath(self._work))
        return None if is_inside or not inner else self._work / COPIES / inner


def _unless_elsewhere(real: Any, /, path: Any, *args: Any, **kwargs: Any) -> None:
    if not _is_elsewhere(path):
        real(path, *args, **kwargs)


def _is_own(file: Any) -> bool:
    """Whether it is a file that writing would empty. What the sandbox refuses stays refused."""
    if isinstance(file, (str, Path)):
        with suppress(OSError):
            descriptor = os.open(file, os.O_RDWR)
            size = os.fstat(descriptor).st_size
            os.close(descriptor)
            return size > 0
    return False


def _is_elsewhere(file: Any) -> bool:
    """Whether it is an absolute path, of any system, that begins at a folder that is not here."""
    if not isinstance(file, (str, Path)):
        return False
    # `logging` makes a path absolute, and so puts the working folder before one from Windows.
    path = PureWindowsPath(str(file).removeprefix(f"{Path.cwd()}{os.sep}"))
    start = path.parts[1:3] if SHARED_ROOTS.intersection(path.parts[1:2]) else path.parts[1:2]
    first_folder = PureWindowsPath(path.anchor, *start).as_posix()
    return bool(path.root) and not os.access(first_folder, os.F_OK)
