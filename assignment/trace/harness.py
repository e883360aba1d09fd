"""The one way into a student's code: seeded, watched, and with every exception caught."""

from __future__ import annotations

import functools
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from assignment.spec.failures import Crash
from assignment.spec.records import Location
from assignment.trace.call_tracker import CallTracker
from assignment.trace.faults import Locate, crash_of
from assignment.trace.tensors import tensors_in

NO_CUDA = functools.wraps(torch.cuda.is_available)(lambda: False)
NO_MPS = functools.wraps(torch.backends.mps.is_available)(lambda: False)


class Attempt(NamedTuple):
    value: Any = None
    crash: Crash | None = None


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


class Harness:
    def __init__(self, beat: Callable[[], None], locate: Locate) -> None:
        self.beat = beat
        self.locate: Locate = functools.cache(locate)  # asked of every frame of every torch call
        self.watcher = CallTracker(self.locate)
        self.on_module: Callable[[], None] | None = None
        self.misused_layer: tuple[str, Location | None] | None = None  # in the latest attempt

    def attempt(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Attempt:
        """Call into the student's code under the watcher."""
        return self.attempt_under(self.watcher, lambda: function(*args, **kwargs))

    def attempt_under(self, watcher: CallTracker | None, function: Callable[[], Any]) -> Attempt:
        """Without a watcher the call runs at full speed, and a crash has no shapes."""
        self.beat()
        torch.set_grad_enabled(True)
        self.misused_layer = None
        try:
            with watcher or nullcontext():
                return Attempt(function())
        except BaseException as error:
            crash = crash_of(error, self.locate)
            if watcher and watcher.refused and watcher.refused[0] is error:
                call = watcher.refused[1]
                shapes = tuple(_shape(argument) for argument in call.args[:4])
                facts = {"call": call.name, "shapes": shapes, "at": call.at or crash.at}
                crash = crash.model_copy(update=facts)
            for frame, _ in traceback.walk_tb(error.__traceback__):
                if frame.f_code.co_name == "__init__" and _given_tensor(frame, ()):
                    self.misused_layer = (type(frame.f_locals["self"]).__name__, crash.at)
            if self.misused_layer:
                layer, at = self.misused_layer
                crash = crash.model_copy(update={"layer_given_tensor": layer, "at": at})
            return Attempt(crash=crash)
        finally:
            torch.set_grad_enabled(True)

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        """Every attempt is made inside this. Changing a class is slow, so it is entered once."""
        construct = nn.Module.__init__

        def construct_and_note(module: nn.Module, *args: Any, **kwargs: Any) -> None:
            site = self.watcher.site()
            self.watcher.module_sites[id(module)] = (module, site)
            if self.watcher.in_forward and _given_tensor(sys._getframe(1), args):
                self.misused_layer = self.misused_layer or (type(module).__name__, site)
            if self.on_module:
                self.on_module()
            construct(module, *args, **kwargs)

        # Students' code sees no GPU, so that its grade does not depend on the machine.
        with (
            warnings.catch_warnings(),
            replaced(nn.Module, "__init__", construct_and_note),
            replaced(torch.cuda, "is_available", NO_CUDA),
            replaced(torch.backends.mps, "is_available", NO_MPS),
        ):
            warnings.simplefilter("ignore")
            yield


def _shape(argument: object) -> tuple[int, ...] | None:
    tensor = next(tensors_in(argument), None) if isinstance(argument, Tensor) else None
    return None if tensor is None else tuple(tensor.shape)


def _given_tensor(caller: FrameType, args: tuple[Any, ...]) -> bool:
    """Whether a torch layer is being made with a tensor as its first argument."""
    if not args and caller.f_globals.get("__name__", "").startswith("torch.nn"):
        code = caller.f_code
        args = tuple(caller.f_locals.get(name) for name in code.co_varnames[1 : code.co_argcount])
    return bool(args) and isinstance(args[0], Tensor) and args[0].dim() > 1
