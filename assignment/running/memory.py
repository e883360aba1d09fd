"""Make forking cheap. Most of a small task's time would otherwise go to page faults."""

from __future__ import annotations

import ctypes
from pathlib import Path

HUGE_PAGE = 2**21
MADV_COLLAPSE = 25

# The C library keeps the memory of freed tensors, and takes new memory in huge pages.
ALLOCATOR = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MALLOC_TOP_PAD_": str(2**25),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def gather_into_huge_pages() -> None:
    """A fork then copies one entry for 512 pages. Before Linux 6.1 this does nothing."""
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, rights, _, _, _, *name = line.split()
        if rights == b"rw-p" and name in ([], [b"[heap]"]):
            start, end = (int(address, 16) for address in span.split(b"-"))
            for page in range(-(-start // HUGE_PAGE), end // HUGE_PAGE):
                advise(page * HUGE_PAGE, HUGE_PAGE, MADV_COLLAPSE)
