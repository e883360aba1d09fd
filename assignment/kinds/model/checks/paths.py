"""Questions about the operations that lie between a model's input and its output."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from assignment.kinds.model.evidence import Operation, Trace
from assignment.spec.layers import LayerKind


def on_path(trace: Trace) -> Iterator[tuple[int, Operation]]:
    return ((index, op) for index, op in enumerate(trace.operations) if op.on_path)


def is_map(operation: Operation) -> bool:
    return LayerKind.AFFINE in operation.kinds or LayerKind.CONVOLUTION in operation.kinds


def after(trace: Trace, matches: Callable[[Operation], bool]) -> set[int]:
    """The indices of the operations that come after any operation that `matches`."""
    found: set[int] = set()
    for index, operation in on_path(trace):
        if any(i in found or matches(trace.operations[i]) for i in operation.inputs):
            found.add(index)
    return found


def trailing(trace: Trace) -> set[int]:
    """The operations that come after an affine map or convolution, and before none."""
    leading: set[int] = set()
    for index, operation in reversed(list(on_path(trace))):
        if is_map(operation) or index in leading:
            leading.update((index, *operation.inputs))
    return after(trace, is_map) - leading


def longest_run(trace: Trace, kind: LayerKind) -> list[Operation]:
    """The most operations of a kind that follow one another. A layer used twice counts once."""
    runs: dict[int, list[Operation]] = {}
    for index, operation in on_path(trace):
        run = max((runs.get(i, []) for i in operation.inputs), key=len, default=[])
        reused = operation.parameters and any(operation.parameters == o.parameters for o in run)
        counts = kind in operation.kinds and not reused
        runs[index] = run + [operation] * min(operation.depth, 100) if counts else run
    return max(runs.values(), key=len, default=[])


def matched(trace: Trace, order: Sequence[LayerKind]) -> int:
    """How many kinds of `order`, from its start, occur one after another on some path."""
    reached: dict[int, int] = {}
    for index, operation in on_path(trace):
        count = max((reached.get(i, 0) for i in operation.inputs), default=0)
        reached[index] = count + (count < len(order) and order[count] in operation.kinds)
    return max(reached.values(), default=0)


def named(operation: Operation) -> str:
    """An operation as the student wrote it, and what it amounts to where that differs."""
    function = operation.function
    if function and function not in operation.name and LayerKind.NONLINEARITY in operation.kinds:
        return f"`{operation.name}`, which amounts to {function.replace('_', '-')} here,"
    return f"`{operation.name}`"
