"""`layers`: the path holds the operations that the task requires, and none that it forbids."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.paths import longest_run, matched, named, on_path, trailing
from assignment.kinds.model.checks.stages import stage_findings
from assignment.kinds.model.contract import Count
from assignment.kinds.model.evidence import Operation, Trace
from assignment.spec.layers import LayerKind
from assignment.spec.result import Finding

NOUNS = {
    LayerKind.AFFINE: "affine map",
    LayerKind.CONVOLUTION: "convolution",
    LayerKind.NONLINEARITY: "nonlinearity",
    LayerKind.ACTIVATION: "activation",
    LayerKind.NORMALISATION: "normalisation",
    LayerKind.POOLING: "pooling step",
    LayerKind.DOWNSAMPLING: "downsampling step",
    LayerKind.DROPOUT: "dropout",
    LayerKind.SOFTMAX: "softmax",
}
MISSING_HINTS = {
    LayerKind.NONLINEARITY: "what can a stack of affine maps compute that a single one cannot?",
    LayerKind.DOWNSAMPLING: "losing a border is not downsampling: the grid must become coarser",
}


def findings(case: ModelCase) -> Iterator[Finding]:
    """One mistake can break several rules, so only the first broken rule is reported."""
    for mode, trace in case.running.traces.items():
        rules = [_forbidden(case, trace), _counts(case, trace, mode), _order(case, trace)]
        rules += [_dimensions(case, trace), stage_findings(case, trace, mode)]
        for rule in rules:
            if found := list(rule):
                note = " (in train mode)" if mode == "train" and not case.task.layers.stages else ""
                yield from (finding.with_note(note) for finding in found)
                return


def _forbidden(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    last = trailing(trace)
    for index, operation in on_path(trace):
        if index in last and {LayerKind.ACTIVATION, LayerKind.SOFTMAX}.intersection(
            operation.kinds
        ):
            continue  # `logits` reports these
        if kind := next((k for k in case.task.layers.forbid if k in operation.kinds), None):
            yield Finding.of(
                f"forbidden {NOUNS[kind]}",
                operation.at or case.method("forward"),
                expected=f"no {NOUNS[kind]} between input and output",
                found=f"the data passes through {named(operation)}".removesuffix(","),
                hint="the task is about what a model can do without it; reread the contract",
            )


def _counts(case: ModelCase, trace: Trace, mode: str) -> Iterator[Finding]:
    for kind, count in case.task.layers.require.items():
        if kind is LayerKind.DROPOUT and mode == "eval":
            continue
        run = longest_run(trace, kind)
        expected = f"{_amount(count)} {NOUNS[kind]}{'s' * ((count.max or count.min) > 1)}"
        expected += " between input and output"
        if len(run) < count.min:
            yield _missing(case, trace, kind, expected, f"{len(run)} in a row" if run else "none")
        elif count.max is not None and len(run) > count.max:
            yield Finding.of(
                f"extra {NOUNS[kind]}",
                run[count.max].at or case.method("forward"),
                expected=expected,
                found=f"{len(run)}, one after another",
                hint="count the steps that the input passes through, not the layers you define",
            )


def _amount(count: Count) -> str:
    if count.max is None:
        return f"at least {count.min}"
    return f"exactly {count.min}" if count.min == count.max else f"{count.min} to {count.max}"


def _order(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    order = case.task.layers.order
    if (count := matched(trace, order)) < len(order):
        kind = order[count]
        found = f"no {NOUNS[kind]}" + (f" after the {NOUNS[order[count - 1]]}" if count else "")
        expected = "in this order: " + ", ".join(NOUNS[kind] for kind in order)
        # With the last step missing, it is the step before it that came too late.
        misplaced = order[count - 1] if count and len(longest_run(trace, kind)) > 1 else kind
        yield _missing(case, trace, misplaced, expected, found)


def _missing(case: ModelCase, trace: Trace, kind: LayerKind, expected: str, found: str) -> Finding:
    at = case.method("forward")
    hint = MISSING_HINTS.get(kind, "only the steps that the input really passes through count")
    if dropped := _dropped(trace, kind):
        at, found = dropped.at or at, f"{found}: the result of `{dropped.name}` is never used"
        hint = "most operations return a new tensor and leave their argument as it was"
    elif elsewhere := next((op for _, op in on_path(trace) if kind in op.kinds), None):
        at = elsewhere.at or at
    return Finding.of(f"missing {NOUNS[kind]}", at, expected=expected, found=found, hint=hint)


def _dropped(trace: Trace, kind: LayerKind) -> Operation | None:
    return next((op for op in trace.operations if not op.on_path and kind in op.kinds), None)


def _dimensions(case: ModelCase, trace: Trace) -> Iterator[Finding]:
    wanted = case.task.layers.dimensions
    for _, operation in on_path(trace) if wanted else ():
        axes = len(operation.kernel or ()) or wanted
        if LayerKind.CONVOLUTION in operation.kinds and axes != wanted:
            yield Finding.of(
                "convolution over the wrong axes",
                operation.at,
                expected=f"convolutions that slide along {wanted} axes",
                found=f"`{operation.name}` slides along {axes}",
                hint="how many spatial axes does one sample have?",
            )
