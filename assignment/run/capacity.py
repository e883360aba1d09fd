"""How many tasks this process may really run at once."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The cores that affinity and a container's or a scheduler's quota leave us."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = []
    for group in _groups("cpu"):
        share = _numbers(group / "cpu.max") or (
            _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        )
        if len(share) == 2:
            quotas.append(math.ceil(share[0] / share[1]))
    return min([cores or 1, *quotas])


def usable_memory() -> int:
    import psutil

    limits = [psutil.virtual_memory().available]
    for group in _groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of our control group and those above it, in version 1 and 2 layouts."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(name.lstrip("/"))
            yield from (CGROUPS / controllers / part for part in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """No limit is written as `max` or `-1`, and gives no number."""
    try:
        return [int(word) for word in path.read_text().split() if word.isdigit()]
    except OSError:
        return []
