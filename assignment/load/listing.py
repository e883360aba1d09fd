"""The files of a submission that could be the student's own work, zips included."""

from __future__ import annotations

import io
import os
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from assignment.load.archives import MB, STUDENT_ARCHIVE, Archive, Unreadable, size_text
from assignment.load.cells import CODE_FILE

MAX_FILE = 100 * MB
MAX_READ = 400 * MB  # of one submission, over all its files
MAX_FILES = 200_000
MAX_ARCHIVES = 20
MAX_ZIP_DEPTH = 3

LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|(site|dist)-packages|node_modules|Thumbs\.db|desktop\.ini"
)
ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
THIS_KIT = {"labs", "command_line.py", "errors.py"}


def is_litter(path: str) -> bool:
    """Whether an editor or an operating system left this file behind."""
    return any(LITTER.fullmatch(part) for part in path.split("/"))


@dataclass(frozen=True)
class File:
    size: int
    read: Callable[[], bytes]
    on_disk: str  # the file itself, or the zip that holds it


class Listing:
    """Files by their path from `root`. Those in a zip are listed under the zip's name."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, File] = {}
        self.unreadable: dict[str, str] = {}
        self._archives = 0
        self._bytes_read = 0

    def read(self, name: str) -> bytes:
        file = self.files[name]
        if file.size > MAX_FILE:
            raise Unreadable(f"takes {size_text(file.size)}; the limit is {size_text(MAX_FILE)}")
        self._bytes_read += file.size
        if self._bytes_read > MAX_READ:
            raise Unreadable(f"was not read: the submission passes {size_text(MAX_READ)}")
        try:
            return file.read()
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from error

    def add_file(self, name: str, size: int) -> None:
        self.files[shown(name)] = File(size, (self.root / name).read_bytes, name)

    def add_folder(self) -> None:
        for name, entry in walk(self.root, self.unreadable):
            if len(self.files) >= MAX_FILES:
                self.unreadable[shown(name)] = f"was not read: it follows {MAX_FILES:,} files"
                return
            if entry.is_file():
                self.add_file(name, entry.stat().st_size)

    def open_zips(self, *, bare: bool = False) -> None:
        """Replace each zip with its entries. If `bare`, they are not listed under its name."""
        waiting = deque((name, 1) for name in self.files if _is_zip(name))
        while waiting:
            name, depth = waiting.popleft()
            try:
                added = self._add_zip(name, depth, "" if bare and depth == 1 else name)
                waiting.extend((inner, depth + 1) for inner in added if _is_zip(inner))
            except Unreadable as error:
                self.unreadable[name] = str(error)

    def _add_zip(self, name: str, depth: int, prefix: str) -> list[str]:
        self._archives += 1
        if depth > MAX_ZIP_DEPTH:
            raise Unreadable(f"is nested in {MAX_ZIP_DEPTH} other zip files")
        if self._archives > MAX_ARCHIVES or len(self.files) > MAX_FILES:
            raise Unreadable("was not opened: the submission holds too many files or zips")
        on_disk = self.files[name].on_disk
        try:
            stream = io.FileIO(self.root / on_disk) if depth == 1 else io.BytesIO(self.read(name))
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from error
        archive = Archive(stream, STUDENT_ARCHIVE)
        del self.files[name]
        for refused in archive.refused[:MAX_ARCHIVES]:
            self.unreadable[f"{name}/{refused}"] = "is a link, or has a path outside its zip file"
        added = {
            posixpath.join(prefix, path): File(
                archive.files[path].file_size, partial(_read_entry, archive, path), on_disk
            )
            for path in _own_work(archive.files)
        }
        self.files.update(added)
        return list(added)


def walk(root: Path, unreadable: dict[str, str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The files and folders under `root`, shallow ones first, less links that lead out."""
    waiting = deque([""])
    while waiting:
        folder = waiting.popleft()
        try:
            with os.scandir(root / folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            for entry in entries:
                entry.stat(follow_symlinks=False)  # remembered, so that callers meet no error
        except OSError as error:
            unreadable[shown(folder or ".")] = f"cannot be read: {error.strerror}"
            continue
        if folder and _is_foreign({entry.name for entry in entries}):
            continue
        for entry in entries:
            name = posixpath.join(folder, entry.name)
            if LITTER.fullmatch(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(name)
                yield name, entry
            elif entry.is_symlink() and not _leads_within(entry.path, root):
                unreadable[shown(name)] = "is a link that leads out of the submission"
            elif entry.is_file():
                yield name, entry


def _leads_within(link: str, root: Path) -> bool:
    target = Path(os.path.realpath(link))
    return target.is_relative_to(root.resolve()) and os.path.exists(link)  # noqa: PTH110


def _own_work(paths: Collection[str]) -> list[str]:
    entries: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        parts = path.split("/", 8)
        for depth in range(1, len(parts)):
            entries["/".join(parts[:depth]) + "/"].add(parts[depth])
    foreign = tuple(folder for folder, names in entries.items() if _is_foreign(names))[:100]
    return sorted(path for path in paths if not is_litter(path) and not path.startswith(foreign))


def _is_foreign(names: set[str]) -> bool:
    """Whether a folder with these entries is a copy of this kit, or only an environment."""
    if names & ENVIRONMENT:
        return not any(map(CODE_FILE.search, names))
    return names >= THIS_KIT


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _read_entry(archive: Archive, path: str) -> bytes:
    return b"".join(archive.stream(path))


def shown(name: str) -> str:
    """A name that JSON can hold, even if the file system's was not UTF-8."""
    return name.encode(errors="replace").decode()
