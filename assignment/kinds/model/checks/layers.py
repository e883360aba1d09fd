"""`layers`: the path holds the operations that the task requires, and none that it forbids."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.model.checks.architecture import SKIP_HINT, architecture_findings
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.near_misses import NearMiss, near_miss, stride_one
from assignment.kinds.model.checks.paths import (
    after,
    found_in_order,
    is_map,
    longest_run,
    named,
    on_path,
    repeated_layer,
    with_skips,
)
from assignment.kinds.model.contract import Count
from assignment.kinds.model.evidence import Trace
from assignment.spec.layers import LayerKind
from assignment.spec.result import Finding

# What messages call each kind of layer: our word, and PyTorch's name beside it.
NAMES = {
    LayerKind.AFFINE: ("affine map", "`nn.Linear`"),
    LayerKind.CONVOLUTION: ("convolution", "such as `nn.Conv2d`"),
    LayerKind.EMBEDDING: ("embedding", "`nn.Embedding`"),
    LayerKind.NONLINEARITY: ("nonlinearity", "such as `nn.ReLU`"),
    LayerKind.ACTIVATION: ("activation", "such as `nn.ReLU`"),
    LayerKind.NORMALISATION: ("normalisation", "such as `nn.BatchNorm2d`"),
    LayerKind.POOLING: ("pooling step", "such as `nn.MaxPool2d`"),
    LayerKind.DOWNSAMPLING: ("downsampling step", "a step that makes the image smaller"),
    LayerKind.DROPOUT: ("dropout", "`nn.Dropout`"),
    LayerKind.SOFTMAX: ("softmax", "`nn.Softmax`"),
    LayerKind.SKIP: ("skip connection", "a way for the data to go around some layers"),
}
NOUNS = {kind: noun for kind, (noun, _) in NAMES.items()}
MISSING_HINTS = {
    LayerKind.NONLINEARITY: "`nn.Linear` layers with nothing between them act as one "
    "`nn.Linear`; what must come between them?",
    LayerKind.DOWNSAMPLING: "losing the border of the image is not downsampling; "
    "which steps skip or combine positions?",
    LayerKind.SKIP: SKIP_HINT,
}


def findings(case: ModelCase) -> Iterator[Finding]:
    for mode, trace in case.running.traces.items():
        found = _first_broken_rule(case, trace, mode)
        if found and mode == "train" and case.structure.transforms:
            found = _first_broken_rule(case, _without_augmentation(case, trace), mode)
        if found:
            note = " (in train mode)" if mode == "train" and not case.task.layers.stages else ""
            yield from (finding.with_note(note) for finding in found)
            return


def _first_broken_rule(case: ModelCase, trace: Trace, mode: str) -> list[Finding]:
    """One mistake can break several rules, so only the first is reported."""
    layers = case.task.layers
    if LayerKind.SKIP in (*layers.require, *layers.forbid, *layers.order):
        trace = with_skips(trace)
    rules = [_forbidden(case, trace), _counts(case, trace, mode), _order(case, trace)]
    rules += [_dimensions(case, trace), architecture_findings(case, trace, mode)]
    rules += [_shared_stage(case, trace)]
    return next(filter(None, map(list, rules)), [])


def _without_augmentation(case: ModelCase, trace: Trace) -> Trace:
    """What torchvision's transforms do to the input, before any weight, counts as no layer."""
    learned = after(trace, lambda operation: bool(operation.parameters))
    operations = list(trace.operations)
    for index, operation in on_path(trace):
        on_input = index not in learned and not operation.parameters
        if on_input and operation.at in case.structure.transforms:
            operations[index] = operation.replace(kinds=())
    return Trace(operations=tuple(operations))


