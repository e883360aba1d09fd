"""When a kind of layer is missing from the path, find the line that was meant to be it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from assignment.kinds.common.crashes import shown
from assignment.kinds.model.checks.paths import after, is_map, on_path
from assignment.kinds.model.evidence import MadeLayer, Operation, Trace
from assignment.kinds.model.structure import Structure
from assignment.spec.layers import LayerKind
from assignment.spec.records import Location

# The files of `torch.nn.modules` whose layers can be of each kind.
FAMILIES = {
    LayerKind.AFFINE: ("linear",),
    LayerKind.CONVOLUTION: ("conv",),
    LayerKind.EMBEDDING: ("sparse",),
    LayerKind.NONLINEARITY: ("activation",),
    LayerKind.ACTIVATION: ("activation",),
    LayerKind.NORMALISATION: ("batchnorm", "instancenorm", "normalization"),
    LayerKind.POOLING: ("pooling",),
    LayerKind.DOWNSAMPLING: ("pooling", "pixelshuffle"),
    LayerKind.DROPOUT: ("dropout",),
}
# Parts of the names of torch calls that are usually of each kind.
ACTIVATING = ("elu", "tanh", "clamp", "clip", "threshold", "shrink", "pow", "where", "maximum")
CALLS = {
    LayerKind.NONLINEARITY: ACTIVATING,
    LayerKind.ACTIVATION: ACTIVATING,
    LayerKind.POOLING: ("pool",),
    LayerKind.DOWNSAMPLING: ("pool", "interpolate", "unshuffle"),
}
STRIDE_HINT = "the stride is how far the window moves at each step; which stride skips positions?"


class NearMiss(NamedTuple):
    at: Location | None
    cause: str  # it may hold names that the student's process reported
    hint: str  # only the kit's own words


def near_miss(structure: Structure, trace: Trace, kind: LayerKind) -> NearMiss | None:
    """A step or a layer that would be of this kind, but for one mistake."""
    return next(_near_misses(structure, trace, kind), None)


def made_at(structure: Structure, operation: Operation) -> Location | None:
    """The line that chose an operation's settings: where its layer was made, if it has one."""
    layer = _layer_of(structure, operation)
    weights = (each.at for i, each in enumerate(structure.parameters) if i in operation.parameters)
    return next(filter(None, weights), None) or (layer.at if layer else operation.at)


def stride_one(structure: Structure, operation: Operation) -> NearMiss:
    cause = f"{_name(structure, operation)} has stride 1, so it keeps every position"
    return NearMiss(made_at(structure, operation), cause, STRIDE_HINT)


def _layer_of(structure: Structure, operation: Operation) -> MadeLayer | None:
    call = operation.name.replace("_", "").removesuffix("withindices")
    layers = (each for each in structure.layers if operation.at in each.called_at)
    return next((each for each in layers if each.name.lower() == f"nn.{call}"), None)


def _name(structure: Structure, operation: Operation) -> str:
    layer = _layer_of(structure, operation)
    return f"`{layer.name if layer else operation.name}`"


def _near_misses(structure: Structure, trace: Trace, kind: LayerKind) -> Iterator[NearMiss]:
    """Yield the possible causes, with the most certain ones first."""
    calls = CALLS.get(kind, ())
    alike = {
        index: operation
        for index, operation in enumerate(trace.operations)
        if kind in operation.kinds or any(call in operation.name for call in calls)
    }
    read = {index for operation in trace.operations for index in operation.inputs}
    for index, operation in alike.items():
        if not operation.on_path and (kind in operation.kinds or index not in read):
            yield NearMiss(
                operation.at,
                f"the result of {_name(structure, operation)} is never used",
                "this call returns a new tensor and does not change its argument; "
                "where does the new tensor go?",
            )
    for index, operation in alike.items():
        if operation.on_path and not (_leads_to(trace, index, kind) or _grows(trace, operation)):
            yield _without_effect(structure, trace, index, kind)

    layers = [each for each in structure.layers if each.family in FAMILIES.get(kind, ())]
    for layer in layers:
        if not layer.called_at and layer.name != "nn.Identity":
            yield NearMiss(
                layer.at,
                f"this `{layer.name}` is made, but it is never called on the data",
                "making a layer does not apply it; which layers does `forward` call?",
            )
    used = {operation.at for _, operation in on_path(trace) if kind in operation.kinds}
    for layer in layers if kind is LayerKind.DROPOUT else ():
        if not used.intersection(layer.called_at):
            yield NearMiss(
                layer.at,
                f"this `{layer.name}` drops nothing: its rate `p` is 0, or it is switched off",
                "in train mode, dropout must set some values to zero; check its arguments",
            )
    for layer in structure.layers:
        if layer.name == "nn.Identity" and calls is ACTIVATING and not used:
            yield NearMiss(
                layer.at,
                "`nn.Identity` returns its input unchanged",
                "the graph of an activation function is not one straight line",
            )


def _leads_to(trace: Trace, start: int, kind: LayerKind) -> bool:
    """Whether an operation is of this kind, or is the first of several calls that together are."""
    steps = {start}
    for index, operation in on_path(trace):
        if steps.intersection(operation.inputs) and not is_map(operation):
            steps.add(index)
    return any(kind in trace.operations[index].kinds for index in steps)


def _grows(trace: Trace, operation: Operation) -> bool:
    """Upsampling has the names of the calls that downsample, but was not meant to."""
    sizes = [math.prod(trace.operations[index].shape) for index in operation.inputs]
    return bool(sizes) and math.prod(operation.shape) > max(sizes)


def _without_effect(structure: Structure, trace: Trace, index: int, kind: LayerKind) -> NearMiss:
    operation = trace.operations[index]
    name, at = _name(structure, operation), made_at(structure, operation)
    if operation.name == "leaky_relu":
        return NearMiss(
            at,
            f"{name} has a negative slope of 1 (or `True`), so it returns its input unchanged",
            "what is the first argument of `nn.LeakyReLU`? Python counts `True` as 1",
        )
    if CALLS[kind] is ACTIVATING:
        return NearMiss(
            at,
            f"with these arguments, {name} is linear, so it has no effect as an activation",
            "the graph of an activation function is not one straight line; check its arguments",
        )
    if kind is LayerKind.DOWNSAMPLING and operation.stride:
        if max(operation.stride) == 1:
            return stride_one(structure, operation)
        if index in after(trace, lambda each: LayerKind.AFFINE in each.kinds):
            return NearMiss(
                operation.at,
                f"{name} comes after an affine map (`nn.Linear`), where the data is no image",
                "an affine map mixes the positions. Where does your model still have an image?",
            )
    return NearMiss(
        at,
        f"{name} gives {shown(operation.shape)}, and does not combine or skip any positions",
        "compare the height and width before and after this step",
    )
