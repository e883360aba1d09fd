"""Run an answer inside the student's own session, and leave that session as it was."""

from __future__ import annotations

import copy
import logging
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import (
    ExitStack,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from functools import partial

import torch

from assignment.learn.seeding import seeded
from assignment.trace.tensors import default_dtype
from assignment.workspace.live_code import LiveCode, filled_cells
from assignment.workspace.live_support import labs_own_support
from assignment.workspace.live_variables import variables_kept

Binding = tuple[object, Callable[[object], None]]  # a value, and how to put another in its place
GPU = re.compile(r"(cuda|mps)(:\d+)?")


@contextmanager
def undisturbed(code: LiveCode, device: str) -> Iterator[None]:
    # A `torch.manual_seed` in the answer also resets a GPU that the check itself does not use.
    generator = torch.device("cuda" if torch.cuda.is_initialized() else device)
    with (
        _silence(),
        seeded(0, generator),
        _default_settings(),
        labs_own_support(code),
        variables_kept(code),
        copies_of_models(code),
        _gpu_choice_undone(code),
    ):
        yield


@contextmanager
def _silence() -> Iterator[None]:
    """Hide all output: `forward` runs hundreds of times, and nbgrader fails a cell for stderr."""
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123
        stack.enter_context(redirect_stdout(nowhere))
        stack.enter_context(redirect_stderr(nowhere))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        # Torch's C++ code writes straight to the descriptor.
        descriptor = os.dup(2)
        stack.callback(os.close, descriptor)
        stack.callback(os.dup2, descriptor, 2)
        os.dup2(nowhere.fileno(), 2)
        yield


@contextmanager
def _default_settings() -> Iterator[None]:
    """Give the settings that the grader has, so that the verdict is the grader's."""
    with ExitStack() as stack:
        stack.enter_context(default_dtype(torch.float32))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.enter_context(torch.autocast("cpu", enabled=False))
        yield


@contextmanager
def copies_of_models(code: LiveCode) -> Iterator[None]:
    """Swap in copies of the layers and tensors that the code uses but makes in other cells."""
    copies: dict[int, object] = {}
    with ExitStack() as stack:
        for value, rebind in list(_bindings(code)):
            # What cannot be copied, such as a tensor inside a graph, cannot be trained either.
            with suppress(RuntimeError, TypeError):
                if _holds_model(value):
                    rebind(copy.deepcopy(value, more := dict(copies)))
                    copies = more  # after a failure, it would hold half of a copy
                    stack.callback(rebind, value)
        yield


@contextmanager
def _gpu_choice_undone(code: LiveCode) -> Iterator[None]:
    """Set a global device chosen by `is_available()` to "cpu", as it is in the grader."""
    with ExitStack() as stack:
        for function in code.functions:
            for scope, name in code.outside_names(function):
                value = scope[name]
                is_gpu = isinstance(value, str | torch.device) and GPU.fullmatch(str(value))
                if is_gpu and "is_available" in code.text_behind(function):
                    scope[name] = "cpu" if isinstance(value, str) else torch.device("cpu")
                    stack.callback(scope.__setitem__, name, value)
        yield


def _bindings(code: LiveCode) -> Iterator[Binding]:
    for function in code.functions:
        for scope, name in code.outside_names(function):
            yield scope[name], partial(scope.__setitem__, name)
        for cell, value in filled_cells(function):
            yield value, partial(setattr, cell, "cell_contents")
        for name in ("__defaults__", "__kwdefaults__"):
            yield getattr(function, name), partial(setattr, function, name)
    for owner in code.classes:
        for name, value in vars(owner).items():
            yield value, partial(setattr, owner, name)


def _holds_model(value: object, depth: int = 2) -> bool:
    if isinstance(value, dict | list | tuple):
        members = value.values() if isinstance(value, dict) else value
        return depth > 0 and any(_holds_model(each, depth - 1) for each in members)
    return isinstance(value, torch.nn.Module | torch.Tensor)
