"""`logits`: the output is what the loss function expects, and is the same on every eval call."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.paths import after, named, on_path
from assignment.kinds.model.evidence import Trace
from assignment.spec.layers import LayerKind
from assignment.spec.result import Finding

RAW = "raw scores (logits), which can be any real number"


def findings(case: ModelCase) -> Iterator[Finding]:
    structure = case.running
    wants_logs = case.task.returns == "log_probabilities"
    if wants_logs and not structure.log_probabilities:
        yield _not_logs(case, next(iter(structure.traces.values())))
    else:
        for trace in structure.traces.values():
            yield from _output_activations(case, trace, wants_logs)
    if structure.nan_when_tested:
        yield Finding.of(
            "NaN in eval mode",
            (structure.not_finite and structure.not_finite.at) or case.method("forward"),
            expected="real numbers, also after `model.eval()` and under `torch.no_grad()`",
            found="there, the output holds NaN",
            hint="0 / 0 is NaN, and so is a softmax over a row that a mask hides completely",
        )
    if varies := structure.varies:
        culprit = f", because `{varies.operation}` is random" if varies.operation else ""
        yield Finding.of(
            "random in eval mode",
            varies.at or case.method("forward"),
            expected="in eval mode, the same input gives the same output",
            found=f"two calls gave different scores{culprit}",
            hint="this step must be off after `model.eval()`; how can it know the model's mode?",
        )


def _output_activations(case: ModelCase, trace: Trace, wants_logs: bool) -> Iterator[Finding]:
    last = case.left_to_logits(trace)
    after_softmax = after(trace, lambda operation: LayerKind.SOFTMAX in operation.kinds)
    for index, operation in on_path(trace):
        if case.task.is_classifier and index in last and index in after_softmax:
            continue
        if not case.task.is_classifier and index not in last:
            continue  # a free design may use a softmax anywhere but at its end
        asked_for = wants_logs and index in last and operation.function == "log_softmax"
        if LayerKind.SOFTMAX in operation.kinds and not asked_for:
            yield Finding.of(
                "softmax in the model",
                operation.at,
                expected="one log-softmax, at the very end" if wants_logs else RAW,
                found=f"{named(operation)} is applied on the way to the output",
                hint="what does the loss function (`nn.CrossEntropyLoss`) already do to its input?",
            )
        elif LayerKind.ACTIVATION in operation.kinds and index in last:
            yield Finding.of(
                "activation on the output",
                operation.at,
                expected=RAW + (", as the input of the log-softmax" if wants_logs else ""),
                found=f"{named(operation)} is applied after the last layer with weights",
                hint="this step limits or changes the scores; where do activations belong?",
            )


def _not_logs(case: ModelCase, trace: Trace) -> Finding:
    steps = [op for _, op in on_path(trace) if LayerKind.SOFTMAX in op.kinds]
    last = (trace.operations[index] for index in sorted(case.left_to_logits(trace)))
    steps += [operation for operation in last if LayerKind.ACTIVATION in operation.kinds]
    found = f"after `{steps[0].name}`, they do not add up to 1" if steps else "raw scores"
    return Finding.of(
        "not log-probabilities",
        (steps[0].at if steps else None) or case.method("forward"),
        expected="log-probabilities: the exponentials of each row add up to 1",
        found=found,
        hint="what does `nn.NLLLoss` take as its input? Which axis (`dim`) holds the classes?",
    )