def _forbidden(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    last = case.left_to_logits(trace)
    for index, operation in on_path(trace):
        is_activation = {LayerKind.ACTIVATION, LayerKind.SOFTMAX}.intersection(operation.kinds)
        if is_activation and index in last:
            continue  # `logits` reports these
        if kind := next((k for k in case.task.layers.forbid if k in operation.kinds), None):
            yield Finding.of(
                f"forbidden {NOUNS[kind]}",
                operation.at or case.method("forward"),
                expected=f"no {_with_example(kind)} between input and output",
                found=f"the data passes through {named(operation)}".removesuffix(","),
                hint="this task does not allow this step; read the task's description again",
            )


def _counts(case: ModelCase, trace: Trace, mode: str) -> Iterator[Finding]:
    for kind, count in case.task.layers.require.items():
        if kind is LayerKind.DROPOUT and mode == "eval":
            continue
        run = longest_run(trace, kind)
        expected = f"{_amount(count)} {_with_example(kind, count.max or count.min)}"
        expected += " between input and output"
        if len(run) < count.min:
            yield _missing(case, trace, kind, expected, f"only {len(run)}" if run else "none")
        elif count.max is not None and len(run) > count.max:
            yield Finding.of(
                f"extra {NOUNS[kind]}",
                run[count.max].at or case.method("forward"),
                expected=expected,
                found=f"{len(run)}, one after another",
                hint="follow the input through `forward`, and count each layer that it passes",
            )


def _with_example(kind: LayerKind, count: int = 1) -> str:
    noun, example = NAMES[kind]
    return f"{noun}{'s' * (count > 1)} ({example})"


def _amount(count: Count) -> str:
    if count.max is None:
        return f"at least {count.min}"
    return f"exactly {count.min}" if count.min == count.max else f"{count.min} to {count.max}"


def _order(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    order = case.task.layers.order
    if (count := found_in_order(trace, order)) < len(order):
        kind = order[count]
        found = f"no {NOUNS[kind]}" + (f" after the {NOUNS[order[count - 1]]}" if count else "")
        expected = "in this order: " + ", ".join(map(_with_example, order))
        # With the last step missing, it is the step before it that came too late.
        misplaced = order[count - 1] if count and len(longest_run(trace, kind)) > 1 else kind
        yield _missing(case, trace, misplaced, expected, found)


def _missing(case: ModelCase, trace: Trace, kind: LayerKind, expected: str, found: str) -> Finding:
    hint = MISSING_HINTS.get(kind, "a layer counts only if `forward` passes the data through it")
    miss = near_miss(case.structure, trace, kind) or _nearest_step(case, trace, kind, hint)
    at, cause, hint = miss or (None, "", hint)
    return Finding.of(
        f"missing {NOUNS[kind]}",
        at or case.method("forward"),
        expected=expected,
        found=f"{found}: {cause}" if cause else found,
        hint=hint,
    )


def _nearest_step(case: ModelCase, trace: Trace, kind: LayerKind, hint: str) -> NearMiss | None:
    """The step on the path that is in the wrong place, or that the missing one belongs beside."""
    operations = [operation for _, operation in on_path(trace)]
    maps = list(filter(is_map, operations))
    alike = [operation for operation in operations if kind in operation.kinds]
    if not maps or kind is LayerKind.SKIP:
        return None
    if len(alike) > len(longest_run(trace, kind)) and is_map(alike[-1]):
        cause = f"this `{alike[-1].name}` repeats an earlier layer, or runs beside it"
        hint = "layers count only if they follow one another and have different weights"
        return NearMiss(alike[-1].at, cause, hint)
    if alike and not is_map(alike[0]) and kind in case.task.layers.order:
        is_early = operations.index(alike[0]) < operations.index(maps[0])
        place = "before the first" if is_early else "after the last"
        if is_early or operations.index(alike[0]) > operations.index(maps[-1]):
            cause = f"`{alike[0].name}` comes {place} layer with weights"
            return NearMiss(alike[0].at, cause, "the order matters: where does this step belong?")
    if alike:
        return NearMiss(alike[-1].at, "", hint)
    unstrided = [operation for operation in maps if set(operation.stride or ()) == {1}]
    if kind is LayerKind.DOWNSAMPLING and unstrided:
        return stride_one(case.structure, unstrided[-1])._replace(hint=hint)
    if kind in (LayerKind.NONLINEARITY, LayerKind.ACTIVATION) and len(maps) > 1:
        is_linear = not longest_run(trace, LayerKind.NONLINEARITY)
        between = "only linear steps lie" if is_linear else "no activation lies"
        cause = f"{between} between this `{maps[1].name}` and the layer before it"
        return NearMiss(maps[1].at, cause, hint)
    return NearMiss(maps[0].at, f"the first layer with weights is this `{maps[0].name}`", hint)


def _shared_stage(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    """A formula says whether stages share weights. `parameters` also reports a layer left over."""
    if not case.task.layers.stages or case.task.parameters:
        return
    all_used = all(parameter.on_path for parameter in case.structure.parameters)
    if all_used and (operation := repeated_layer(trace)):
        yield Finding.of(
            "layer used twice",
            operation.at or case.method("forward"),
            expected="each layer that the task describes has its own weights",
            found=f"this `{operation.name}` uses the same weights as an earlier one",
            hint="calling a layer again does not make a new one. How many does `__init__` make?",
        )


def _dimensions(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    wanted = case.task.layers.dimensions
    for _, operation in on_path(trace) if wanted else ():
        axes = len(operation.kernel or ()) or wanted
        if LayerKind.CONVOLUTION in operation.kinds and axes != wanted:
            yield Finding.of(
                "convolution over the wrong axes",
                operation.at,
                expected=f"convolutions that move along {wanted} axes",
                found=f"`{operation.name}` moves along {axes}",
                hint="the `2d` in `nn.Conv2d` counts the axes after the channels of a sample",
            )
