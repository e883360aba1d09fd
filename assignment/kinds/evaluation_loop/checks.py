from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Check
from assignment.kinds.loop.case import LoopCase, events
from assignment.spec.result import Finding


def result(case: LoopCase) -> Iterator[Finding]:
    finding = next(case.failures(), None)
    if finding := finding or next(filter(None, map(case.wrong_result, case.runs)), None):
        yield finding


def mode(case: LoopCase) -> Iterator[Finding]:
    passes = (event for run in case.runs for event in events(run, "forward"))
    if wrong := next((event for event in passes if event.training), None):
        yield case.finding(
            "wrong mode",
            "the model in eval mode while it is measured",
            "it ran in train mode",
            "dropout and batch normalisation would change the result; switch every layer over",
            wrong.at,
        )


def gradients(case: LoopCase) -> Iterator[Finding]:
    passes = (event for run in case.runs for event in events(run, "forward"))
    if any(run.weights != "unchanged" for run in case.runs):
        yield case.finding(
            "changes weights",
            "the same weights after measuring as before",
            "they changed",
            "a model must not learn from the data that it is measured on",
        )
    elif tracked := next((event for event in passes if event.tracked), None):
        yield case.finding(
            "tracks gradients",
            "no gradients to be recorded",
            "autograd recorded this call",
            "eval mode does not switch autograd off, and detaching the output comes too late",
            tracked.at,
        )
    elif any(run.left_frozen for run in case.runs):
        yield case.finding(
            "left frozen",
            "training to be possible again afterwards",
            "gradients were still switched off after the function returned",
            "switch them off for a block of code, not for good",
        )


CHECKS: dict[str, Check[LoopCase]] = {
    "result": Check("every sample counts equally in the result", result),
    "mode": Check("the model is measured in eval mode", mode),
    "gradients": Check("no gradient is tracked and no weight changes", gradients),
}
