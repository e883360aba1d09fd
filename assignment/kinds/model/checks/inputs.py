"""`causality`, `padding` and `arguments`: what a model may read of its inputs, and do to them."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Blocked
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.overfit import deciding_fit
from assignment.kinds.model.evidence import MISSING_DEPENDENCES, Dependence, InputChange
from assignment.spec.result import Finding


def causality(case: ModelCase) -> Iterator[Finding]:
    fault = next((each for each in case.running.dependences if each.on != "padding"), None)
    if fault and fault.on in ("other samples", "last call") and case.structure.mixes_samples:
        raise Blocked  # `shape` has said so
    is_blind = fault and fault.on in MISSING_DEPENDENCES
    if is_blind and case.structure.not_finite and _fails_to_learn(case):
        raise Blocked  # a NaN follows no input, and `overfit` says where it comes from
    if fault:
        yield _not_causal(case, fault)


def _fails_to_learn(case: ModelCase) -> bool:
    return "overfit" in case.task.checks and not deciding_fit(case).halved


def _not_causal(case: ModelCase, fault: Dependence) -> Finding:
    token = "token" if case.task.call_spec().last_tokens is not None else "input"
    output, cause = f"the output at position {fault.position}", _first_shown(fault)
    mistake, expected, found, hint = {
        "later": (
            "sees later positions",
            f"no position's output depends on a later {token}",
            f"{output} changes when only the {token} at position {fault.source} changes{cause}",
            "which positions does this step combine? Does it do the same in both modes?",
        ),
        "other samples": (
            "samples affect each other",
            "the output for a sample depends only on that sample",
            f"it changes when the other samples in the batch change{cause}",
            "over which axes does this step work? They must not include the batch, or time",
        ),
        "last call": (
            "keeps a state between calls",
            "the output for a sample depends only on that sample",
            "the model stores a result, and uses it again for the next batch",
            "each call gets new sequences. Which state should they start from?",
        ),
        "not its own": (
            f"ignores its own {token}",
            f"each position's output depends on its own {token}",
            f"{output} stays the same when the {token} there changes",
            "a position may see itself. Is your mask or your shift wrong by one?",
        ),
    }.get(fault.on) or (
        "ignores earlier positions",
        f"a position's output depends on some earlier {token}s too",
        f"most positions give the same output, whatever {token}s come before them",
        "which step of your model moves information from one position to another?",
    )
    at, found = fault.culprit.at or case.method("forward"), f"in {fault.mode} mode, {found}"
    return Finding.of(mistake, at, expected=expected, found=found, hint=hint)


def _first_shown(fault: Dependence) -> str:
    operation = fault.culprit.operation
    return f". This first shows in the result of `{operation}`" if operation else ""


def padding(case: ModelCase) -> Iterator[Finding]:
    if fault := next((each for each in case.running.dependences if each.on == "padding"), None):
        expected = "the output does not depend on the values at padded positions"
        found = "it changes when only those values change" + _first_shown(fault)
        hint = "the mask is true at real positions. Does each step that mixes positions use it?"
        if fault.by_amount:
            expected = "the output does not depend on how much padding there is"
            found = "the same sample gives another output when it has more padding"
            hint = "zeros are still positions. Does a mean count them? Does an RNN read them?"
        at, found = fault.culprit.at or case.method("forward"), f"in {fault.mode} mode, {found}"
        yield Finding.of(
            "padding affects the output", at, expected=expected, found=found, hint=hint
        )


def arguments(case: ModelCase) -> Iterator[Finding]:
    if case.running and (change := case.section(InputChange)).changed:
        operation = change.culprit.operation
        yield Finding.of(
            "changes its input",
            change.culprit.at or case.method("forward"),
            expected="`forward` leaves its arguments as they were",
            found=f"`{change.changed}` is different after the call"
            + (f", because `{operation}` works in place" if operation else ""),
            hint="the caller still needs its tensor. Which steps make a new one, and which do not?",
        )
