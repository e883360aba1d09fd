"""Follow a call line by line, to learn which `return` gave its value."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from typing_extensions import Self

from assignment.spec.records import Location
from assignment.trace.faults import Locate


class EndlessError(Exception):
    """The traced code ran more lines than it was allowed."""


class Tracer:
    """A context manager, inside which Python tells `_on_call` of every call."""

    def __enter__(self) -> Self:
        self._previous = sys.gettrace()
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._previous)

    def _on_call(self, frame: FrameType, event: str, _: object) -> Callable[..., Any] | None:
        raise NotImplementedError


class LineTracer(Tracer):
    """Follows the student's first function called `name`, or else the first of any name."""

    def __init__(self, locate: Locate, name: str, max_lines: int | None = None) -> None:
        self.locate, self.name, self.lines_left = locate, name, max_lines
        self.at: Location | None = None  # the latest line of that function
        self._frame: FrameType | None = None

    def _on_call(self, frame: FrameType, event: str, _: object) -> Callable[..., Any] | None:
        if not self.locate(frame.f_code.co_filename, frame.f_lineno or 1):
            return None
        # A hook, a `train` method or a finalizer may run before the function that matters.
        if not self._frame or frame.f_code.co_name == self.name != self._frame.f_code.co_name:
            self._frame = frame
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: object) -> Callable[..., Any]:
        if frame is self._frame and frame.f_lineno:
            self.at = self.locate(frame.f_code.co_filename, frame.f_lineno)
        if self.lines_left is not None:
            self.lines_left -= 1
            if self.lines_left < 0:
                raise EndlessError("it was still running after a great many steps")
        return self._on_line


class ReturnTracer(Tracer):
    """Notes each time that control passes to the student's code and back."""

    def __init__(self, locate: Locate, on_crossing: Callable[[], None] = lambda: None) -> None:
        self.locate, self.on_crossing = locate, on_crossing
        self.at: Location | None = None  # the line that gave control back most recently
        self.gave_value = False  # other than None
        self.is_inside = False

    def _on_call(self, frame: FrameType, event: str, _: object) -> Callable[..., Any] | None:
        if self.is_inside or not self.locate(frame.f_code.co_filename, 1):
            return None
        self.is_inside, frame.f_trace_lines = True, False
        self.on_crossing()
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, value: object) -> Callable[..., Any]:
        if event == "return":
            self.is_inside, self.gave_value = False, value is not None
            self.at = self.locate(frame.f_code.co_filename, frame.f_lineno or 1)
            self.on_crossing()
        return self._on_event
