"""Watch a call: for forbidden functions, for its precision, and for the lines to blame.

A forbidden function can be reached three ways, so it is looked for in three places: torch's
Python API (aliases, methods, modules), its operators (anything built on them), and the
profiler (other libraries, and the Python parts of torch).
"""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from types import FrameType
from typing import Any

import torch
from torch import Tensor

from assignment.kinds.comparison.evidence import ForbiddenCall
from assignment.kinds.comparison.forbidding import is_forbidden, is_forbidden_path, plain_name
from assignment.spec.failures import Crash
from assignment.spec.records import Location
from assignment.text import printable, shortened
from assignment.trace.call_tracker import CallTracker, TorchCall
from assignment.trace.harness import replaced
from assignment.trace.line_tracer import ReturnTracer
from assignment.trace.tensors import storage_of, tensors_in
from assignment.trace.torch_private import DispatchMode, Operator, operator_name, untracked

PYTHONS_OWN = ("builtins", "math")  # forbidding torch's `max` or `exp` leaves these alone
STAFF_CODE = "<staff "  # how the file name of a staff check's code begins
NARROW = (torch.float32, torch.float16, torch.bfloat16, torch.complex64)
LEAVING_TORCH = ("item", "float", "tolist", "numpy", "array")
MOST_NOTED = 5000
OVERWRITTEN = re.compile(r"inplace operation: \[\S+ (?P<shape>\[[\d, ]*\])")


