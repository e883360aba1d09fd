"""Call `parameter_count`, and notice if it counts a real model instead of deriving."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable
from typing import Any

from assignment.kinds.model.child.built_model import ModelClass
from assignment.kinds.model.child.constructor import Arguments
from assignment.kinds.model.child.definition import start_of
from assignment.kinds.model.evidence import CountCall, Culprit, Derivation
from assignment.trace.call_tracker import TorchCall
from assignment.trace.harness import Harness, replaced
from assignment.trace.line_tracer import LineTracer

# Far more than arithmetic needs. Past it, the other checks still get their turn.
MAX_LINES = 1_000_000
MAX_COUNT = 10**18
TENSOR_FREE = ("set_grad_enabled", "device")


def observe_derivation(maker: ModelClass, variants: list[dict[str, int]]) -> Derivation:
    harness = maker.harness
    found = harness.attempt(lambda: maker.answer.parameter_count)
    if found.crash is not None or not callable(function := found.value):
        return Derivation(defined=False)
    code = getattr(inspect.unwrap(function), "__code__", None)
    # A count taken from a model at the top of the file, and only looked up here.
    looked_up = harness.tracker.counted_parameters and bool(code and code.co_names)
    calls = []
    for values in variants:
        calls.append(call := _call(harness, function, values, looked_up))
        if call.crash or call.built:
            break
    return Derivation(
        defined=True,
        takes_self=inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",),
        at=start_of(code, harness.locate) if code else None,
        calls=tuple(calls),
    )


def _call(
    harness: Harness, function: Callable[..., Any], values: dict[str, int], looked_up: bool
) -> CountCall:
    arguments = Arguments.for_call(function, values) or Arguments(tuple(values.values()))
    tracer = LineTracer(harness.locate, "parameter_count", MAX_LINES)
    built: list[Culprit] = []

    def note(call: TorchCall | None = None) -> None:
        if not call or call.name not in TENSOR_FREE:
            built.append(Culprit(at=tracer.at, operation=call.name if call else None))

    def count() -> object:
        with tracer:
            return function(*arguments.positional, **arguments.named)

    with replaced(harness.tracker, "listener", note), replaced(harness, "on_module", note):
        attempt = harness.attempt(count)
    value = attempt.value if attempt.crash is None else None
    if looked_up:
        note()
    return CountCall(
        arguments=values,
        value=_whole(value),
        type=type(value).__name__,
        at=tracer.at,
        crash=attempt.crash,
        built=built[0] if built else None,
    )


def _whole(value: Any) -> int | None:
    """The value as an int, if it is whole. True division gives a float, which still counts."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return int(value) if is_number and abs(value) < MAX_COUNT and value == int(value) else None
