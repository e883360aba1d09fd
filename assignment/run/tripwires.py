"""Notice a student's code that gets hold of the kit's modules, or lists all of Python's objects.

These see the act itself, so it does not matter how the module was found or its name was spelled.
"""

from __future__ import annotations

import gc
import inspect
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any, NoReturn

from torch import nn, optim
from torch.utils.data import Dataset

from assignment.load.execute import location_of
from assignment.load.program import Problem
from assignment.load.tampering import is_private, tampering
from assignment.spec.records import Location

OBJECT_LISTINGS = ("get_objects", "get_referrers", "get_referents")
# An answer is given such objects, and `pickle` looks their classes up in the kit's modules.
HANDED_OUT = (nn.Module, Dataset, optim.Optimizer)


class Tripwires:
    """They are set once in the worker, and each child says what happens when one is set off."""

    # It must end the process, since the student's code could catch an exception.
    caught: Callable[[Problem], NoReturn]

    @staticmethod
    def set() -> None:
        for name, module in list(sys.modules.items()):
            if is_private(name):
                module.__class__ = WatchedModule
        for name in OBJECT_LISTINGS:
            setattr(gc, name, _watched(getattr(gc, name)))


class WatchedModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        at = _student_line(through_libraries=False)
        if at and not _is_harmless(name, value):
            what = f"this reads `{self.__name__}`, a private part of the checks"
            Tripwires.caught(tampering(what, at))
        return value

    def __setattr__(self, name: str, value: object) -> None:
        if at := _student_line(through_libraries=True):
            what = f"this changes `{self.__name__}`, a private part of the checks"
            Tripwires.caught(tampering(what, at))
        super().__setattr__(name, value)


def _watched(listing: Callable[..., object]) -> Callable[..., object]:
    def watched(*args: object, **kwargs: object) -> object:
        if at := _student_line(through_libraries=False):
            what = f"`gc.{listing.__name__}` lists the objects of other code"
            Tripwires.caught(tampering(what, at))
        return listing(*args, **kwargs)

    return watched


def _is_harmless(name: str, value: object) -> bool:
    if name.startswith("__"):  # such as `__file__`, which a list of the loaded packages reads
        return name != "__dict__"
    return inspect.isclass(value) and issubclass(value, HANDED_OUT)


def _student_line(through_libraries: bool) -> Location | None:
    """The student's line that set off a tripwire, or None if the kit or a library did.

    Libraries read modules for reasons of their own, as `help(model)` does, but never change ours.
    """
    frame: FrameType | None = sys._getframe(1).f_back
    while frame:
        filename = frame.f_code.co_filename
        if at := location_of(filename, frame.f_lineno):
            return at
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        acts_for_caller = package == "pkgutil" or filename == "<string>"
        if not acts_for_caller and (package == "assignment" or not through_libraries):
            break
        frame = frame.f_back
    return None