class CallMonitor:
    def __init__(self, tracker: CallTracker, forbid: Sequence[str]) -> None:
        self.tracker, self.forbid = tracker, tuple(forbid)
        self.forbidden: ForbiddenCall | None = None
        self.returned_at: Location | None = None
        self.result_at: Location | None = None  # that line or, for None, the last write in place
        self.gave_value = self.used_float32 = self.cuts_gradient = False
        self.is_on = True
        self._is_direct = True
        self._writes: list[tuple[Tensor, Location | None]] = []
        self._cuts: dict[int, tuple[Tensor, Location | None]] = {}  # by the id of a tensor
        self._left_torch_at: Location | None = None

    @contextmanager
    def watching(
        self, *, direct: bool = True, on_crossing: Callable[[], None] | None = None
    ) -> Iterator[None]:
        """Watch the calls in the block.

        With `direct`, all of them count as the answer's, even those with no line of the student's,
        as in `answer = F.softmax`. `on_crossing` is called on entering or leaving their code.
        """
        if not self.is_on:
            with ReturnTracer(self.tracker.locate, on_crossing) if on_crossing else nullcontext():
                yield
            return
        self._is_direct, earlier_writes = direct, len(self._writes)
        profile, earlier = self._on_python_event, sys.getprofile()

        def cross() -> None:
            if on_crossing:
                on_crossing()
            if self.forbid and not direct:  # profiling is slow, so only the answer gets it
                sys.setprofile(profile if tracer.is_inside else earlier)

        tracer = ReturnTracer(self.tracker.locate, cross)
        try:
            with (
                replaced(self.tracker, "listener", self._on_torch_call),
                replaced(self.tracker, "on_result", self._on_result),
                _OperatorMonitor(self) if self.forbid else nullcontext(),
                _profiled(profile, at_once=direct) if self.forbid else nullcontext(),
                tracer,
            ):
                yield
        finally:
            self.returned_at, self.gave_value = tracer.at, tracer.gave_value
            writes = [at for _, at in self._writes[earlier_writes:] if at]
            self.result_at = tracer.at if tracer.gave_value else next(reversed(writes), None)

    def switched_off(self) -> AbstractContextManager[None]:
        """For repeats of what was watched already, such as a random answer's many later draws."""
        return replaced(self, "is_on", False)

    def written_at(self, value: object) -> Location | None:
        """The first line that wrote into one of the tensors in `value`, or into its gradient."""
        tensors = [[each, each.grad if each.is_leaf else None] for each in tensors_in(value)]
        memories = [storage_of(tensor) for tensor in tensors_in(tensors)]
        written = (
            at for target, at in self._writes if any(storage_of(target) is m for m in memories)
        )
        return next(written, None)

    def overwritten_at(self, crash: Crash) -> Location | None:
        """The line that changed a value which `backward` needs, if only one line can have."""
        if not (named := OVERWRITTEN.search(crash.message)):
            return None
        writes = [(target, at) for target, at in self._writes if at and target.requires_grad]
        fitting = {at for target, at in writes if str(list(target.shape)) == named["shape"]}
        lines = fitting or {at for _, at in writes}  # a view has another shape
        return lines.pop() if len(lines) == 1 else None

    def made_at(self, value: object) -> Location | None:
        histories = map(self.tracker.history, tensors_in(value))
        return next((history.written or history.made for history in histories), None)

    def cut_at(self, result: object) -> Location | None:
        """The line at which a value that went into `result` lost its gradient."""
        tensors = list(islice(tensors_in(result), MOST_NOTED))
        cuts = (self._cuts[id(tensor)][1] for tensor in tensors if id(tensor) in self._cuts)
        has_gradient = any(tensor.requires_grad for tensor in tensors)
        return next(cuts, None if has_gradient else self._left_torch_at)

    @property
    def has_left_torch(self) -> bool:
        """Whether a value with a gradient became a plain number or an array."""
        return self._left_torch_at is not None

    def forget_cuts(self) -> None:
        self._cuts.clear()

    def notice(self, name: str, path: str = "") -> None:
        """Note a call if it is forbidden, by its own `name` or by its full `path` in a library."""
        by_name = name and is_forbidden(name, self.forbid)
        if self.forbidden or not (by_name or is_forbidden_path(path, self.forbid)):
            return
        if self._is_students_call():
            shown = shortened(printable(plain_name(name) if by_name else path), 60)
            self.forbidden = ForbiddenCall(name=shown, at=self.tracker.site())

    def _is_students_call(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame and frame is not self.tracker.entry:
            if frame.f_code.co_filename.startswith(STAFF_CODE):
                return False
            if self._is_students(frame):
                return True
            frame = frame.f_back
        return self._is_direct

    def _is_students(self, frame: FrameType) -> bool:
        return self.tracker.locate(frame.f_code.co_filename, 1) is not None

    def _on_torch_call(self, call: TorchCall) -> None:
        self.notice(call.name)
        if isinstance(target := call.target, Tensor) and len(self._writes) < MOST_NOTED:
            self._writes.append((target, call.at))

    def _on_result(self, call: TorchCall, result: object) -> None:
        given = list(tensors_in((call.args, call.kwargs)))
        if call.at and not self.used_float32:
            self.used_float32 = any(t.dtype in NARROW for t in (*given, *tensors_in(result)))
        if call.name in LEAVING_TORCH and any(
            t.requires_grad or id(t) in self._cuts for t in given
        ):
            self._left_torch_at = call.at
        earlier = next((self._cuts[id(t)][1] for t in given if id(t) in self._cuts), None)
        copies_shape = call.name.endswith("_like") or call.name.startswith("new")
        here = (
            call.gradients_off_at or call.at if call.drops_gradient and not copies_shape else None
        )
        if (earlier or here) and len(self._cuts) < MOST_NOTED:
            for tensor in filter(Tensor.is_floating_point, tensors_in(result)):
                self._cuts[id(tensor)] = tensor, earlier or here

    def _on_python_event(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "call" and not self._is_students(frame):
            name = frame.f_code.co_name
            from_student = frame.f_back and self._is_students(frame.f_back)
            self.notice(name if from_student else "", f"{frame.f_globals.get('__name__')}.{name}")
        elif (
            event == "c_call" and called.__module__ not in PYTHONS_OWN and self._is_students(frame)
        ):
            self.notice(called.__name__)


@contextmanager
def _profiled(on_event: Callable[[FrameType, str, Any], None], *, at_once: bool) -> Iterator[None]:
    """Profile this thread and any that it starts, since torch's modes do not reach those."""
    here, elsewhere = sys.getprofile(), threading.getprofile()
    threading.setprofile(on_event)
    sys.setprofile(on_event if at_once else here)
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
        with untracked():  # in a backward pass, the tracker would take this for a new call
            return func(*args, **kwargs or {})
