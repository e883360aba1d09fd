"""Call `parameter_count`, and notice if it counts a real model instead of deriving."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable
from typing import Any

from assignment.kinds.model.child.definition import start_of
from assignment.kinds.model.child.returns import Follower
from assignment.kinds.model.child.subject import Arguments, Subject
from assignment.kinds.model.evidence import CountCall, Derivation, Symptom
from assignment.trace.call_tracker import TorchCall
from assignment.trace.harness import Harness

# Far more than arithmetic needs. Past it, the other checks still get their turn.
MAX_LINES = 1_000_000
MAX_COUNT = 10**18
TENSOR_FREE = ("set_grad_enabled", "device")


def observe_derivation(subject: Subject) -> Derivation:
    student = subject.student
    function, _ = student.attempt(getattr, subject.answer, "parameter_count")
    if not callable(function):
        return Derivation(defined=False)
    code = getattr(inspect.unwrap(function), "__code__", None)
    # A count taken from a model at the top of the file, and only looked up here.
    looked_up = student.watcher.counted_parameters and bool(code and code.co_names)
    calls = []
    for values in subject.task.variants(subject.plan.arguments):
        calls.append(call := _call(student, function, values, looked_up))
        if call.crash or call.built:
            break
    return Derivation(
        defined=True,
        takes_self=inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",),
        at=start_of(code, student.locate) if code else None,
        calls=tuple(calls),
    )


def _call(
    student: Harness, function: Callable[..., Any], values: dict[str, int], looked_up: bool
) -> CountCall:
    arguments = Arguments.for_call(function, values) or Arguments(tuple(values.values()))
    follower = Follower(student.locate, MAX_LINES)
    built: list[Symptom] = []

    def note(call: TorchCall | None = None) -> None:
        if not call or call.name not in TENSOR_FREE:
            built.append(Symptom(at=follower.at, operation=call.name if call else None))

    def count() -> object:
        with follower:
            return function(*arguments.positional, **arguments.named)

    student.watcher.listener = student.on_module = note
    try:
        value, crash = student.attempt(count)
    finally:
        student.watcher.listener = student.on_module = None
    if looked_up:
        note()
    return CountCall(
        arguments=values,
        value=_whole(value),
        type=type(value).__name__,
        at=follower.at,
        crash=crash,
        built=built[0] if built else None,
    )


def _whole(value: Any) -> int | None:
    """True division gives 7850.0, which is still the count."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return int(value) if is_number and abs(value) < MAX_COUNT and value == int(value) else None
