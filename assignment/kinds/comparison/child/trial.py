"""Run a scenario, which calls an answer and says what to compare, and write down what it saw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, NamedTuple

import torch
from torch import Tensor
from torch.autograd.graph import get_gradient_edge

from assignment.kinds.common.job import JobFor, TaskT
from assignment.kinds.comparison.checks.values import rounding_between
from assignment.kinds.comparison.child.arguments import Inputs
from assignment.kinds.comparison.child.draw_statistics import distribution_of, numbers_in
from assignment.kinds.comparison.child.monitor import CallMonitor
from assignment.kinds.comparison.child.results import value_of, why_unusable
from assignment.kinds.comparison.child.states import is_same, state_of
from assignment.kinds.comparison.contract import ExampleContract, Precision
from assignment.kinds.comparison.evidence import (
    MOST_SUMMARISED,
    Aspect,
    Call,
    Calls,
    Observation,
    Value,
)
from assignment.kinds.comparison.examples import SeededExample, due_examples
from assignment.learn.seeding import seed_everything
from assignment.spec.failures import Crash
from assignment.spec.records import Location
from assignment.trace.call_tracker import CallTracker
from assignment.trace.harness import Harness
from assignment.trace.tensors import as_real, default_dtype, is_dense, tensors_in
from assignment.trace.torch_private import untracked

MOST_OUTPUTS = 2000
UPSTREAM = "the gradient that `backward` is given"


class LiveObservation(NamedTuple):
    """An `Observation` whose values are still live."""

    aspect: Aspect
    name: str
    value: Any
    at: Location | None = None
    when: str = ""
    before: Any = None


Scenario = Callable[[], Iterable[LiveObservation]]


@dataclass
class TrialRun:
    """The observations up to a crash, if there was one."""

    observations: list[Observation] = field(default_factory=list)
    crash: Crash | None = None

    @property
    def values(self) -> list[Value]:
        return [each.value for each in self.observations]


def try_examples(
    answer: object, job: JobFor[ExampleContract], try_one: Callable[[SeededExample], Call]
) -> Calls:
    if unusable := why_unusable(answer, job.task.takes):
        return Calls(unusable=unusable)
    calls = []
    for seeded in due_examples(job):
        seed_everything(seeded.seed + seeded.number)
        calls.append(try_one(seeded))
    return Calls(calls=tuple(calls))


class Trial(Generic[TaskT]):
    """The runs of an answer on one example. `tracker` may be another than the harness's own."""

    def __init__(
        self,
        answer: Any,
        seeded: SeededExample,
        job: JobFor[TaskT],
        harness: Harness,
        tracker: CallTracker | None = None,
    ) -> None:
        self.answer, self.seeded, self.harness = answer, seeded, harness
        self.task, self.weight_names, self.is_solution = job.task, job.weight_names, job.is_solution
        self.monitor = CallMonitor(tracker or harness.tracker, getattr(job.task, "forbid", ()))

    def inputs(self, **options: Any) -> Inputs:
        return Inputs(self.seeded.example.inputs, self.seeded, **options)

    def as_call(self, run: TrialRun, **facts: Any) -> Call:
        return Call(
            observations=tuple(run.observations),
            crash=run.crash,
            cuts_gradient=self.monitor.cuts_gradient,
            forbidden=self.monitor.forbidden,
            **facts,
        )

    def run(self, scenario: Scenario, dtype: torch.dtype, draws: int | None = None) -> TrialRun:
        """Run with `dtype` as torch's default. With `draws`, go on to find the distributions."""
        run = TrialRun()

        def observe() -> None:
            for seen in scenario():
                with untracked():
                    run.observations.append(self._observation(seen))

        self.monitor.used_float32 = False
        with default_dtype(dtype):
            run.crash = self._attempt(observe)
            if run.crash and not run.crash.at:
                run.crash = run.crash.replace(at=self.monitor.overwritten_at(run.crash))
            if draws and run.observations and not run.crash:
                self._add_distributions(run, scenario, draws)
        if self.is_solution and dtype is torch.float64 and not (draws or run.crash):
            self._add_rounding(run, scenario)
        return run

    def run_precisely(self, scenario: Scenario, draws: int | None = None) -> TrialRun:
        """Run in float64 if the answer allows it, and otherwise in float32."""
        run = self.run(scenario, torch.float64, draws)
        return self.run(scenario, torch.float32, draws) if run.crash else run

    def changes_in(
        self, inputs: Inputs, before: dict[str, Any], when: str = ""
    ) -> Iterator[LiveObservation]:
        for name, state in before.items():
            value = inputs.values[name]
            with untracked():
                if is_same(state, after := state_of(value)):
                    continue
            yield LiveObservation(
                "changes", name, after, self.monitor.written_at(value), when, state
            )

    def gradients_of(
        self, result: object, leaves: dict[str, Tensor], when: str = ""
    ) -> Iterator[LiveObservation]:
        """Run the backward pass of a loss in which each number of the result has its own weight."""
        monitor = self.monitor
        cut_at = monitor.cut_at(result)
        at = cut_at or monitor.returned_at
        monitor.cuts_gradient |= bool(cut_at) or monitor.has_left_torch
        tensors = (it for it in islice(_in_order(result), MOST_OUTPUTS) if is_dense(it))
        outputs = [as_real(t) for t in tensors if t.is_floating_point() or t.is_complex()]
        arrived: list[tuple[Tensor, Tensor]] = []
        loss, start = torch.zeros(()), 1
        for output in outputs:
            weights = torch.arange(start, start + output.numel()).view(output.shape).double().cos()
            start += output.numel()
            if output.requires_grad:
                output.register_hook(lambda given: arrived.append((given, given.clone())))
                loss = loss + (output * weights).sum()
        for leaf in leaves.values():
            leaf.grad = None
        if loss.requires_grad:
            with monitor.watching(direct=False):
                # Started from an edge, the tracker stays on for a hand-written `backward`.
                torch.autograd.backward([get_gradient_edge(loss)])
            at = monitor.returned_at or at
        for name, leaf in leaves.items():
            yield LiveObservation("gradients", name, leaf.grad, at, when)
        for given, before in arrived:
            if monitor.returned_at and not torch.equal(given, before):
                yield LiveObservation(
                    "changes", UPSTREAM, given, monitor.written_at(given), when, before
                )

    def _attempt(self, function: Callable[[], None]) -> Crash | None:
        tracker = self.monitor.tracker
        if self.monitor.is_on or tracker is not self.harness.tracker:  # a pretend GPU must stay
            return self.harness.attempt_under(tracker, function).crash
        return self.harness.attempt_quickly(function).crash

    def _observation(self, seen: LiveObservation) -> Observation:
        is_narrow = any(tensor.dtype == torch.float32 for tensor in tensors_in(seen.value))
        precision: Precision = "mixed" if is_narrow or self.monitor.used_float32 else "double"
        return Observation(
            aspect=seen.aspect,
            name=seen.name,
            when=seen.when,
            value=value_of(seen.value),
            before=None if seen.before is None else value_of(seen.before),
            precision=precision,
            at=seen.at,
        )

    def _add_rounding(self, run: TrialRun, scenario: Scenario) -> None:
        rough = {each.key: each.value for each in self.run(scenario, torch.float32).observations}
        run.observations = [
            each.replace(rounding=rounding_between(each.value, rough.get(each.key, each.value)))
            for each in run.observations
        ]

    def _add_distributions(self, run: TrialRun, scenario: Scenario, draws: int) -> None:
        drawn: dict[tuple[str, str, str], list[Tensor]] = defaultdict(list)

        def draw_all() -> None:
            for number in range(draws):
                self.harness.heartbeat()
                for seen in scenario():
                    if number < MOST_SUMMARISED:
                        drawn[seen.aspect, seen.name, seen.when].append(numbers_in(seen.value))

        with self.monitor.switched_off():
            run.crash = self._attempt(draw_all)
        count = min(draws, MOST_SUMMARISED)
        run.observations = [
            each.replace(distribution=distribution_of(drawn[each.key], count))
            for each in run.observations
        ]


def _in_order(result: object, depth: int = 8) -> Iterator[Tensor]:
    """The tensors of a result, in an order that does not depend on how a dict was filled."""
    if isinstance(result, Tensor):
        yield result
    elif isinstance(result, dict) and depth:
        yield from _in_order([result[key] for key in sorted(result, key=str)], depth - 1)
    elif isinstance(result, list | tuple) and depth:
        for part in result[:MOST_OUTPUTS]:
            yield from _in_order(part, depth - 1)
