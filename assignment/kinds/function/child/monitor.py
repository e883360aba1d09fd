"""Watch a call for forbidden functions, for writes to tensors, and for the line that returns.

A forbidden function can be reached three ways, so it is looked for in three places: torch's
Python API (aliases, methods, modules), its operators (anything built on them), and the
profiler (other libraries, called from the student's own lines).
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any

from torch import Tensor

from assignment.kinds.function.contract import is_forbidden, plain_name
from assignment.kinds.function.evidence import ForbiddenCall
from assignment.spec.records import Location
from assignment.text import printable, shortened
from assignment.trace.call_tracker import TorchCall
from assignment.trace.harness import Harness, replaced
from assignment.trace.line_tracer import LineTracer
from assignment.trace.torch_private import DispatchMode, Operator, operator_name

PYTHONS_OWN = ("builtins", "math")  # forbidding torch's `max` or `exp` leaves these alone


class CallMonitor:
    def __init__(self, harness: Harness, forbid: Sequence[str]) -> None:
        self.harness, self.forbid = harness, tuple(forbid)
        self.forbidden: ForbiddenCall | None = None
        self.returned_at: Location | None = None
        self._writes: list[tuple[Tensor, Location | None]] = []

    @contextmanager
    def watching(self) -> Iterator[None]:
        with (
            replaced(self.harness.tracker, "listener", self._on_torch_call),
            _OperatorMonitor(self) if self.forbid else nullcontext(),
            _profiled(self._on_python_event) if self.forbid else nullcontext(),
            LineTracer(self.harness.locate) as tracer,
        ):
            yield
        self.returned_at = tracer.at

    def written_at(self, tensor: object) -> Location | None:
        if not isinstance(tensor, Tensor):
            return None
        memory = tensor.untyped_storage()
        return next((at for target, at in self._writes if target.untyped_storage() is memory), None)

    def notice(self, name: str) -> None:
        if not self.forbidden and is_forbidden(name, self.forbid):
            shown = shortened(printable(plain_name(name)), 60)
            self.forbidden = ForbiddenCall(name=shown, at=self.harness.tracker.site())

    def _on_torch_call(self, call: TorchCall) -> None:
        self.notice(call.name)
        in_place = call.name.endswith("_") or call.name == "setitem"
        target = call.args[0] if in_place and call.args else call.kwargs.get("out")
        if isinstance(target, Tensor) and not target.is_sparse and len(self._writes) < 1000:
            self._writes.append((target, call.at))

    def _on_python_event(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "call":
            if frame.f_back and self._place(frame.f_back) and not self._place(frame):
                self.notice(frame.f_code.co_name)
        elif event == "c_call" and self._place(frame) and called.__module__ not in PYTHONS_OWN:
            self.notice(called.__name__)

    def _place(self, frame: FrameType) -> Location | None:
        return self.harness.locate(frame.f_code.co_filename, frame.f_lineno or 0)


@contextmanager
def _profiled(on_event: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """Profile this thread and any that it starts, since torch's modes do not reach those."""
    here, elsewhere = sys.getprofile(), threading.getprofile()
    threading.setprofile(on_event)
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(here)
        threading.setprofile(elsewhere)


class _OperatorMonitor(DispatchMode):
    def __init__(self, monitor: CallMonitor) -> None:
        super().__init__()
        self.monitor = monitor

    def __torch_dispatch__(
        self, func: Operator, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        self.monitor.notice(operator_name(func))
        return func(*args, **kwargs or {})
