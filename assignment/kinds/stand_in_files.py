"""Let an answer use the files of its student's computer, such as `/content/drive` on Colab.

A check replaces and removes no file of the student's, such as a checkpoint. It gets another file
in that one's place, as it does for a path of another computer, so even a kill loses nothing.
"""

from __future__ import annotations

import builtins
import functools
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from assignment.load.execute import location_of
from assignment.load.program import Program
from assignment.trace.harness import replaced
from assignment.trace.torch_private import CHECKPOINT_WRITER

# Many computers have these, each with other folders in them.
SHARED_ROOTS = {"home", "Users", "mnt", "media", "Volumes", "scratch"}


@contextmanager
def stand_in_files(program: Program, *, keep_new: bool = False) -> Iterator[None]:
    """The checkpoints that a check makes are removed, or training might resume from one."""
    with ExitStack() as undo:
        files = StandInFiles([*program.data, *program.support], undo)
        if not keep_new:
            undo.callback(files.remove_new)
        stand_ins: list[tuple[object, str, Callable[..., Any]]] = [
            *((owner, "open", files.open) for owner in (builtins, io, Path)),
            *((os, name, files.read) for name in ("stat", "scandir")),
            (os, "listdir", files.listing),
            # On Windows these do not go through `stat`.
            *((os.path, name, files.exists) for name in ("exists", "isfile", "isdir")),
            # These keep the real `open`, or write from compiled code.
            *((np, name, files.read) for name in ("loadtxt", "genfromtxt")),
            (np, "savetxt", files.write),
            (*CHECKPOINT_WRITER, files.write),
            *((os, name, files.remove) for name in ("remove", "unlink")),
            *((os, name, files.link) for name in ("link", "symlink")),
            (shutil, "rmtree", files.remove_folder),
            *((os, name, files.move) for name in ("rename", "replace")),
            *((owner, "mkdir", files.make_folder) for owner in (os, Path)),
            (os, "makedirs", files.make_folder),
            (os, "chdir", lambda real, path: None if _is_elsewhere(path) else real(path)),
            # `shutil.copy` ends with one of these, and the sandbox allows no change of a mode.
            *((shutil, name, lambda *_, **__: None) for name in ("copymode", "copystat")),
        ]
        if hasattr(notebook := sys.modules["__main__"], "open"):  # IPython gives it its own
            stand_ins.append((notebook, "open", files.open))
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
        self._spared: set[str] = set()  # the answer believes that it has removed these
        self._saved: set[Path] = set()  # by `torch.save` and the like

    def open(self, real: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "r" in mode:
            return self.read(real, file, mode, *args, **kwargs)
        opened = real(self._for_writing(file, appends="a" in mode), mode, *args, **kwargs)
        caller = sys._getframe(2).f_code
        if caller.co_name == "<module>" and location_of(caller.co_filename, 1) and "b" not in mode:
            # It may be a log that the student closes only once training is over.
            opened.reconfigure(write_through=True)
            opened.close = opened.buffer.flush
        return opened

    def write(self, real: Any, file: Any, *args: Any, **kwargs: Any) -> Any:
        if _key(file):
            file = str(self._for_writing(file))
            self._saved.add(Path(file).absolute())
        return real(file, *args, **kwargs)

    def read(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return real(self._stand_ins.get(_key(path), path), *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            if namesake := self._handed_in(path):
                return real(namesake, *args, **kwargs)
            raise

    def listing(self, real: Any, path: Any) -> list[Any]:
        names, folder = self.read(real, path), _key(path)
        return [it for it in names if not folder or _key(Path(folder, it)) not in self._spared]

    def exists(self, real: Any, path: Any) -> bool:
        places = self._stand_ins.get(_key(path), path), self._handed_in(path)
        return any(real(place) for place in places if place is not None)

    def make_folder(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> None:
        if _is_elsewhere(path):
            self._new_stand_in(path).mkdir(exist_ok=True)
        elif _key(path) not in self._spared:
            self._note_if_new(path)
            real(path, *args, **kwargs)

    def remove(self, real: Any, path: Any) -> None:
        if stand_in := self._stand_ins.pop(_key(path), None):
            real(stand_in)
        if self._is_students(path):
            self._spared.add(_key(path))
        elif not stand_in:
            real(path)

    def remove_folder(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> None:
        if _is_elsewhere(path):
            real(self._new_stand_in(path), ignore_errors=True)
        elif not self._spare_folder(path):
            real(path, *args, **kwargs)

    def remove_new(self) -> None:
        """A new folder keeps its files, since code may take it as a sign that they are there."""
        for path in self._saved:
            is_loose = self._made.isdisjoint(map(_key, path.parents))
            with suppress(OSError):
                if is_loose and _key(path) in self._made and path.is_relative_to(Path.cwd()):
                    path.unlink()

    def link(self, real: Any, src: Any, dst: Any, *args: Any, **kwargs: Any) -> None:
        if _key(dst) not in self._spared:
            self._note_if_new(dst)
            real(src, dst, *args, **kwargs)

    def move(self, real: Any, src: Any, dst: Any) -> None:
        if any(_is_elsewhere(each) or self._is_students(each) for each in (src, dst)):
            shutil.copyfile(src, dst)  # these two go through the other stand-ins
            os.remove(src)  # noqa: PTH107
        elif self._spare_folder(src):
            Path(dst).mkdir(parents=True, exist_ok=True)
        elif not (_key(dst) in self._spared and Path(dst).is_dir()):
            real(src, self._for_writing(dst))
            if Path(src).absolute() in self._saved:
                self._saved.add(Path(dst).absolute())

    def _spare_folder(self, path: Any) -> bool:
        """Take a folder as removed if it holds a file of the student's, and say whether it does."""
        is_old = _key(path) and _key(path) not in self._made
        inside = [Path(path), *Path(path).rglob("*")] if is_old else []
        if is_students := any(map(self._is_students, inside)):
            self._spared.update(map(_key, inside))
        return is_students

    def _for_writing(self, file: Any, appends: bool = False) -> Any:
        self._spared.discard(key := _key(file))
        if not key or key in self._stand_ins:
            return self._stand_ins.get(key, file)
        if is_elsewhere := _is_elsewhere(file):
            self._new_stand_in(Path(key).parent)
        if is_elsewhere or (not appends and self._is_students(file)):
            return self._new_stand_in(file)
        self._note_if_new(file)
        with suppress(OSError):  # as `mkstemp` leaves it
            if not appends and os.lstat(file).st_size == 0 == os.lstat(key).st_size:
                self._made.add(key)
        with suppress(OSError):  # the line that made its folder may not have run
            Path(file).parent.mkdir(parents=True, exist_ok=True)
        return file

    def _note_if_new(self, path: Any) -> None:
        if not any(map(os.path.lexists, (path, _key(path)))):
            self._made.add(_key(path))

    @functools.cached_property
    def _root(self) -> Path:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return Path(self._undo.enter_context(folder))

    def _new_stand_in(self, path: Any) -> Path:
        """The stand-ins form a tree like that of their paths, so that a folder can be listed."""
        whole = Path(_key(path))
        stand_in = self._root.joinpath(*whole.parts[1:])
        stand_in.parent.mkdir(parents=True, exist_ok=True)
        self._made.add(_key(stand_in))
        self._stand_ins[str(whole)] = stand_in
        return stand_in

    def _is_students(self, file: Any) -> bool:
        """Whether it holds something from before the check. What the sandbox denies stays so."""
        if (key := _key(file)) and key not in self._made:
            with suppress(OSError):
                if os.lstat(file).st_size:
                    os.close(os.open(file, os.O_WRONLY))
                    return True
        return False

    def _handed_in(self, path: Any) -> Path | None:
        """The data file that a path outside the working folder means on the student's computer."""
        if not _key(path):
            return None
        whole = PureWindowsPath(path)
        if not (whole.root or "\\" in str(path) or ".." in whole.parts):
            return None
        namesakes = (each for each in self._data if each.name == whole.name)
        return max(namesakes, key=lambda it: len({*it.parts} & {*whole.parts}), default=None)


def _key(file: Any) -> str:
    """The same for each way to write one path. Empty for an open file."""
    if not isinstance(file, str | Path):
        return ""
    return os.path.abspath(str(file).replace("\\", "/"))  # noqa: PTH100


def _is_elsewhere(file: Any) -> bool:
    """Whether it is an absolute path, of any system, that begins at a folder that is not here."""
    if not isinstance(file, str | Path):
        return False
    # `logging` makes a path absolute, and so puts the working folder before one from Windows.
    path = PureWindowsPath(str(file).removeprefix(f"{Path.cwd()}{os.sep}"))
    start = path.parts[1:3] if SHARED_ROOTS.intersection(path.parts[1:2]) else path.parts[1:2]
    first_folder = PureWindowsPath(path.anchor, *start).as_posix()
    return bool(path.root) and not os.access(first_folder, os.F_OK)
