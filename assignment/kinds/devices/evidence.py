"""What went wrong after a move to another device or dtype."""

from __future__ import annotations

from typing import Literal

from assignment.spec.failures import Crash
from assignment.spec.records import Location, Record


class DeviceFault(Record):
    target: str  # a device, or "float64"
    kind: Literal["named", "mixed", "left", "numpy", "needs_cpu", "crash"]
    operation: str | None = None
    at: Location | None = None
    crash: Crash | None = None
