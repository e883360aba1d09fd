"""Let an answer use the files of its student's computer, such as `/content/drive` on Colab.

A check replaces and removes no file of the student's, such as a checkpoint. It gets another file
in that one's place, as it does for a path of another computer.
"""

from __future__ import annotations

import builtins
import functools
import io
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import torch

from assignment.load.program import Program
from assignment.trace.harness import replaced

# Many computers have these, each with other folders in them.
SHARED_ROOTS = {"home", "Users", "mnt", "media", "Volumes", "scratch"}


@contextmanager
def stand_in_files(program: Program) -> Iterator[None]:
    with ExitStack() as undo:
        files = StandInFiles([*program.data, *program.support], undo)
        stand_ins: list[tuple[object, str, Callable[..., Any]]] = [
            *((owner, "open", files.open) for owner in (builtins, io, Path)),
            (os, "stat", files.read),
            # On Windows these do not go through `stat`.
            *((os.path, name, files.exists) for name in ("exists", "isfile")),
            (torch, "save", files.save),
            *((os, name, files.remove) for name in ("remove", "unlink")),
            *((os, name, files.move) for name in ("rename", "replace")),
            *((os, name, _unless_elsewhere) for name in ("mkdir", "chdir")),
            (Path, "mkdir", _unless_elsewhere),
        ]
        for owner, name, stand_in in stand_ins:
            undo.enter_context(replaced(owner, name, _in_place_of(owner, name, stand_in)))
        yield


def _in_place_of(owner: object, name: str, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    real = getattr(owner, name)

    @functools.wraps(real)
    def call(*args: Any, **kwargs: Any) -> Any:
        # A module that is first imported during a check may keep this function afterwards.
        is_over = getattr(owner, name) is real
        is_other_form = not args or any(key.endswith("dir_fd") for key in kwargs)
        return (
            real(*args, **kwargs) if is_over or is_other_form else stand_in(real, *args, **kwargs)
        )

    return call


class StandInFiles:
    """Each method takes the real function first. `data` are the files that were handed in."""

    def __init__(self, data: list[str], undo: ExitStack) -> None:
        self._data, self._undo = [Path(name).absolute() for name in data], undo
        self._stand_ins: dict[str, Path] = {}
        self._made: set[str] = set()  # by the check itself

    def open(self, real: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "r" in mode:
            return self.read(real, file, mode, *args, **kwargs)
        return real(self._for_writing(file, appends="a" in mode), mode, *args, **kwargs)

    def save(self, real: Any, obj: object, f: Any, *args: Any, **kwargs: Any) -> None:
        real(obj, self._for_writing(f), *args, **kwargs)

    def read(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return real(self._stand_ins.get(_key(path), path), *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            if namesake := self._handed_in(path):
                return real(namesake, *args, **kwargs)
            raise

    def exists(self, real: Any, path: Any) -> bool:
        return bool(real(path) or _key(path) in self._stand_ins or self._handed_in(path))

    def remove(self, real: Any, path: Any) -> None:
        if not (self._stand_ins.pop(_key(path), None) or self._is_students(path)):
            real(path)

    def move(self, real: Any, src: Any, dst: Any) -> None:
        if any(_is_elsewhere(each) or self._is_students(each) for each in (src, dst)):
            shutil.copyfile(src, dst)  # these two go through the other stand-ins
            os.remove(src)  # noqa: PTH107
        else:
            real(src, self._for_writing(dst))

    def _for_writing(self, file: Any, appends: bool = False) -> Any:
        if not (key := _key(file)) or key in self._stand_ins:
            return self._stand_ins.get(key, file)
        is_students = self._is_students(file)
        if _is_elsewhere(file) or (is_students and not appends):
            scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            folder = self._undo.enter_context(scratch)
            self._stand_ins[key] = Path(folder, PureWindowsPath(file).name)
            self._made.add(_key(self._stand_ins[key]))
            return self._stand_ins[key]
        if not is_students:
            self._made.add(key)
        if Path(key).is_relative_to(Path.cwd()):  # the line that made its folder may not have run
            with suppress(OSError):
                Path(file).parent.mkdir(parents=True, exist_ok=True)
        return file

    def _is_students(self, file: Any) -> bool:
        """Whether it holds something from before the check. What the sandbox denies stays so."""
        if (key := _key(file)) and key not in self._made:
            with suppress(OSError), io.FileIO(file, "r+") as opened:
                return os.fstat(opened.fileno()).st_size > 0
        return False

    def _handed_in(self, path: Any) -> Path | None:
        """The data file that a path means on the student's computer."""
        if not _key(path) or not ((whole := PureWindowsPath(path)).root or "\\" in str(path)):
            return None
        namesakes = (each for each in self._data if each.name == whole.name)
        return max(namesakes, key=lambda it: len({*it.parts} & {*whole.parts}), default=None)


def _key(file: Any) -> str:
    """The same for each way to write one path. Empty for an open file."""
    if not isinstance(file, str | Path):
        return ""
    return os.path.abspath(str(file).replace("\\", "/"))  # noqa: PTH100


def _unless_elsewhere(real: Any, path: Any, *args: Any, **kwargs: Any) -> None:
    if not _is_elsewhere(path):
        real(path, *args, **kwargs)


def _is_elsewhere(file: Any) -> bool:
    """Whether it is an absolute path, of any system, that begins at a folder that is not here."""
    if not isinstance(file, str | Path):
        return False
    # `logging` makes a path absolute, and so puts the working folder before one from Windows.
    path = PureWindowsPath(str(file).removeprefix(f"{Path.cwd()}{os.sep}"))
    start = path.parts[1:3] if SHARED_ROOTS.intersection(path.parts[1:2]) else path.parts[1:2]
    first_folder = PureWindowsPath(path.anchor, *start).as_posix()
    return bool(path.root) and not os.access(first_folder, os.F_OK)
