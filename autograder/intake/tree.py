"""A download as a tree of names, the same whether it is zipped or not."""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from assignment.errors import UserError
from assignment.load.archives import MB, Archive, ArchiveLimits, Unreadable, size_text
from assignment.load.cells import CODE_FILE
from assignment.load.listing import MAX_FILE, is_litter, shown, walk
from assignment.text import decoded

# Sizes are limited for each student, so that one huge file costs only its owner.
CLASS_ARCHIVE = ArchiveLimits(entries=300_000, size=None)
MAX_DEPTH = 50
MAX_HASHED = MB // 4  # a larger file on disk is known by its size and times


@dataclass(frozen=True, slots=True)
class File:
    size: int
    stream: Callable[[], Iterator[bytes]]
    stamp: Callable[[], str]  # cheap, and changes when the content does

    def text(self) -> str:
        if self.size > MAX_FILE:
            raise Unreadable(f"takes {size_text(self.size)}; the limit is {size_text(MAX_FILE)}")
        return decoded(b"".join(self.stream()))


@dataclass(slots=True)
class Folder:
    name: str
    path: Path | None = None  # if it is on disk
    entries: dict[str, File | Folder] = field(default_factory=dict)

    def folders(self) -> dict[str, Folder]:
        return {name: each for name, each in self.entries.items() if isinstance(each, Folder)}

    def files(self) -> dict[str, File]:
        return {name: each for name, each in self.entries.items() if isinstance(each, File)}

    def descendants(self) -> Iterator[tuple[str, File]]:
        for name, entry in self.entries.items():
            if isinstance(entry, File):
                yield name, entry
            else:
                yield from ((f"{name}/{inner}", file) for inner, file in entry.descendants())


@dataclass(frozen=True)
class Tree:
    root: Folder
    refused: dict[str, str]  # why, by path
    packed: int | None = None  # the size of the zip


def is_work(name: str) -> bool:
    return bool(CODE_FILE.search(name)) or name.lower().endswith(".zip")


def holds_work(name: str, entry: File | Folder) -> bool:
    if isinstance(entry, File):
        return is_work(name)
    return any(is_work(inner) for inner, _ in entry.descendants())


def read_tree(path: Path) -> Tree:
    try:
        if path.is_dir():
            return _from_folder(path)
        if CODE_FILE.search(path.name):
            return Tree(Folder("", entries={path.name: _on_disk(str(path), path.stat())}), {})
        return _from_zip(path)
    except Unreadable as error:
        raise UserError(f"{path} {error}. Download it again, or give a folder.") from error
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error


def _from_folder(path: Path) -> Tree:
    tree = Tree(Folder(path.resolve().name, path), {})
    for name, entry in walk(path, tree.refused):
        if entry.is_symlink():
            tree.refused[name] = "is a link"
        else:
            _add(tree, name, None if entry.is_dir() else _on_disk(entry.path, entry.stat()))
    return tree


def _from_zip(path: Path) -> Tree:
    archive = Archive(io.FileIO(path), CLASS_ARCHIVE)
    refused = dict.fromkeys(archive.refused, "is a link, or has a path outside the zip file")
    tree = Tree(Folder(path.stem), refused, path.stat().st_size)
    for name in sorted(archive.folders):
        _add(tree, name, None)
    for name, info in sorted(archive.files.items()):
        stamp = partial("{}:{}".format, info.file_size, info.CRC)
        _add(tree, name, File(info.file_size, partial(archive.stream, name), stamp))
    return tree


def _add(tree: Tree, path: str, file: File | None) -> None:
    parts = path.split("/")
    if len(parts) > MAX_DEPTH:
        tree.refused[path] = f"is more than {MAX_DEPTH} folders deep"
        return
    folder = tree.root
    for position, on_disk in enumerate(parts, 1):
        part = shown(on_disk)
        if is_litter(part):
            return
        is_file = file is not None and position == len(parts)
        if part not in folder.entries:
            new = file if file and is_file else Folder(part, folder.path and folder.path / on_disk)
            folder.entries[part] = new
        entry = folder.entries[part]
        if isinstance(entry, Folder) == is_file:
            tree.refused[path] = "names both a file and a folder"
        if not isinstance(entry, Folder):
            return
        folder = entry


def _on_disk(path: str, status: os.stat_result) -> File:
    return File(status.st_size, partial(_stream, path), partial(_stamp, path, status))


def _stream(path: str) -> Iterator[bytes]:
    try:
        with io.FileIO(path) as file:
            while content := file.read(MB // 8):
                yield content
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from error


def _stamp(path: str, status: os.stat_result) -> str:
    if status.st_size > MAX_HASHED:
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    try:
        return hashlib.sha256(b"".join(_stream(path))).hexdigest()
    except Unreadable as error:
        return str(error)
