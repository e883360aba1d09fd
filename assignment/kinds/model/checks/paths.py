"""Questions about the operations that lie between a model's input and its output."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from assignment.kinds.model.evidence import Operation, Trace
from assignment.spec.layers import WITH_WEIGHTS, LayerKind


def on_path(trace: Trace) -> Iterator[tuple[int, Operation]]:
    return ((index, op) for index, op in enumerate(trace.operations) if op.on_path)


def is_map(operation: Operation) -> bool:
    return not WITH_WEIGHTS.isdisjoint(operation.kinds)


def after(trace: Trace, matches: Callable[[Operation], bool]) -> set[int]:
    """The indices of the operations that come after any operation that `matches`."""
    found: set[int] = set()
    for index, operation in on_path(trace):
        if any(i in found or matches(trace.operations[i]) for i in operation.inputs):
            found.add(index)
    return found


def trailing(trace: Trace) -> set[int]:
    """The operations that come after a layer with weights, and before none."""
    leading: set[int] = set()
    for index, operation in reversed(list(on_path(trace))):
        if is_map(operation) or index in leading:
            leading.update((index, *operation.inputs))
    return after(trace, is_map) - leading


def with_skips(trace: Trace) -> Trace:
    """Mark each sum or concatenation of branches that part and then pass unequally many layers."""
    operations = list(trace.operations)
    # The fewest and the most layers between each input and an operation. A gate parts the two.
    depths: dict[int, dict[int, tuple[int, int]]] = {}
    for index, operation in on_path(trace):
        branches = [depths.get(i, {}) for i in operation.inputs]
        depths[index] = {} if branches else {index: (0, 0)}
        for start in set().union(*branches):
            counts = {branch[start] for branch in branches if start in branch}
            fewest, most = min(count for count, _ in counts), max(count for _, count in counts)
            depths[index][start] = fewest + is_map(operation), most + is_map(operation)
            if len(counts) > 1 and operation.join in ("add", "concatenate"):
                operations[index] = operation.replace(kinds=(*operation.kinds, LayerKind.SKIP))
    return Trace(operations=tuple(operations))


def longest_run(trace: Trace, kind: LayerKind) -> list[Operation]:
    """The most operations of a kind that follow one another.

    A layer used twice counts once. An activation counts each time, even with a learned slope.
    """
    runs: dict[int, list[Operation]] = {}
    for index, operation in on_path(trace):
        run = max((runs.get(i, []) for i in operation.inputs), key=len, default=[])
        counts = kind in operation.kinds and not _repeats(operation, run)
        runs[index] = run + [operation] * min(operation.depth, 100) if counts else run
    return max(runs.values(), key=len, default=[])


def repeated_layer(trace: Trace) -> Operation | None:
    """The first layer whose input has already passed that same layer."""
    passed: dict[int, set[int]] = {}  # the operations with weights that lead to each operation
    for index, operation in on_path(trace):
        earlier = set().union(*(passed.get(i, ()) for i in operation.inputs))
        if _repeats(operation, (trace.operations[i] for i in earlier)):
            return operation
        passed[index] = earlier | {index} if operation.parameters else earlier
    return None


def _repeats(operation: Operation, earlier: Iterable[Operation]) -> bool:
    """Whether a map or a normalisation has the weights of an earlier one of its kind."""
    kinds = {*WITH_WEIGHTS, LayerKind.NORMALISATION}.intersection(operation.kinds)
    return bool(operation.parameters) and any(
        each.parameters == operation.parameters and kinds.intersection(each.kinds)
        for each in earlier
    )


def found_in_order(trace: Trace, order: Sequence[LayerKind]) -> int:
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
