"""Guess the one batch size that is written into a model which runs at no size that we tried."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Iterator

from torch import Tensor, nn

from assignment.kinds.model.child.built_model import BuiltModel
from assignment.kinds.model.evidence import NOT_DENSE, Output

COMMON_SIZES = (64, 32, 128, 16, 100, 8, 4, 256)
MOST_GUESSES = 8
MOST_VALUES = 2**25  # in one pass, so that a wrong guess cannot fill the memory
LOADS_A_LITERAL = ("LOAD_CONST", "LOAD_SMALL_INT")
OTHER_ERRORS = ("NotImplementedError", "NameError", "AttributeError", "RecursionError")


def likely_batch_sizes(built: BuiltModel, failed: Output) -> list[int]:
    """The numbers in the call that failed and in the model's code, and then the common sizes."""
    if failed.crash.error in OTHER_ERRORS if failed.crash else failed.type == NOT_DENSE:
        return []
    graph = built.record(failed.mode, built.batch(failed.batch))
    refused = built.harness.tracker.refused
    numbers = list(_numbers_in(refused[1].args)) if refused and graph.crash else []
    values = [node for node in graph.nodes if not node.weights]
    numbers += [len(node.value) for node in reversed(values) if node.value.dim()]
    numbers += _written_numbers(built)
    largest = MOST_VALUES * failed.batch // sum(n.value.numel() for n in values if n.from_input)
    guesses = [size for size in dict.fromkeys(numbers) if failed.batch < size <= largest]
    return list(dict.fromkeys([*guesses[:MOST_GUESSES], *COMMON_SIZES]))


def _numbers_in(value: object) -> Iterator[int]:
    if type(value) is int:
        yield value
    elif isinstance(value, Tensor) and not isinstance(value, nn.Parameter):
        yield from value.shape[:1]
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _numbers_in(item)


def _written_numbers(built: BuiltModel) -> Iterator[int]:
    """The whole numbers that the student's `forward` methods name."""
    for layer in nn.Module.modules(built.model):
        forward = inspect.getattr_static(layer, "forward", None)
        if inspect.isfunction(forward) and built.harness.locate(forward.__code__.co_filename, 1):
            names = forward.__globals__ | vars(type(layer)) | vars(layer)
            named = [names.get(name) for name in forward.__code__.co_names]
            steps = dis.get_instructions(forward.__code__)
            literals = [step.argval for step in steps if step.opname in LOADS_A_LITERAL]
            yield from (each for each in [*named, *literals] if type(each) is int)
