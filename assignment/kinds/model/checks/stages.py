"""One stage of a fixed architecture: whether an operation meets it, and what it is called."""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass, replace
from typing import TypeVar

from assignment.kinds.common.crashes import shown
from assignment.kinds.model.contract import JOINS, StageSpec
from assignment.kinds.model.evidence import Operation
from assignment.spec.layers import LayerKind
from assignment.spec.records import Shape

STAGED = (
    LayerKind.CONVOLUTION,
    LayerKind.AFFINE,
    LayerKind.EMBEDDING,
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
class FoundStage:
    """A stage of the student's model. It may be one that no `StageSpec` could name."""

    op: str
    operation: Operation
    shape: Shape
    function: str | None = None
    kernel: Shape | None = None
    stride: Shape | None = None
    rate: float | None = None
    dilation: Shape | None = None
    bypassed: bool = False  # some data skips the stage before it

    def continued_by(self, later: FoundStage) -> FoundStage | None:
        """The two as one stage, if they are calls of one pooling that is written by hand."""
        by_hand = self.stride is None and later.stride is None
        return self.pooled_with(replace(later, bypassed=False)) if by_hand else None

    def pooled_with(self, later: FoundStage) -> FoundStage | None:
        """The two as one pooling, if the later one joins whole windows of this one."""
        alike = self.op == later.op == "pooling" and self.function == later.function
        if not alike or self.stride not in (None, self.kernel):
            return None
        kernel, stride = _product(self.kernel, later.kernel), _product(self.stride, later.stride)
        return replace(
            later, kernel=kernel, stride=stride, dilation=self.dilation or later.dilation
        )

    @classmethod
    def of(cls, operation: Operation) -> FoundStage | None:
        if (kind := next((kind for kind in STAGED if kind in operation.kinds), None)) is None:
            return None
        settings = operation.function, operation.kernel, operation.stride, operation.rate
        return cls(kind.value, operation, operation.shape[1:], *settings, operation.dilation)


StageT = TypeVar("StageT", StageSpec, FoundStage)


def _product(sizes: Shape | None, others: Shape | None) -> Shape | None:
    return tuple(map(operator.mul, sizes or (), others or ())) or None


def one_relu(stage: StageT, later: StageT) -> StageT | None:
    """A ReLU changes nothing in the result of another, unless some data has skipped that one."""
    is_bypassed = isinstance(later, FoundStage) and later.bypassed
    return stage if stage.function == later.function == "relu" and not is_bypassed else None


def commutes(before: StageSpec | FoundStage, activation: StageSpec | FoundStage) -> bool:
    if before.op == "dropout":
        return activation.function in SCALING
    return before.op == "pooling" and before.function == "max" and activation.function in RISING


def meets(found: FoundStage, wanted: StageSpec) -> bool:
    if found.bypassed or found.op != wanted.op or wanted.function not in (None, found.function):
        return False
    if wanted.op == "dropout":
        is_right = not wanted.rate or (has_rate(found, wanted) and not found.operation.changes_mean)
        return is_right and found.function == "elements"
    if wanted.op == "activation":  # it keeps its shape, which the stages beside it settle
        return True
    axes = len(wanted.shape or found.shape) - 1
    return (
        _same_shape(found.shape, wanted.shape)
        and _same_sizes(found.kernel, wanted.kernel, axes)
        and _same_sizes(found.stride, wanted.stride, axes)
        and not (wanted.kernel and found.dilation)
    )


def has_rate(found: FoundStage, wanted: StageSpec) -> bool:
    return abs((wanted.rate or 0) - (found.rate or 0)) < RATE_TOLERANCE + found.operation.rate_error


def _same_shape(found: Shape | None, wanted: Shape | None) -> bool:
    if wanted is None or found == wanted:
        return True
    # Written by hand, a stage can hold the same values along other axes.
    return len(found or ()) != len(wanted) and math.prod(found or ()) == math.prod(wanted)


def _same_sizes(found: Shape | None, wanted: Shape | None, axes: int) -> bool:
    if not found or not wanted:
        return True
    if len(wanted) == 1:
        wanted *= min(axes, len(found)) or len(found)
    # A window of (1, 2, 2) is one of (2, 2). Torch itself runs a 1D pooling as a 2D one.
    return found == (1,) * (len(found) - len(wanted)) + wanted


def worded(spec: StageSpec | FoundStage) -> str:
    if spec.op in JOINS:
        shape = f", {shown(spec.shape)}" if spec.shape else ""
        return f"the {JOINS[spec.op]} of the branches{shape}"
    words = " ".join(filter(None, [spec.function, spec.op])).removeprefix("elements ")
    words += " map (`nn.Linear`)" * (spec.op == "affine")
    if spec.op == "activation":
        return words if spec.function or isinstance(spec, StageSpec) else "another activation"
    if spec.op == "dropout":
        words = words.replace("channels dropout", "dropout of whole channels")
        return f"{words} with p={spec.rate:g}" if spec.rate else words
    details = [f"with output {shown(spec.shape)}"] if spec.shape else []
    details += [f"kernel {shown(spec.kernel)}"] if spec.kernel else []
    details += [f"stride {shown(spec.stride)}"] if spec.stride else []
    if isinstance(spec, FoundStage) and spec.dilation:
        details.append(f"dilation {shown(spec.dilation)}")
    return " ".join([words, ", ".join(details)]).strip()
