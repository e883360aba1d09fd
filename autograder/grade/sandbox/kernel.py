"""The few Linux calls that Python's `os` module lacks.

pyprctl would make two of them, and has neither `mount` nor `unshare`.
"""

from __future__ import annotations

import ctypes
import os
import struct
from pathlib import Path

CAPABILITY_VERSION_3 = 0x20080522
PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS = 4, 38
CLONE_NEWNS = 0x20000
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: object) -> None:
    wide = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    if getattr(_libc, name)(*wide) != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def drop_privileges() -> None:
    """Give up every capability, for good. Root is then a user like any other."""
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
    call("capset", header, bytes(24))


def own_mounts() -> None:
    """From here on, no other process sees what this one mounts."""
    call("unshare", CLONE_NEWNS)
    call("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)


def bind(source: Path, target: Path) -> None:
    call("mount", bytes(source), bytes(target), None, MS_BIND | MS_REC, None)


def mount_new(kind: str, target: Path, options: str) -> None:
    call("mount", kind.encode(), bytes(target), kind.encode(), 0, options.encode())
