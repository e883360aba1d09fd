"""Explain the usual crashes of a model in the student's terms."""

from __future__ import annotations

import difflib
import math

from assignment.kinds.common.crashes import crash_finding, is_unwritten, shown
from assignment.kinds.model.checks.case import ModelCase, with_arguments
from assignment.kinds.model.checks.paths import on_path
from assignment.kinds.model.evidence import Build, Definition, Operation, Output
from assignment.spec.failures import Crash
from assignment.spec.result import Finding

MODULE_INTERNALS = ("_parameters", "_modules", "_buffers", "_backward_hooks", "_forward_hooks")
PRODUCTS = ("linear", "matmul", "mm")


def explain_build(case: ModelCase, build: Build, crash: Crash) -> Finding:
    expected = f"the model can be built{with_arguments(build.arguments) or ' with no arguments'}"
    if finding := _class_slip(case, crash):
        return finding
    if crash.error == "TypeError" and not crash.at:
        return Finding.of(
            "constructor arguments",
            case.method("__init__"),
            expected=expected,
            found=f"TypeError: {crash.message}",
            hint="keep the stub's signature, and give any argument that you add a default",
        )
    return crash_finding(crash, expected, case.method("__init__"))


def explain_call(case: ModelCase, build: Build, output: Output, crash: Crash) -> Finding:
    given = shown((output.batch, *case.task.input_shape))
    expected = f"the model runs on {given} in {output.mode} mode{with_arguments(build.arguments)}"
    return (
        _class_slip(case, crash)
        or _layer_slip(case, crash, expected)
        or _shape_slip(build, output, crash, expected)
        or crash_finding(crash, expected, case.method("forward"))
    )


def _class_slip(case: ModelCase, crash: Crash) -> Finding | None:
    definition = case.structure.definition
    if is_unwritten(crash):
        return None
    if not definition.is_module:
        return Finding.of(
            "not a module",
            case.definition,
            expected="a subclass of `nn.Module`",
            found="it does not inherit from `nn.Module`",
            hint="compare the `class` line with the stub's",
        )
    if wrong := _misspelt("__init__", definition):
        return Finding.of(
            "misspelt __init__",
            definition.methods[wrong],
            expected="a constructor named `__init__`",
            found=f"a method named `{wrong}`, which Python never calls, so no layer was made",
            hint="check the letters, and count the underscores on each side",
        )
    too_early = crash.inside in ("__setattr__", "register_parameter", "register_buffer")
    if crash.error == "AttributeError" and (too_early or crash.name in MODULE_INTERNALS):
        return Finding.of(
            "missing super().__init__()",
            crash.at or case.method("__init__"),
            expected="`nn.Module` is set up before the model is given any layer",
            found="the constructor of `nn.Module` has not run",
            hint="what must a subclass's `__init__` call before anything else?",
        )
    if not definition.has_forward and crash.error == "NotImplementedError":
        return _no_forward(case, definition)
    return None


def _misspelt(name: str, definition: Definition) -> str | None:
    if name in definition.methods:
        return None
    bare = {method.strip("_").lower(): method for method in definition.methods}
    close = difflib.get_close_matches(name.strip("_"), bare, n=1, cutoff=0.7)
    return bare[close[0]] if close else None


def _no_forward(case: ModelCase, definition: Definition) -> Finding:
    at, found = case.definition, "the class has none"
    hint = "calling a model runs its `forward` method"
    if wrong := _misspelt("forward", definition):
        at, found = definition.methods[wrong], f"a method named `{wrong}`"
        hint = "PyTorch finds the method by its exact name"
    elif definition.misplaced_forward:
        at, found = definition.misplaced_forward, "this `forward` is not a method of the class"
        hint = "check its indentation: methods line up with `__init__`"
    return Finding.of("no forward", at, expected="a method named `forward`", found=found, hint=hint)


def _layer_slip(case: ModelCase, crash: Crash, expected: str) -> Finding | None:
    local = case.structure.definition.constructor_locals.get(crash.name or "")
    if local and crash.error in ("AttributeError", "NameError"):
        return Finding.of(
            "kept in a local variable",
            local,
            expected=f"`forward` can reach `{crash.name}`",
            found=f"`{crash.name}` is a local variable, which is gone when `__init__` ends",
            hint="what does a method use to keep something for the other methods?",
        )
    if crash.layer_given_tensor:
        return Finding.of(
            "layer class called on a tensor",
            crash.at,
            expected=expected,
            found=f"`{crash.layer_given_tensor}(...)` is given a tensor, so it makes a new layer "
            "instead of applying one",
            hint="making a layer and calling it are two steps",
        )
    return None


def lost_batch(output: Output) -> Operation | None:
    """The step from which the leading axis is no longer the batch."""
    culprit = None
    for _, operation in on_path(output.trace) if output.trace else ():
        if len(operation.shape) > 1 and operation.shape[0] == output.batch:
            culprit = None
        else:
            culprit = culprit or operation
    return culprit


def _shape_slip(build: Build, output: Output, crash: Crash, expected: str) -> Finding | None:
    if crash.error not in ("RuntimeError", "IndexError", "ValueError") or not crash.call:
        return None
    data, weight = (*crash.shapes, None, None)[:2]
    reshapes = crash.call in ("view", "reshape") and data is not None
    culprit = lost_batch(output)
    works_at = sorted({other.batch for other in build.outputs if other.fits})
    if culprit or (reshapes and works_at and output.batch not in works_at):
        name, at = (culprit.name, culprit.at) if culprit else (crash.call, crash.at)
        result = f"gives {shown(culprit.shape)}" if culprit else f"fails on {shown(data)}"
        works = f"; the model runs on a batch of {works_at[0]}" if works_at else ""
        return Finding.of(
            "batch axis lost",
            at,
            expected=expected,
            found=f"`{name}` {result}, without a row for each of the {output.batch} samples{works}",
            hint="axis 0 must stay the batch, whatever its size: where can you read that size?",
        )
    if reshapes and data and crash.message.startswith("shape"):
        return Finding.of(
            "wrong width",
            crash.at,
            expected=expected,
            found=f"`{crash.call}` is given {shown(data)}, and {crash.message}",
            hint="work out the size of one sample after each layer that comes before",
        )
    if crash.call in PRODUCTS and data and weight and len(weight) == 2:
        takes = weight[1] if crash.call == "linear" else weight[0]
        return _width_slip(crash, data, takes, expected) if data[-1] != takes else None
    return None


def _width_slip(crash: Crash, data: tuple[int, ...], takes: int, expected: str) -> Finding:
    meeting = f"a layer that takes {takes} features is given {shown(data)}"
    if len(data) > 2 and (len(data) > 3 or math.prod(data[1:]) == takes):
        return Finding.of(
            "missing flatten",
            crash.at,
            expected=expected,
            found=f"{meeting}, which is still a grid: it has not been flattened",
            hint="an affine layer reads the last axis only, and needs one vector for each sample",
        )
    return Finding.of(
        "wrong width",
        crash.at,
        expected=expected,
        found=f"{meeting}, which has {data[-1]}",
        hint="each layer must take what the one before it gives: follow the sizes step by step",
    )
