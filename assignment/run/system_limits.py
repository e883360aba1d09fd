"""Set the limits that the system can enforce in a child. The trusted side monitors them as well."""

from __future__ import annotations

import math
import mmap
import sys
from pathlib import Path

from assignment.errors import UserError
from assignment.load.archives import MB
from assignment.run.limits import Limits

OPEN_FILES = 512


def set_limits(limits: Limits, is_graded: bool) -> None:
    """A grade must not depend on a `ulimit` of the TA's shell that is below the rubric's limit."""
    if sys.platform == "win32":
        return
    import resource

    def ceiling(kind: int) -> float:
        hard = resource.getrlimit(kind)[1]
        return math.inf if hard == resource.RLIM_INFINITY else hard

    largest_file = max(limits.file_mb, limits.output_mb + 1) * MB
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: largest_file,
        resource.RLIMIT_NOFILE: OPEN_FILES,
    }
    # Each with its option of `ulimit`, and its key in a rubric.
    needed = [
        (resource.RLIMIT_FSIZE, largest_file, "-f", "file_mb"),
        (resource.RLIMIT_CPU, limits.cpu_seconds, "-t", "cpu_seconds"),
    ]
    if sys.platform == "linux":
        pages = Path("/proc/self/statm").read_bytes().split()
        whole, data = (int(pages[at]) * mmap.PAGESIZE + limits.memory_mb * MB for at in (0, 5))
        wanted[resource.RLIMIT_DATA] = data
        needed += [(resource.RLIMIT_DATA, data, "-d", "memory_mb")]
        needed += [(resource.RLIMIT_AS, whole, "-v", "memory_mb")]
    for kind, value, option, key in needed if is_graded else ():
        if ceiling(kind) < value:
            raise UserError(
                f"this shell's `ulimit {option}` leaves a task less than its `{key}` of "
                f"{getattr(limits, key):g}, so a right answer could lose points. Grade where "
                f"that limit is higher, or lower `{key}` under `limits` in the rubric"
            )
        resource.setrlimit(kind, (resource.getrlimit(kind)[1],) * 2)
    for kind, value in wanted.items():
        resource.setrlimit(kind, (int(min(value, ceiling(kind))),) * 2)
