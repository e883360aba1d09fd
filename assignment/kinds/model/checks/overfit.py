"""`overfit`: the loss reaches every weight, and falls to half on a small sample."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Blocked, Unseen
from assignment.kinds.common.crashes import crash_finding
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.evidence import (
    Culprit,
    Fit,
    Operation,
    Overfit,
    OwnGradients,
    OwnOverfit,
)
from assignment.spec.result import Finding

TRAINABLE = "the model can be trained: `forward` runs, and then `loss.backward()`"


def findings(case: ModelCase) -> Iterator[Finding]:
    parameters = case.running.parameters
    fit = deciding_fit(case)
    if "gradients" in case.task.checks and case.section(OwnGradients).fault == fit:
        raise Blocked
    if fit.unreached:
        yield cut_off(case, fit)
    elif fit.halved:
        return
    elif any(not parameter.registered for parameter in parameters):
        raise Blocked
    elif fit.crash:
        yield crash_finding(fit.crash, TRAINABLE, case.method("forward"))
    elif _is_explained(case):
        raise Blocked
    else:
        yield _stalled(case, fit)


def deciding_fit(case: ModelCase) -> Fit:
    """The training that counts: the child's if it failed, and otherwise the verifier's.

    A child's success is believed only if the verifier could not train the recording.
    """
    own = case.section(OwnOverfit).fit
    if own and not own.halved:
        return own
    if fit := case.section(Overfit).fit or own:
        return fit
    raise Unseen


def _final_steps(case: ModelCase) -> list[Operation]:
    traces = case.structure.traces.values()
    return [operation for trace in traces for operation in trace.operations if operation.is_final]


def _is_explained(case: ModelCase) -> bool:
    """Whether `gradients` or `logits` names the step that keeps a free design from learning."""
    return bool(
        case.structure.gradient_stop or ("logits" in case.task.checks and _final_steps(case))
    )


def cut_off(case: ModelCase, fit: Fit, whom: str = "every trainable parameter") -> Finding:
    cut = fit.cut or Culprit()
    layers = dict.fromkeys(f"`{name.rsplit('.', 1)[0]}`" for name in fit.unreached)
    cause = f", because `{cut.operation}` stops it" if cut.operation else ""
    hint = "`loss.backward()` follows the history of each tensor; which step loses that history?"
    if cut.operation == "tensor":
        cause = ", because `torch.tensor` makes a new tensor that has no history"
        hint = "the result of a layer is already a tensor; does it need to be copied?"
    return Finding.of(
        "gradient cut off",
        cut.at or case.method("forward"),
        expected=f"`loss.backward()` gives a gradient to {whom}",
        found=f"no gradient arrives at {', '.join(list(layers)[:4])}{cause}",
        hint=hint,
    )


def _stalled(case: ModelCase, fit: Fit) -> Finding:
    mistake, at = "does not learn", case.method("forward")
    hint = "look for a step that gives the same values for all samples, or a gradient of zero"
    if final := _final_steps(case):
        at, hint = final[0].at or at, "which values can this last step give? Which are needed?"
    not_finite = case.structure.not_finite
    if not_finite or fit.first_loss is None or fit.best_loss is None:
        mistake, found = "loss is not finite", "the loss is NaN or infinite before any training"
        hint = "look for a division by zero, `log` or `sqrt` of a negative number, or a huge value"
        if not_finite and not_finite.operation:
            at = not_finite.at or at
            found = f"before any training, `{not_finite.operation}` gives NaN or infinite values"
            if case.task.probes_dependence:
                hint += ". With a mask: `0 * inf` is NaN, and so is a softmax of only `-inf`"
    else:
        found = (
            f"the loss started at {fit.first_loss:.2f} and never went below {fit.best_loss:.2f}, "
            "with any learning rate that was tried"
        )
        if fit.constant_start:
            mistake, at = "weights start equal", fit.constant_start.at or at
            hint = "if all the weights of a layer start at one value, what gradient does each get?"
    samples = "128" if case.task.is_classifier else "a few"
    expected = f"the training loss on {samples} samples falls to half of its first value"
    return Finding.of(mistake, at, expected=expected, found=found, hint=hint)
