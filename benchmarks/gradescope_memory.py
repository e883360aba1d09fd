"""Peak memory and CPU time of one Gradescope run, over all its processes. Linux only.

Lay out ROOT as docs/staff.md says, then: python benchmarks/gradescope_memory.py ROOT
"""

from __future__ import annotations

import argparse
import contextlib
import os
import time
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.02


def memory(process: psutil.Process) -> int:
    """PSS, which counts a page that forked processes share only once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    root = parser.parse_args().root.resolve()
    environment = os.environ | {"AUTOGRADER_ROOT": str(root)}
    process, peak = psutil.Popen(["bash", root / "source" / "run_autograder"], env=environment), 0
    while process.poll() is None:
        peak = max(peak, memory(process))
        time.sleep(SAMPLE_SECONDS)
    used = os.times()
    print(f"{peak / 2**20:.0f} MB, {used.children_user + used.children_system:.1f} s of CPU")


if __name__ == "__main__":
    main()
