"""The checks of a training loop. Its final weights give the verdict, and its events the cause."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Blocked, Check, first
from assignment.kinds.loop.case import LoopCase, events
from assignment.kinds.loop.evidence import LoopRun
from assignment.spec.records import Location
from assignment.spec.result import Finding

Slip = tuple[str, Location | None, str, str]  # mistake, place, what was found, hint


def updates(case: LoopCase) -> Iterator[Finding]:
    if failure := next(case.failures(), None):
        yield failure
    elif run := next((run for run in case.runs if run.weights != "trained"), None):
        mistake, at, found, hint = _missing_step(run) or _bad_gradient(run) or _other_slip(run)
        expected = "one update for each batch, with only the gradients of that batch"
        finding = case.finding(mistake, expected, found, hint, at)
        yield case.blame_uncalled("zero_grad|backward|step", finding)
    else:
        yield from case.device_faults()


def mode(case: LoopCase) -> Iterator[Finding]:
    for run in case.runs:
        # Only passes that are learned from count: a look in eval mode does no harm.
        passes = [(event.training, event.forward_at) for event in events(run, "backward")]
        passes = passes or [(event.training, event.at) for event in events(run, "forward")]
        for training, at in passes:
            if not training:
                finding = case.finding(
                    "wrong mode",
                    "the model is in train mode while it learns",
                    "it ran in eval mode",
                    "a model keeps its last mode. It may arrive here in eval mode",
                    at,
                )
                yield case.blame_uncalled("train", finding)
                return


def result(case: LoopCase) -> list[Finding]:
    findings = first(map(case.wrong_result, case.runs))
    if findings and any(updates(case)):
        raise Blocked  # wrong updates give other losses
    return findings


def _missing_step(run: LoopRun) -> Slip | None:
    if events(run, "step"):
        return None
    last = (events(run, "backward") or events(run, "forward"))[-1].at
    if run.weights == "unchanged":
        found = "the optimiser was never used to update the weights"
        return "no step", last, found, "`backward` only computes gradients. What uses them?"
    found = "the weights changed, but not by the optimiser that your function gets"
    return "optimizer unused", last, found, "use the optimiser from the arguments"


def _bad_gradient(run: LoopRun) -> Slip | None:
    steps, backwards = events(run, "step"), events(run, "backward")
    if not backwards:
        found = "`step` ran, but no gradient was computed"
        return "no backward", steps[0].at, found, "which call computes the gradients?"
    if len(steps) != len(run.batches):
        return None
    index, step = next(
        ((i, e) for i, e in enumerate(run.events) if e.gradient not in (None, "fresh")), (0, None)
    )
    if step is None:
        return None
    earlier = [event for event in run.events[:index] if event.kind != "forward"]
    backward = next((event for event in reversed(earlier) if event.kind == "backward"), None)
    if backward is None:
        found = "`step` ran before the gradients of this batch were computed"
        return "step before backward", step.at, found, "what must happen just before `step`?"
    if step.gradient == "accumulated":
        found = "the gradients of this batch were added to those of the previous batch"
        return "no zero grad", backward.at, found, "what clears the old gradients, and how often?"
    if step.gradient == "none":
        at = earlier[-1].at if earlier[-1].kind == "zero_grad" else step.at
        found = "the gradients were cleared before the optimiser used them"
        return "cleared before step", at, found, "what must happen just before `step`?"
    found = "the gradients do not come from the given loss function on this batch"
    hint = "give the model's output and the labels to the loss function. Do not change them"
    return "wrong gradient", backward.at, found, hint


def _other_slip(run: LoopRun) -> Slip:
    steps, due = events(run, "step"), len(run.batches)
    if len(steps) == due:
        found = "the gradients were right, but the final weights are wrong"
        return "wrong weights", steps[0].at, found, "do not change the optimiser's settings"
    found = f"{len(steps)} update{'s' * (len(steps) != 1)} for {due} batches"
    if len(events(run, "forward")) < due:
        return "stops early", run.at, found, "does the loop skip a batch, or end too soon?"
    return "wrong step count", steps[0].at, found, "which lines must run once for each batch?"


CHECKS: dict[str, Check[LoopCase]] = {
    "updates": Check("each batch gives one update, from its own gradients", updates),
    "mode": Check("the model learns in train mode", mode),
    "result": Check("the mean loss is returned", result),
}
