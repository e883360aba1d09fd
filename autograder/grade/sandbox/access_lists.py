"""Deny one group a path for a while, with a POSIX access list entry that affects nobody else.

The list is packed by hand because pylibacl has no wheel, and `setfacl` is not in a bare container.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import stat
import struct
from collections.abc import Iterator
from pathlib import Path

# The layout is that of linux/posix_acl_xattr.h.
ATTRIBUTE = "system.posix_acl_access"
VERSION = struct.pack("<I", 2)
ENTRY = struct.Struct("<HHI")
OWNER, NAMED_USER, OWNING_GROUP, NAMED_GROUP, MASK, OTHERS = 1, 2, 4, 8, 16, 32
NO_ID = 0xFFFFFFFF

Entries = dict[tuple[int, int], int]  # rights, by tag and id


@contextlib.contextmanager
def group_denied(path: Path, group: int, may_pass: bool) -> Iterator[None]:
    """With `may_pass`, the group can still reach what lies inside the folder, by its name.

    Where the file system takes no access lists this does nothing, so the caller checks the effect.
    """
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            stack.callback(os.close, file)
            if os.fstat(file).st_mode & (stat.S_IWOTH if may_pass else stat.S_IRWXO):
                fcntl.flock(file, fcntl.LOCK_SH)
                _write(file, _read(file) | {(NAMED_GROUP, group): int(may_pass)})
                stack.callback(_remove_entry, file, group)
        yield


def _remove_entry(file: int, group: int) -> None:
    """Several graders may rely on one entry. The last one to end takes it away."""
    with contextlib.suppress(OSError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        entries = _read(file)
        entries.pop((NAMED_GROUP, group), None)
        _write(file, entries)


def _read(file: int) -> Entries:
    if ATTRIBUTE in os.listxattr(file):
        stored = os.getxattr(file, ATTRIBUTE)[len(VERSION) :]
        return {(tag, who): rights for tag, rights, who in ENTRY.iter_unpack(stored)}
    mode = os.fstat(file).st_mode
    shifts = {OWNER: 6, OWNING_GROUP: 3, MASK: 3, OTHERS: 0}
    return {(tag, NO_ID): mode >> shift & 7 for tag, shift in shifts.items()}


def _write(file: int, entries: Entries) -> None:
    if not any(tag in (NAMED_USER, NAMED_GROUP) for tag, _ in entries):
        entries[OWNING_GROUP, NO_ID] &= entries.pop((MASK, NO_ID), 7)
    packed = (ENTRY.pack(tag, rights, who) for (tag, who), rights in sorted(entries.items()))
    os.setxattr(file, ATTRIBUTE, VERSION + b"".join(packed))
