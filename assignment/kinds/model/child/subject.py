"""Build a student's model and call it."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from assignment.kinds.job import Plan
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Mode
from assignment.learn.data.synthetic import drawn_samples
from assignment.learn.seeding import seed_everything
from assignment.spec.records import Shape
from assignment.trace.graph.analysis import analyse
from assignment.trace.graph.escapes import mark_escapes
from assignment.trace.graph.nodes import Graph
from assignment.trace.graph.recorder import Recorder
from assignment.trace.harness import Attempt, Harness
from assignment.trace.tensors import input_dtype, tensors_in

SAMPLES = 128


@functools.lru_cache(8)
def samples_for(input_shape: Shape, classes: int, seed: int) -> tuple[Tensor, Tensor]:
    """Drawn once in a warm process. Models are only ever given copies."""
    return drawn_samples(input_shape, classes, SAMPLES, seed)


@dataclass(frozen=True)
class Arguments:
    """A lab's arguments, in the form that one student's function takes them."""

    positional: tuple[int, ...] = ()
    named: dict[str, int] = field(default_factory=dict)

    @classmethod
    def for_call(cls, function: Callable[..., Any], values: dict[str, int]) -> Arguments | None:
        for candidate in (cls(named=values), cls(positional=tuple(values.values()))):
            try:
                inspect.signature(function).bind(*candidate.positional, **candidate.named)
            except (TypeError, ValueError):
                continue
            return candidate
        return None


@dataclass
class Instance:
    model: nn.Module
    registered: dict[str, nn.Parameter]  # as the constructor left them
    dtype: torch.dtype
    # Layers and weights that the model uses without registering. Other checks look past that.
    strays: nn.ModuleList = field(default_factory=nn.ModuleList)
    loose: list[Tensor] = field(default_factory=list)
    watched: set[Mode] = field(default_factory=set)

    def set_mode(self, mode: Mode) -> None:
        if self.loose:
            self.strays.train(mode == "train")
        getattr(self.model, mode)()

    def move(self, target: str | torch.dtype) -> None:
        for weight in self.weights():
            weight.grad = None
        self.model.to(target)
        self.strays.to(target)

    @property
    def is_lazy(self) -> bool:
        """Some weights exist only after the first call."""
        return not self.registered or any(map(is_lazy, self.registered.values()))

    def weights(self) -> list[Tensor]:
        found = [*nn.Module.parameters(self.model), *self.loose]
        return list({id(tensor): tensor for tensor in found}.values())


class Subject:
    def __init__(self, answer: Any, task: ModelContract, plan: Plan, student: Harness) -> None:
        self.answer, self.task, self.plan, self.student = answer, task, plan, student
        self.images, self.labels = samples_for(task.input_shape, task.outputs, plan.seed)

    def build(self, arguments: Arguments, seed: int = 0) -> Attempt:
        """The attempt's value is an Instance."""

        def construct() -> tuple[nn.Module, dict[str, nn.Parameter]]:
            model = self.answer(*arguments.positional, **arguments.named)
            if not isinstance(model, nn.Module):
                raise TypeError(f"it makes a {type(model).__name__}, which is not an nn.Module")
            return model, dict(nn.Module.named_parameters(model))

        seed_everything(self.plan.seed + seed)
        made, crash = self.student.attempt(construct)
        if crash:
            return Attempt(crash=crash)
        model, registered = made
        return Attempt(Instance(model, registered, input_dtype(registered.values())))

    def batch(self, size: int, start: int = 0) -> Tensor:
        return self.images.index_select(0, torch.arange(start, start + size) % SAMPLES)

    def run_seed(self, seed: int) -> int:
        return self.plan.seed + 1000 + seed

    def run(
        self,
        instance: Instance,
        mode: Mode,
        batch: Tensor,
        seed: int = 0,
        *,
        gradients: bool = False,
    ) -> Attempt:
        def forward() -> Any:
            torch.set_grad_enabled(gradients or mode == "train")  # as an evaluation loop would
            return instance.model(batch.to(instance.dtype, copy=True))  # it may work in place

        # Watching is slow. After the first call it is needed only to explain or absorb a fault.
        if mode in instance.watched and not self.student.watcher.named_device:
            attempt = self._call(instance, mode, forward, seed, watched=False)
            if not attempt.crash:
                return attempt
        instance.watched.add(mode)
        return self._call(instance, mode, forward, seed)

    def _call(
        self,
        instance: Instance,
        mode: Mode,
        forward: Callable[[], Any],
        seed: int,
        watched: bool = True,
    ) -> Attempt:
        def call() -> Any:
            instance.set_mode(mode)
            return forward()

        seed_everything(self.run_seed(seed))
        self.student.watcher.in_forward = True
        try:
            return self.student.attempt_under(self.student.watcher if watched else None, call)
        finally:
            self.student.watcher.in_forward = False

    def trace(self, instance: Instance, mode: Mode, batch: Tensor) -> Graph:
        """The analysed graph of one call. After a crash, it ends at what the failed call got."""
        graph = self._record(instance, mode, batch)
        other = 0.7 * self.batch(len(batch), start=len(batch) + 1)
        bends = mark_escapes(graph, lambda x: self._record(instance, mode, x), other)
        analyse(graph, bends)
        return graph

    def _record(self, instance: Instance, mode: Mode, batch: Tensor) -> Graph:
        watcher = self.student.watcher
        batch = batch.to(instance.dtype, copy=True)
        recorder = Recorder(watcher, batch)

        def forward() -> Any:
            with recorder:
                return instance.model(batch)

        watcher.listener, watcher.refused = recorder.notice, None
        try:
            output, crash = self._call(instance, mode, forward, 0)
        finally:
            watcher.listener = None
        if crash and watcher.refused:
            output = watcher.refused[1].args
        graph = recorder.graph
        ends = [recorder.read(tensor) for tensor in tensors_in(output)]
        graph.connect()
        if crash:
            ends = [node for node in ends or graph.nodes[::-1] if node.live]
        graph.output, graph.crash = ends[0] if ends else None, crash
        graph.connect()
        return graph

    def adopt_strays(self, instance: Instance, mode: Mode, size: int) -> None:
        """Treat layers kept in a plain list as the model's own, when training and moving it."""
        watcher = self.student.watcher
        watcher.modules_run.clear()
        graph = self._record(instance, mode, self.batch(size))
        own = {id(thing) for thing in [*instance.model.modules(), *instance.weights()]}
        leaves = [node.leaf for node in graph.nodes if node.is_parameter and node.on_path]
        instance.loose = [leaf for leaf in leaves if leaf is not None and id(leaf) not in own]
        if instance.loose:
            instance.strays.extend(m for key, m in watcher.modules_run.items() if key not in own)
            instance.strays.append(
                nn.ParameterList(p for p in instance.loose if isinstance(p, nn.Parameter))
            )
