"""The files in a folder or a zip, seen in one way. Nothing is read until it is asked for.

A student's own work (`listing`) and the download of a whole class are both made from these.
"""

from __future__ import annotations

import hashlib
import io
import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from assignment.load.archives import MB, Archive, Unreadable, size_text
from assignment.load.cells import CODE_FILE
from assignment.text import valid_text

MAX_FILE = 100 * MB
MAX_HASHED = MB // 4  # a larger file on disk is known by its size and times

LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|(site|dist)-packages|node_modules|Thumbs\.db|desktop\.ini"
)
ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
THIS_KIT = {"labs", "command_line.py", "errors.py"}


@dataclass(frozen=True, slots=True)
class File:
    size: int
    on_disk: str  # the path of the file itself, or of the zip that holds it
    stream: Callable[[], Iterator[bytes]]
    stamp: Callable[[], str]  # cheap, and changes when the content does

    @classmethod
    def in_folder(cls, root: Path, name: str, size: int) -> File:
        path = os.path.join(root, name)  # noqa: PTH118  (a Path for each file is slow)
        return cls(size, name, partial(_stream, path), partial(_stamp, path, size))

    @classmethod
    def in_zip(cls, archive: Archive, name: str, on_disk: str) -> File:
        info = archive.files[name]
        stamp = partial("{}:{}".format, info.file_size, info.CRC)
        return cls(info.file_size, on_disk, partial(archive.stream, name), stamp)

    def read(self) -> bytes:
        if self.size > MAX_FILE:
            raise Unreadable(f"takes {size_text(self.size)}; the limit is {size_text(MAX_FILE)}")
        return b"".join(self.stream())


@dataclass(slots=True)
class Folder:
    name: str = ""
    path: Path | None = None  # if it is on disk
    entries: dict[str, File | Folder] = field(default_factory=dict)

    def folders(self) -> dict[str, Folder]:
        return {name: each for name, each in self.entries.items() if isinstance(each, Folder)}

    def files(self) -> dict[str, File]:
        return {name: each for name, each in self.entries.items() if isinstance(each, File)}

    def descendants(self) -> Iterator[tuple[str, File]]:
        """The files at any depth, each with its path from this folder."""
        for name, entry in self.entries.items():
            if isinstance(entry, File):
                yield name, entry
            else:
                yield from ((f"{name}/{inner}", file) for inner, file in entry.descendants())


def walk(
    root: Path, refused: dict[str, str], *, follow_links: bool
) -> Iterator[tuple[str, File | None]]:
    """The path of each file and folder under `root`, shallow ones first. A folder has no File.

    Litter and installed code are left out. What cannot be read goes into `refused`, with the
    reason. A link is followed only to a file under `root`.
    """
    waiting = deque([""])
    while waiting:
        folder = waiting.popleft()
        try:
            with os.scandir(root / folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            for entry in entries:
                entry.stat(follow_symlinks=False)  # the entry remembers it, so no later call fails
        except OSError as error:
            refused[valid_text(folder or ".")] = f"cannot be read: {error.strerror}"
            continue
        if folder and is_installed_code({entry.name for entry in entries}):
            continue
        for entry in entries:
            name = posixpath.join(folder, entry.name)
            if LITTER.fullmatch(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(name)
                yield name, None
            elif entry.is_symlink() and not _leads_within(entry.path, root):
                refused[valid_text(name)] = "is a link that leads out of the submission; use a copy"
            elif entry.is_file() and entry.is_symlink() and not follow_links:
                refused[valid_text(name)] = "is a link"
            elif entry.is_file():
                yield name, File.in_folder(root, name, entry.stat().st_size)


def is_litter(path: str) -> bool:
    """Whether an editor, an installer or an operating system left this file behind."""
    return any(LITTER.fullmatch(part) for part in path.split("/"))


def is_installed_code(names: Collection[str]) -> bool:
    """Whether a folder with these entries is a copy of this kit, or only an environment."""
    if not ENVIRONMENT.isdisjoint(names):
        return not any(map(CODE_FILE.search, names))
    return THIS_KIT.issubset(names)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _leads_within(link: str, root: Path) -> bool:
    target = Path(os.path.realpath(link))
    return target.is_relative_to(root.resolve()) and os.path.exists(link)  # noqa: PTH110


def _stream(path: str) -> Iterator[bytes]:
    try:
        with io.FileIO(path) as file:
            while content := file.read(MB // 8):
                yield content
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from error


def _stamp(path: str, size: int) -> str:
    try:
        if size <= MAX_HASHED:
            return hashlib.sha256(b"".join(_stream(path))).hexdigest()
        status = Path(path).stat()
    except (Unreadable, OSError) as error:
        return str(error)
    return f"{size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
