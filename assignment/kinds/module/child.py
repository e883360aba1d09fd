"""Make the module of each example, give it seeded weights, and call it several times."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.child.arguments import Inputs
from assignment.kinds.comparison.child.monitor import CallMonitor
from assignment.kinds.comparison.child.results import torch_base
from assignment.kinds.comparison.child.states import is_same, state_of
from assignment.kinds.comparison.child.trial import LiveObservation, Trial, TrialRun, try_examples
from assignment.kinds.comparison.child.weights import (
    buffers_of,
    load_weights,
    named_once,
    parameters_of,
)
from assignment.kinds.comparison.evidence import Call
from assignment.kinds.comparison.examples import SeededExample, due_examples
from assignment.kinds.model.child.constructor import Arguments, construct
from assignment.kinds.model.evidence import Portability
from assignment.kinds.module.contract import ModuleTask, calls_of
from assignment.kinds.module.portability import device_fault
from assignment.spec.records import Location
from assignment.trace.harness import Harness, replaced
from assignment.trace.tensors import is_dense, tensors_in
from assignment.trace.torch_private import unrecorded, untracked

SMALL_BUFFER = 1000  # a larger one is written down only if it changes


def observe_module(answer: Any, job: JobFor[ModuleTask], harness: Harness) -> Iterator[Section]:
    seen = try_examples(answer, job, lambda it: ModuleTrial(answer, it, job, harness).call())
    yield seen.replace(base=torch_base(answer))
    if job.task.device and not (seen.unusable or job.plan.is_hidden):
        works = not any(call.crash for call in seen.calls)
        trials = (ModuleTrial(answer, each, job, harness) for each in due_examples(job) if works)
        faults = (device_fault(it.build, it.seeded, harness, job.device) for it in trials)
        yield Portability(fault=next(filter(None, faults), None))


class ModuleTrial(Trial[ModuleTask]):
    def __init__(
        self, answer: Any, seeded: SeededExample, job: JobFor[ModuleTask], harness: Harness
    ) -> None:
        super().__init__(answer, seeded, job, harness)
        self.with_history: dict[str, Location | None] = {}
        self.aliases: dict[str, str] = {}
        self.returned_at: Location | None = None
        self.given: list[Tensor] = []  # the weights of the layers that the constructor got
        self.drew = False

    def call(self) -> Call:
        run = backward = self._run(gradients=self.task.gradients)
        if run.crash and self.task.gradients:
            run = self._run(gradients=False)
        # Its later draws show whether the random numbers that it drew matter.
        is_unsteady = self.drew and not run.crash and not self.task.draws
        is_unsteady = is_unsteady and self._run(gradients=run is backward).values != run.values
        return self.as_call(
            run,
            is_unsteady=is_unsteady,
            at=self.returned_at,
            gradient_crash=backward.crash,
            changed={each.name: each.at for each in run.observations if each.aspect == "changes"},
            buffers_with_history=self.with_history,
            aliases=self.aliases,
        )

    def _run(self, *, gradients: bool) -> TrialRun:
        scenario = functools.partial(self._calls, gradients)
        if self.task.float64:
            return self.run_precisely(scenario, self.task.draws)
        return self.run(scenario, torch.float32, self.task.draws)

    def build(self) -> nn.Module:
        example = self.seeded.example
        values = Inputs(example.arguments, self.seeded, label=" constructor").values
        layers = (each for each in values.values() if isinstance(each, nn.Module))
        self.given = [weight for layer in layers for weight in layer.parameters()]
        arguments = Arguments.for_call(self.answer, values) or Arguments(named=values)
        with self.monitor.watching():
            module = construct(self.answer, arguments)
        if any(map(is_lazy, parameters_of(module).values())):
            with torch.no_grad():
                module.eval()(*self.inputs().passed())
        if example.weights == "seeded":
            with untracked():
                load_weights(module, self.seeded.stream_name("weights"), self.weight_names)
        return module

    def _calls(self, gradients: bool) -> Iterator[LiveObservation]:
        module, monitor = self.build(), self.monitor
        parameters = parameters_of(module, self.weight_names)
        first = state_of(self._buffers_of(module))
        names = {id(weight): name for name, weight in parameters.items()}
        for name, weight in nn.Module.named_parameters(module, remove_duplicate=False):
            if name not in parameters:
                self.aliases[name] = names[id(weight)]
        for name, weight in parameters.items():
            is_given = any(weight is each for each in self.given)
            facts = {"shape": weight.shape, "trainable": weight.requires_grad, "given": is_given}
            yield LiveObservation("parameters", name, facts, monitor.tracker.history(weight).made)
        for when, mode in calls_of(self.seeded.example).items():
            inputs = self.inputs(label=when, gradients=gradients)
            before, layers = inputs.states(), LayerTotals(module, monitor)
            monitor.forget_cuts()
            with layers.hooked(), self._noting_draws():
                getattr(module, mode)()
                with monitor.watching():
                    output = module(*inputs.passed())
            self.returned_at = self.returned_at or monitor.returned_at
            yield from layers.seen(when)
            yield LiveObservation("values", "output", output, monitor.made_at(output), when)
            yield from self._buffers(module, first, when)
            yield from self.changes_in(inputs, before, when)
            if gradients:
                trainable = {name: it for name, it in parameters.items() if it.requires_grad}
                yield from self.gradients_of(output, inputs.differentiable | trainable, when)

    @contextmanager
    def _noting_draws(self) -> Iterator[None]:
        """Making a module draws numbers too, so only its calls are looked at."""
        with untracked():
            before = torch.get_rng_state()
        with replaced(self.monitor.tracker, "in_forward", True):
            yield
        with untracked():
            self.drew |= not torch.equal(before, torch.get_rng_state())

    def _buffers_of(self, module: nn.Module) -> dict[str, Tensor]:
        """An answer may give a buffer several names, of which the solution uses any one."""
        return buffers_of(module, every_name=self.weight_names is not None)

    def _buffers(
        self, module: nn.Module, first: dict[str, Any], when: str
    ) -> Iterator[LiveObservation]:
        for name, buffer in self._buffers_of(module).items():
            at = self.monitor.written_at(buffer) or self.monitor.made_at(buffer)
            if buffer.requires_grad:
                self.with_history.setdefault(name, at)
            with untracked():
                if buffer.numel() > SMALL_BUFFER and is_same(first.get(name), buffer.detach()):
                    continue
            yield LiveObservation("buffers", name, buffer, at, when, first.get(name))


class LayerTotals:
    """Sums of what goes into and comes out of each layer, which no reshaping changes."""

    def __init__(self, module: nn.Module, monitor: CallMonitor) -> None:
        self.monitor = monitor
        layers = named_once(nn.Module.named_modules(module, remove_duplicate=False))
        self.layers = {name: layer for name, layer in layers.items() if name and monitor.is_on}
        self.totals: dict[str, Tensor] = {}
        self.lines: dict[str, Location | None] = {}

    @contextmanager
    def hooked(self) -> Iterator[None]:
        with ExitStack() as stack:
            for name, layer in self.layers.items():
                with suppress(RuntimeError):  # a layer in TorchScript takes no hooks
                    note = functools.partial(self._note, name)
                    stack.enter_context(layer.register_forward_hook(note))
            yield

    def _note(self, name: str, layer: nn.Module, given: object, output: object) -> None:
        tracker = self.monitor.tracker
        with untracked(), unrecorded():
            made = tracker.module_sites.get(id(layer), (None, None))[1]
            self._add(f"input of `{name}`", given, self.monitor.made_at(given) or tracker.site())
            self._add(f"output of `{name}`", output, made)

    def _add(self, name: str, value: object, at: Location | None) -> None:
        for tensor in filter(is_dense, tensors_in(value)):
            flat = tensor.detach().flatten().real.double()
            sums = torch.stack([flat.new_tensor(len(flat)), flat.exp().log1p().sum(), flat @ flat])
            self.totals[name], self.lines[name] = self.totals.get(name, 0) + sums, at

    def seen(self, when: str) -> Iterator[LiveObservation]:
        for name, totals in self.totals.items():
            yield LiveObservation("layers", name, totals, self.lines[name], when)
