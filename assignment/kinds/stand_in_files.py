"""Let an answer use the folders of its student's computer, such as `/content/drive` on Colab.

A folder is made when a file is written into it, since the line that made it may not run here.
A path of another computer leads into the working folder, or to the data file of that name.
"""

from __future__ import annotations

import builtins
import functools
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import torch

from assignment.load.archives import safe_path
from assignment.load.program import Program
from assignment.trace.harness import replaced

ELSEWHERE = "other-computer"  # the folder for what is written to such paths
# Many computers have these, each with other folders in them.
SHARED_ROOTS = {"home", "Users", "mnt", "media", "Volumes", "scratch"}


@contextmanager
def stand_in_files(program: Program) -> Iterator[None]:
    data = [*program.data, *program.support]
    with ExitStack() as patches:
        for owner in (builtins, Path):
            patches.enter_context(replaced(owner, "open", _opening(owner.open, data)))
        for maker in (os, Path):
            patches.enter_context(replaced(maker, "mkdir", _making(maker.mkdir)))
        patches.enter_context(replaced(torch, "save", _saving(torch.save)))
        yield


def _opening(real: Callable[..., Any], data: list[str]) -> Callable[..., Any]:
    @functools.wraps(real)
    def opening(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        path = _for_reading(file, data) if "r" in mode else _for_writing(file)
        return real(path, mode, *args, **kwargs)

    return opening


def _making(real: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(real)
    def making(path: Any, *args: Any, **kwargs: Any) -> None:
        if not _is_elsewhere(path):
            real(path, *args, **kwargs)

    return making


def _saving(real: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(real)
    def saving(obj: object, f: Any, *args: Any, **kwargs: Any) -> None:
        real(obj, _for_writing(f), *args, **kwargs)

    return saving


def _for_writing(file: Any) -> Any:
    if (path := _own_path(file)) is None:
        return file
    with suppress(OSError):  # opening the file then says what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    return file if path.absolute() == Path(file).absolute() else path


def _for_reading(file: Any, data: list[str]) -> Any:
    if (path := _own_path(file)) is None or _exists(file):
        return file
    namesakes = [Path(each) for each in data if Path(each).name == path.name]
    namesakes.sort(key=lambda each: -len(set(each.parts) & set(path.parts)))
    choices = [path, *namesakes] if _is_elsewhere(file) else [path]
    return next(filter(_exists, choices), file)


def _own_path(file: Any) -> Path | None:
    """Where it lies in the working folder. None for any other path, and for an open file."""
    if not isinstance(file, (str, Path)):
        return None
    text = str(file).removeprefix(f"{Path.cwd()}{os.sep}")
    if _is_elsewhere(text):
        text = "/".join([ELSEWHERE, *PureWindowsPath(text).parts[1:]])
    return Path(relative) if (relative := safe_path(text)) else None


def _is_elsewhere(file: Any) -> bool:
    """Whether it is an absolute path, of any system, that begins at a folder that is not here."""
    if not isinstance(file, (str, Path)) or not (path := PureWindowsPath(file)).root:
        return False
    start = path.parts[1:3] if SHARED_ROOTS.intersection(path.parts[1:2]) else path.parts[1:2]
    return not _exists(PureWindowsPath(path.anchor, *start).as_posix())


def _exists(path: str | Path) -> bool:
    return os.access(path, os.F_OK)  # `Path.exists` raises in a folder that we may not enter
