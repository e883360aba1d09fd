"""Compare a path with a fixed architecture, stage by stage."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from assignment.kinds.crashes import shown
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.paths import is_map, on_path, trailing
from assignment.kinds.model.contract import StageSpec
from assignment.kinds.model.evidence import Operation, Trace
from assignment.spec.layers import LayerKind
from assignment.spec.records import Shape
from assignment.spec.result import Finding

STAGED = (
    LayerKind.CONVOLUTION,
    LayerKind.AFFINE,
    LayerKind.POOLING,
    LayerKind.NORMALISATION,
    LayerKind.DROPOUT,
    LayerKind.ACTIVATION,
)
# Swapping these with max pooling, or with dropout, leaves the function as it is.
RISING = ("relu", "leaky_relu", "tanh", "sigmoid", "elu", "softplus")
SCALING = ("relu", "leaky_relu")
RATE_TOLERANCE = 0.005


@dataclass(frozen=True)
class Step:
    spec: StageSpec  # what was found, in the contract's terms
    operation: Operation
    bypassed: bool = False  # some data skips the stage before it


def stage_findings(case: ModelCase, trace: Trace, mode: str) -> Iterator[Finding]:
    if not case.task.layers.stages:
        return
    wanted, steps = list(case.task.layers.stages), _steps(trace)
    ends_in_activation = wanted[-1].op == "activation"
    last = [trace.operations[index] for index in trailing(trace)]
    if not ends_in_activation:  # then `logits` reports one that is there
        steps = [s for s in steps if s.spec.op != "activation" or s.operation not in last]
    if mode == "eval":  # and dropout that stays on
        wanted = [spec for spec in wanted if spec.op != "dropout"]
        steps = [step for step in steps if step.spec.op != "dropout"]
    wanted = [wanted[index] for index in _usual_order(wanted)]
    steps = [steps[index] for index in _usual_order([step.spec for step in steps])]

    previous = "the input"
    for spec, step in zip_longest(wanted, steps):
        if not spec or not step or not _meets(step.spec, spec) or step.bypassed:
            skips = ", and some data skips the stage before it" if step and step.bypassed else ""
            yield Finding.of(
                f"wrong {spec.op} stage" if spec else "extra stage",
                (step.operation.at if step else None) or case.method("forward"),
                expected=f"after {previous}: {_worded(spec) if spec else 'the output'}",
                found=_worded(step.spec) + skips if step else "the output",
                hint="compare `lab summary` with the architecture in the handout, stage by stage",
            )
            return
        previous = _worded(spec)


def _steps(trace: Trace) -> list[Step]:
    """Operations side by side are one stage, and so is a pooling that takes several calls."""
    steps: list[Step] = []
    levels: dict[int, set[int]] = {}  # how many stages lie behind a value, on each way to it
    for index, operation in on_path(trace):
        behind = set().union(*(levels.get(i, set()) for i in operation.inputs)) or {0}
        levels[index], level = behind, max(behind)
        kind = next((kind for kind in STAGED if kind in operation.kinds), None)
        if kind is None:
            continue
        step = Step(_found(kind, operation), operation, bypassed=len(behind) > 1)
        if level and _continues_pooling(steps[level - 1].spec, step.spec):
            merged = step.spec.model_copy(update={"kernel": None, "stride": None})
            steps[level - 1], levels[index] = Step(merged, operation), {level}
            continue
        levels[index] = {level + 1}
        if level == len(steps):
            steps.append(step)
        elif steps[level].spec.op != step.spec.op:
            steps[level] = replace(step, bypassed=True)
        elif is_map(operation) and operation.parameters != steps[level].operation.parameters:
            steps[level] = _widened(steps[level], step)
    if steps and len(levels[max(levels)]) > 1:
        steps[-1] = replace(steps[-1], bypassed=True)
    return steps


def _found(kind: LayerKind, operation: Operation) -> StageSpec:
    facts = operation.model_dump(include={"function", "kernel", "stride", "rate"})
    facts |= {"op": kind.value, "shape": operation.shape[1:]}
    # Not validated: a student's stage may be one that no contract can name.
    return StageSpec.model_construct(**facts)


def _continues_pooling(first: StageSpec, second: StageSpec) -> bool:
    by_hand = first.kernel is None and second.kernel is None
    return by_hand and first.op == second.op == "pooling" and first.function == second.function


def _widened(step: Step, beside: Step) -> Step:
    (width, *grid), (more, *_) = step.spec.shape or (1,), beside.spec.shape or (1,)
    return replace(step, spec=step.spec.model_copy(update={"shape": (width + more, *grid)}))


def _usual_order(specs: list[StageSpec]) -> list[int]:
    """Indices that put each activation before the neighbours that it commutes with."""
    order = list(range(len(specs)))
    for start, spec in enumerate(specs):
        place = start
        while spec.op == "activation" and place and _commutes(specs[order[place - 1]], spec):
            order[place - 1], order[place] = order[place], order[place - 1]
            place -= 1
    return order


def _commutes(before: StageSpec, activation: StageSpec) -> bool:
    if before.op == "dropout":
        return activation.function in SCALING
    return before.op == "pooling" and before.function == "max" and activation.function in RISING


def _meets(found: StageSpec, wanted: StageSpec) -> bool:
    if found.op != wanted.op or wanted.function not in (None, found.function):
        return False
    if wanted.op == "dropout":
        close = not wanted.rate or abs(wanted.rate - (found.rate or 0)) < RATE_TOLERANCE
        return close and found.function == "elements"
    if wanted.op == "activation":  # it keeps its shape, which the stages beside it settle
        return True
    return (
        _same_shape(found.shape, wanted.shape)
        and _same_sizes(found.kernel, wanted.kernel)
        and _same_sizes(found.stride, wanted.stride)
    )


def _same_shape(found: Shape | None, wanted: Shape | None) -> bool:
    if wanted is None or found == wanted:
        return True
    # Written by hand, a stage can hold the same values along other axes.
    return len(found or ()) != len(wanted) and math.prod(found or ()) == math.prod(wanted)


def _same_sizes(found: Shape | None, wanted: Shape | None) -> bool:
    return not found or not wanted or found == (wanted * len(found) if len(wanted) == 1 else wanted)


def _worded(spec: StageSpec) -> str:
    words = " ".join(filter(None, [spec.function, spec.op])).removeprefix("elements ")
    words += " map" * (spec.op == "affine")
    details = [f"giving {shown(spec.shape)}"] if spec.shape and spec.op != "dropout" else []
    details += [f"kernel {shown(spec.kernel)}"] if spec.kernel else []
    details += [f"stride {shown(spec.stride)}"] if spec.stride else []
    details += [f"rate {spec.rate:g}"] if spec.rate else []
    return " ".join([words, ", ".join(details)]).strip()
