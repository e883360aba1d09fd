"""Zip files, read within limits. Nothing here writes to disk."""

from __future__ import annotations

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

MB = 2**20
UTF8_NAME, ENCRYPTED = 0x800, 0x1
BYTES_PER_ENTRY = 256  # in the table of contents, with a long name
# What `zipfile` raises on damaged input.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    OverflowError,
    RuntimeError,
    OSError,
)


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class ArchiveLimits:
    entries: int
    size: int | None  # of all the entries, unpacked


def safe_path(name: str) -> str | None:
    """`name` as a relative path with forward slashes, or None if it could lead elsewhere."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if not parts or ".." in parts or "\0" in name or re.match(r"[/\\]|[A-Za-z]:", name):
        return None
    return "/".join(parts)


def is_zipped(path: str) -> bool:
    return ".zip/" in path.lower()


def size_text(size: int) -> str:
    return f"{size / (1024 * MB):.1f} GB" if size >= 1024 * MB else f"{size / MB:.0f} MB"


class Archive:
    """An open zip file. `files` holds its entries by their safe paths."""

    def __init__(self, stream: Any, limits: ArchiveLimits) -> None:
        try:
            self._zip = zipfile.ZipFile(_BoundedReader(stream, limits))
        except DAMAGE as error:
            raise Unreadable("is not a whole zip file: it is damaged or was cut short") from error
        if len(self._zip.infolist()) > limits.entries:
            raise _too_many(limits)
        self.files: dict[str, zipfile.ZipInfo] = {}
        self.folders: list[str] = []
        self.refused: list[str] = []  # links, and names that lead outside
        for info in self._zip.infolist():
            name = _name_of(info)
            path = safe_path(name)
            if name.endswith(("/", "\\")):
                self.folders += [path] if path else []
            elif path is None or stat.S_ISLNK(info.external_attr >> 16):
                self.refused.append(name)
            else:
                self.files[path] = info
        size = sum(info.file_size for info in self.files.values())
        if limits.size is not None and size > limits.size:
            raise Unreadable(
                f"would unpack to {size_text(size)}, and the limit is {size_text(limits.size)}"
            )

    def stream(self, path: str) -> Iterator[bytes]:
        """An entry's content. `zipfile` stops at the declared size, so a header cannot lie."""
        info = self.files[path]
        if info.flag_bits & ENCRYPTED:
            raise Unreadable("is locked with a password")
        # `zipfile` unpacks the other methods with no bound on memory.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is packed with an unusual method. Zip it again with the default one")
        try:
            with self._zip.open(info) as entry:
                while content := entry.read(MB):
                    yield content
        except DAMAGE as error:
            raise Unreadable("is damaged inside its zip file") from error


class _BoundedReader(io.BufferedReader):
    """Refuses one huge read, which is how `zipfile` takes in a table of millions of entries."""

    def __init__(self, stream: Any, limits: ArchiveLimits) -> None:
        super().__init__(stream)
        self._limits = limits

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > max(2 * MB, self._limits.entries * BYTES_PER_ENTRY):
            raise _too_many(self._limits)
        return super().read(size)

    def __del__(self) -> None:
        self.close()  # entries are read on demand, so the last reference to one closes the file


def _too_many(limits: ArchiveLimits) -> Unreadable:
    return Unreadable(f"holds more than {limits.entries:,} entries")


def _name_of(info: zipfile.ZipInfo) -> str:
    # macOS and several LMSs write UTF-8 names without the flag that says so.
    if not info.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename
