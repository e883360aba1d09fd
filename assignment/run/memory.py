"""Make forking cheap. Most of a small task's time would otherwise go to page faults."""

from __future__ import annotations

import ctypes
import gc
import sys
from pathlib import Path

HUGE_PAGE = 2**21
MADV_COLLAPSE = 25
PYTHON_BLOCKS = range(48, 513, 16)
C_BLOCKS = (4096, 1000, 500, 248, 120, 56, 24)
PLUG_BYTES = 2**19  # for each size of block

# The C library keeps the memory of freed tensors, and takes new memory in huge pages.
ALLOCATOR = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MALLOC_TOP_PAD_": str(2**25),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


_plugs: list[bytes] = []


def settle() -> None:
    """Lay out this process's memory so that a forked child copies little of it."""
    libc = ctypes.CDLL(None)
    gc.collect()
    _plug_gaps(libc)
    libc.malloc_trim(0)
    gc.freeze()
    _gather_into_huge_pages(libc)


def _plug_gaps(libc: ctypes.CDLL) -> None:
    """A child's new objects then lie side by side, and not in gaps that cost a page each."""
    overhead = sys.getsizeof(b"")
    for size in PYTHON_BLOCKS:
        _plugs.extend(bytes(size - overhead) for _ in range(PLUG_BYTES // size))
    for size in C_BLOCKS:
        for _ in range(PLUG_BYTES // 4 // size):
            libc.malloc(size)


def _gather_into_huge_pages(libc: ctypes.CDLL) -> None:
    """A fork then copies one entry for 512 pages. Before Linux 6.1 this does nothing."""
    advise = libc.madvise
    advise.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, rights, _, _, _, *name = line.split()
        if rights == b"rw-p" and name in ([], [b"[heap]"]):
            start, end = (int(address, 16) for address in span.split(b"-"))
            for page in range(-(-start // HUGE_PAGE), end // HUGE_PAGE):
                advise(page * HUGE_PAGE, HUGE_PAGE, MADV_COLLAPSE)
