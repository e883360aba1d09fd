"""Call a function on each example: in float32, in float64, and then for its gradients."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import Any

import torch
from torch import Tensor

from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.child.arguments import Inputs
from assignment.kinds.comparison.child.results import fingerprint, torch_base, value_of
from assignment.kinds.comparison.child.states import is_same, state_of
from assignment.kinds.comparison.child.trial import LiveObservation, Trial, TrialRun, try_examples
from assignment.kinds.comparison.evidence import (
    AUTOGRAD_FUNCTION,
    MAX_OUTCOMES,
    Call,
    Calls,
    Outcome,
    Value,
)
from assignment.kinds.comparison.examples import SeededExample
from assignment.kinds.function.contract import FunctionTask
from assignment.trace.harness import Harness
from assignment.trace.tensors import tensors_in
from assignment.trace.torch_private import untracked

REPEATS = 2  # calls of a function that should not be random, to see that it is not
WATCHED_DRAWS = 20  # enough to take each branch of a random function
MOST_ITEMS = 2000  # that are read from a generator
FIRST_OUTCOMES = 3  # which are kept when there are too many


def observe_function(answer: Any, job: JobFor[FunctionTask], harness: Harness) -> Iterator[Calls]:
    base = torch_base(answer)
    function = answer.apply if base == AUTOGRAD_FUNCTION else answer
    calls = try_examples(function, job, lambda it: FunctionTrial(function, it, job, harness).call())
    yield calls.replace(base=base)


class OutcomeCounter:
    """The distinct results of a function, and how often each came."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._counts: Counter[Hashable] = Counter()
        self._results: dict[Hashable, Tensor | Value] = {}

    @property
    def are_too_many(self) -> bool:
        return len(self._counts) > self.most

    def add(self, result: object) -> None:
        if self.are_too_many:
            return
        with untracked():
            if (key := fingerprint(result)) not in self._results:
                # Writing a value down is slow, and most are not needed if there are too many.
                self._results[key] = result.clone() if type(result) is Tensor else value_of(result)
        self._counts[key] += 1

    def listed(self) -> Iterator[Outcome]:
        for key in list(self._counts)[: FIRST_OUTCOMES if self.are_too_many else None]:
            result = self._results[key]
            value = result if isinstance(result, Value) else value_of(result)
            yield Outcome(value=value, count=self._counts[key])


class FunctionTrial(Trial[FunctionTask]):
    def __init__(
        self, function: Any, seeded: SeededExample, job: JobFor[FunctionTask], harness: Harness
    ) -> None:
        super().__init__(function, seeded, job, harness)
        self.updated: set[str] = set()
        self.replaced: set[str] = set()
        self.leaves_gradients_off = False
        self.outcomes = OutcomeCounter(min(MAX_OUTCOMES, (job.task.draws or 2 * REPEATS) // 2))

    def call(self) -> Call:
        task, usual = self.task, torch.get_default_dtype()
        self.monitor.tracker.ran_backward = False
        runs = [run := self.run(self._counted, usual)]
        at = self.monitor.returned_at
        # A solution that takes gradients itself, as an attack does, passes one on only by chance.
        is_by_chance = self.is_solution and self.monitor.tracker.ran_backward
        has_gradients = not is_by_chance if task.gradients is None else task.gradients
        while len(runs) < (WATCHED_DRAWS if task.draws else REPEATS) and not run.crash:
            runs.append(run := self.run(self._counted, usual))
        if task.draws and not run.crash:
            run = self.run(self._counted, usual, task.draws)
        elif task.float64 and not run.crash:
            precise = self.run(self._plain, torch.float64)
            run = run if precise.crash else precise
        backward = self._backward_run() if has_gradients and not run.crash else TrialRun()
        seen = [observation for each in [backward, *runs] for observation in each.observations]
        return self.as_call(
            TrialRun(run.observations + backward.observations, run.crash),
            outcomes=tuple(self.outcomes.listed()),
            has_more_outcomes=self.outcomes.are_too_many,
            is_unsteady=runs[0].values != runs[-1].values,
            gradient_crash=backward.crash,
            at=at,
            changed={each.name: each.at for each in seen if each.aspect == "changes"},
            updated=sorted(self.updated),
            replaced=sorted(self.replaced),
            leaves_gradients_off=self.leaves_gradients_off,
        )

    def _result(self, inputs: Inputs) -> Any:
        with self.monitor.watching():
            result = self.answer(*inputs.passed())
            return list(islice(result, MOST_ITEMS)) if inspect.isgenerator(result) else result

    def _plain(self) -> Iterator[LiveObservation]:
        inputs = self.inputs()
        before = inputs.states()
        with self._noting_side_effects(inputs) if self.monitor.is_on else nullcontext():
            result = self._result(inputs)
        yield LiveObservation("values", "result", result, self.monitor.returned_at)
        yield from self.changes_in(inputs, before)

    @contextmanager
    def _noting_side_effects(self, inputs: Inputs) -> Iterator[None]:
        """Note what the values do not show: which parameters changed, and autograd's mode."""
        with untracked():
            before = state_of(inputs.parameters)
        yield
        self.leaves_gradients_off |= not torch.is_grad_enabled()
        with untracked():
            kept = set(map(id, tensors_in(inputs.values, depth=8)))
            for name, weight in inputs.parameters.items():
                if not is_same(before[name], state_of(weight)):
                    self.updated.add(name)
                elif id(weight) not in kept:
                    self.replaced.add(name)

    def _counted(self) -> Iterator[LiveObservation]:
        for seen in self._plain():
            if seen.aspect == "values":
                self.outcomes.add(seen.value)
            yield seen

    def _backward_run(self) -> TrialRun:
        if not self.inputs(gradients=True).differentiable:
            return TrialRun()
        run = self.run_precisely(self._backward)
        has_gradient = any(each.value.numbers for each in run.observations)
        if self.task.draws and has_gradient and not run.crash:
            return self.run_precisely(self._backward, self.task.draws)
        return run

    def _backward(self) -> Iterator[LiveObservation]:
        inputs = self.inputs(gradients=True)
        result = self._result(inputs)
        if torch_base(getattr(self.answer, "__self__", None)):
            # A network makes more calls before its backward pass, so `ctx` must hold the state.
            self.answer(*self.inputs(label=" again", gradients=True).passed())
        yield from self.gradients_of(result, inputs.differentiable)
