"""Put back the global variables in which a loop keeps its best accuracy, losses or scheduler.

They are put back in place, since a copy would not be the object that other code refers to.
"""

from __future__ import annotations

from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import nn, optim

from assignment.workspace.live_code import LiveCode

CONTAINERS = (list, deque, set, dict, defaultdict, OrderedDict)
WITH_STATE = (optim.Optimizer, optim.lr_scheduler.LRScheduler)
DEPTH = 4  # from a scheduler to the settings of its optimiser's groups
MOST_PARTS = 100  # a longer list holds data, and no further lists that grow


@contextmanager
def variables_kept(code: LiveCode) -> Iterator[None]:
    own_modules = {function.__module__ for function in code.functions}
    seen: set[int] = set()

    def keep(value: Any, depth: int) -> None:
        is_own = type(value).__module__ in own_modules and not isinstance(value, nn.Module)
        if is_own or isinstance(value, WITH_STATE):
            value = getattr(value, "__dict__", None)
        if depth and type(value) in CONTAINERS and id(value) not in seen:
            seen.add(id(value))
            parts = list(value.values() if isinstance(value, dict) else value)
            undo.callback(_refill, value, dict(value) if isinstance(value, dict) else parts)
            for part in parts if len(parts) <= MOST_PARTS else ():
                keep(part, depth - 1)

    with ExitStack() as undo:
        for function in code.functions:
            for scope, name in code.outside_names(function):
                undo.callback(scope.__setitem__, name, scope[name])
                keep(scope[name], DEPTH)
        yield


def _refill(container: Any, contents: Any) -> None:
    def identities(parts: Any) -> list[int]:
        return [*map(id, parts), *map(id, parts.values() if isinstance(parts, dict) else ())]

    if identities(container) == identities(contents):  # the caller may be looping over it
        return
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)
