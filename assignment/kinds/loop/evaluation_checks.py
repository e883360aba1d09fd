"""The checks of an evaluation loop."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Check, first
from assignment.kinds.loop.case import LoopCase, events
from assignment.spec.result import Finding


def result(case: LoopCase) -> list[Finding]:
    wrong = first(case.failures()) or first(map(case.wrong_result, case.runs))
    return wrong or first(case.device_faults())


def mode(case: LoopCase) -> Iterator[Finding]:
    passes = (event for run in case.runs for event in events(run, "forward"))
    if wrong := next((event for event in passes if event.training), None):
        finding = case.finding(
            "wrong mode",
            "the model is in eval mode while it is measured",
            "it ran in train mode",
            "dropout and batch norm depend on the mode. Set the mode of the whole model",
            wrong.at,
        )
        yield case.blame_uncalled("eval", finding)


def gradients(case: LoopCase) -> Iterator[Finding]:
    passes = (event for run in case.runs for event in events(run, "forward"))
    if any(run.weights != "unchanged" for run in case.runs):
        yield case.finding(
            "changes weights",
            "the same weights after measuring as before",
            "the weights changed",
            "the model must not learn while you measure it",
        )
    elif tracked := next((event for event in passes if event.tracked), None):
        yield case.finding(
            "tracks gradients",
            "no gradients are recorded",
            "autograd recorded this call",
            "`eval()` does not turn autograd off. `detach()` on the output is too late",
            tracked.at,
        )
    elif any(run.left_frozen for run in case.runs):
        yield case.finding(
            "left frozen",
            "the model can still be trained afterwards",
            "gradients were still turned off after the function returned",
            "turn gradients off only for one block of code",
        )


CHECKS: dict[str, Check[LoopCase]] = {
    "result": Check("the result is right, and every sample counts equally", result),
    "mode": Check("the model is measured in eval mode", mode),
    "gradients": Check("no gradient is recorded and no weight changes", gradients),
}
