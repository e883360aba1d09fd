"""`gradients`: the backward pass reaches every trainable parameter and every float input."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.crashes import crash_finding
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.overfit import TRAINABLE, cut_off
from assignment.kinds.model.evidence import OwnGradients
from assignment.spec.result import Finding


def findings(case: ModelCase) -> Iterator[Finding]:
    stop, fault = case.running.gradient_stop, case.section(OwnGradients).fault
    has_floats = any(not (each.tokens or each.is_mask) for each in case.task.call_spec().inputs)
    whom = "every trainable parameter" + ", and to the input" * has_floats
    if fault and fault.crash:
        yield crash_finding(fault.crash, TRAINABLE, case.method("forward"))
    elif fault:
        yield cut_off(case, fault, whom)
    elif stop:
        hint = "if the input of this step changes a little, does its result change?"
        if stop.operation == "normal":
            hint = "no gradient flows through a random draw. Can the noise be drawn on its own?"
        yield Finding.of(
            "gradient cut off",
            stop.at or case.method("forward"),
            expected=f"`loss.backward()` gives a gradient to {whom}",
            found=f"`{stop.operation}` passes back no gradient, or only zeros",
            hint=hint,
        )
