"""`overfit`: the loss reaches every weight, and falls to half on a small sample."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Blocked
from assignment.kinds.common.crashes import crash_finding
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.evidence import Culprit, Overfit
from assignment.spec.result import Finding


def findings(case: ModelCase) -> Iterator[Finding]:
    parameters = case.running.parameters
    overfit = case.section(Overfit)
    first, best = overfit.first_loss, overfit.best_loss
    if overfit.unreached:
        yield _cut_off(case, overfit)
    elif first is not None and best is not None and best <= first / 2 and not overfit.crash:
        return
    elif any(not parameter.registered for parameter in parameters):
        raise Blocked
    elif overfit.crash:
        expected = "the model can be trained: forward, then backward"
        yield crash_finding(overfit.crash, expected, case.method("forward"))
    else:
        yield _stalled(case, overfit)


def _cut_off(case: ModelCase, overfit: Overfit) -> Finding:
    cut = overfit.cut or Culprit()
    layers = dict.fromkeys(f"`{name.rsplit('.', 1)[0]}`" for name in overfit.unreached)
    cause = f": `{cut.operation}` cuts the way back" if cut.operation else ""
    return Finding.of(
        "gradient cut off",
        cut.at or case.method("forward"),
        expected="the loss reaches every trainable parameter",
        found=f"no gradient arrives at {', '.join(list(layers)[:4])}{cause}",
        hint="autograd can only go back through steps that it was allowed to record",
    )


def _stalled(case: ModelCase, overfit: Overfit) -> Finding:
    mistake, at = "does not learn", case.method("forward")
    hint = "look for a step that wipes out the differences between samples, or their gradients"
    if overfit.first_loss is None or overfit.best_loss is None:
        mistake, found = "loss is not finite", "the loss is NaN or infinite before any training"
        hint = "look for a division by zero, a logarithm or root of a negative, or an overflow"
    else:
        found = (
            f"it went from {overfit.first_loss:.2f} to no lower than {overfit.best_loss:.2f}, "
            "at every learning rate tried"
        )
        if overfit.constant_start:
            mistake, at = "weights start equal", overfit.constant_start.at or at
            hint = "if all the weights of a layer start at one value, what gradient does each get?"
    expected = "the training loss on 128 samples falls to half"
    return Finding.of(mistake, at, expected=expected, found=found, hint=hint)
