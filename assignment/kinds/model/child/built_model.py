"""Build a student's model, and call or record it with seeded inputs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast, get_args

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from assignment.kinds.model.child.constructor import Arguments, construct
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Mode
from assignment.kinds.model.measures.graphs import classify, follow_escapes
from assignment.kinds.model.measures.samples import CALL_SEED, trial_batch
from assignment.kinds.model.measures.wrapping import find_scores, unwrapped
from assignment.learn.data.batches import InputBatch
from assignment.learn.seeding import seed_everything
from assignment.spec.training import CallSpec
from assignment.trace.graph.nodes import Graph
from assignment.trace.graph.recorder import Recorder, plain_operators
from assignment.trace.harness import Attempt, Harness, Returned, replaced
from assignment.trace.tensors import input_dtype, tensors_in
from assignment.trace.torch_private import buffers_of


@dataclass(frozen=True)
class ModelClass:
    """The student's class, with the task that it answers."""

    answer: Any
    task: ModelContract
    harness: Harness

    def build(
        self, arguments: Arguments, seed: int = 0, *, tracked: bool = True
    ) -> Attempt[BuiltModel]:
        """A model that is not `tracked` is quick to build and call, but has no lines to blame."""

        def make() -> tuple[nn.Module, dict[str, nn.Parameter]]:
            model = construct(self.answer, arguments)
            return model, self._named_parameters(model)

        seed_everything(seed)
        made = self.harness.attempt(make) if tracked else self.harness.attempt_quickly(make)
        if made.crash is not None:
            return made
        model, registered = made.value
        dtype, spec = input_dtype(registered.values()), self.call_spec(arguments, {})
        built = BuiltModel(self, arguments, model, registered, dtype, spec)
        built.tracked.update(() if tracked else get_args(Mode))
        return Returned(built)

    def _named_parameters(self, model: nn.Module) -> dict[str, nn.Parameter]:
        """A parameter with several names has its first, or else the one in a frozen part."""
        named: dict[int, tuple[str, nn.Parameter]] = {}
        for name, weight in nn.Module.named_parameters(model, remove_duplicate=False):
            if id(weight) not in named or self.task.frozen_part(name):
                named[id(weight)] = name, weight
        return dict(named.values())

    def call_spec(self, arguments: Arguments, lengths: dict[str, int]) -> CallSpec:
        by_position = dict(zip(self.task.arguments, arguments.positional, strict=False))
        values = {**by_position, **arguments.named, **lengths}
        return self.task.call_spec(cast("dict[str, int]", values))


@dataclass
class BuiltModel:
    """One model made from the student's class, with the weights that it uses."""

    maker: ModelClass
    arguments: Arguments
    model: nn.Module
    registered: dict[str, nn.Parameter]  # as the constructor left them
    dtype: torch.dtype
    spec: CallSpec
    # Layers and weights that are used but not registered. That costs only the check `parameters`.
    unregistered_layers: nn.ModuleList = field(default_factory=nn.ModuleList)
    unregistered_weights: list[Tensor] = field(default_factory=list)
    tracked: set[Mode] = field(default_factory=set)  # the modes that have run under the tracker

    @property
    def harness(self) -> Harness:
        return self.maker.harness

    def batch(self, size: int) -> InputBatch:
        return trial_batch(self.spec, size)

    def at_lengths(self, lengths: dict[str, int]) -> BuiltModel:
        """The same model, for calls at other lengths than the longest."""
        if not lengths:
            return self
        return replace(self, spec=self.maker.call_spec(self.arguments, lengths))

    def set_mode(self, mode: Mode) -> None:
        if self.unregistered_weights:
            self.unregistered_layers.train(mode == "train")
        getattr(self.model, mode)()

    def move(self, target: str | torch.dtype) -> None:
        for weight in self.weights():
            weight.grad = None
        self.model.to(target)
        self.unregistered_layers.to(target)

    @property
    def is_lazy(self) -> bool:
        """Whether some weights exist only after the first call."""
        return not self.registered or any(map(is_lazy, self.registered.values()))

    def buffers(self) -> list[tuple[dict[str, Any], str, Tensor]]:
        """The tensors that layers keep beside their weights, each with the dict that holds it."""
        layers = nn.Module.modules(self.model)
        holders = [each for layer in layers for each in (vars(layer), buffers_of(layer))]
        return [
            (holder, name, value)
            for holder in holders
            for name, value in holder.items()
            if type(value) is Tensor and not value.requires_grad
        ]

    def weights(self) -> list[Tensor]:
        found = [*nn.Module.parameters(self.model), *self.unregistered_weights]
        return list({id(tensor): tensor for tensor in found}.values())

    def forward(self, batch: InputBatch) -> Any:
        """Call the model as it is, and take any wrong wrapping off its scores. This may raise."""
        output = self.model(*batch.tensors)
        rows = unwrapped(output, len(batch), self.spec)
        return output if rows is None else rows

    def attempt(
        self, mode: Mode, call: Callable[[], object], seed: int = CALL_SEED, tracked: bool = True
    ) -> Attempt[object]:
        def in_mode() -> object:
            self.set_mode(mode)
            return call()

        seed_everything(seed)
        tracker = self.harness.tracker
        with replaced(tracker, "in_forward", True):
            return self.harness.attempt_under(tracker if tracked else None, in_mode)

    def run(
        self, mode: Mode, batch: InputBatch, seed: int = CALL_SEED, *, gradients: bool = False
    ) -> Attempt[object]:
        def call() -> object:
            torch.set_grad_enabled(gradients or mode == "train")  # as an evaluation loop would
            return self.model(*batch.to(self.dtype).tensors)  # it may work in place

        # Tracking is slow. After the first call it is needed only for a model with a fault.
        if mode in self.tracked and not self.harness.tracker.named_device:
            attempt = self.attempt(mode, call, seed, tracked=False)
            if not attempt.crash:
                return attempt
        self.tracked.add(mode)
        return self.attempt(mode, call, seed)

    def scores_of(self, attempt: Attempt[object], size: int) -> Tensor | None:
        return unwrapped(attempt.value, size, self.spec) if attempt.crash is None else None

    def scores(self, mode: Mode, batch: InputBatch, seed: int = CALL_SEED) -> Tensor | None:
        """What one call gives beneath any wrapping, as a copy that later calls cannot change."""
        rows = self.scores_of(self.run(mode, batch, seed), len(batch))
        return None if rows is None else rows.detach().clone()

    def record(self, mode: Mode, batch: InputBatch, seed: int = CALL_SEED) -> Graph:
        """After a crash, the graph ends just before the failure."""
        tracker, batch = self.harness.tracker, batch.to(self.dtype)
        recorder, buffers = Recorder(tracker, batch.tensors), self.buffers()

        def call() -> object:
            with recorder:
                return self.model(*batch.tensors)

        tracker.refused = None
        with plain_operators(), replaced(tracker, "listener", recorder.notice):
            attempt = self.attempt(mode, call, seed)
        crash = attempt.crash
        output = attempt.value if attempt.crash is None else None
        if (scores := find_scores(output, len(batch), self.spec)) is not None:
            output = scores
        if crash and tracker.refused:
            output = tracker.refused[1].args
        graph = recorder.graph
        for holder, name, buffer in buffers:
            if (latest := recorder.new_value(buffer, holder.get(name))) is not None:
                graph.updates.append((buffer, latest))
                holder[name] = _refilled(buffer, holder[name])
        ends = [recorder.read(tensor) for tensor in tensors_in(output)]
        if crash:
            graph.connect()
            ends = [node for node in ends or graph.nodes[::-1] if node.from_input]
        graph.output, graph.crash, graph.seed = ends[0] if ends else None, crash, seed
        graph.connect()
        return graph

    def record_with_reruns(self, mode: Mode, size: int, seed: int = CALL_SEED) -> list[Graph]:
        """Record one call, and then the calls that show where its values left torch, if any did."""
        graphs: list[Graph] = []

        def record(batch: InputBatch) -> Graph:
            graphs.append(self.record(mode, batch, seed))
            return graphs[-1]

        follow_escapes(record(self.batch(size)), record, self.spec)
        return graphs

    def trace(self, mode: Mode, batch: InputBatch) -> Graph:
        """Record and analyse one call."""
        graph = self.record(mode, batch)
        classify(graph, partial(self.record, mode), self.spec)
        return graph

    def adopt_unregistered(self, mode: Mode, size: int) -> None:
        """Treat layers kept in a plain list as the model's own, when training and moving it."""
        tracker = self.harness.tracker
        tracker.modules_run.clear()
        graph = self.record(mode, self.batch(size))
        own = {id(thing) for thing in [*self.model.modules(), *self.weights()]}
        weights = [leaf for leaf in graph.parameters.values() if id(leaf) not in own]
        self.unregistered_weights = weights
        if weights:
            layers = [layer for key, layer in tracker.modules_run.items() if key not in own]
            parameters = nn.ParameterList(w for w in weights if isinstance(w, nn.Parameter))
            self.unregistered_layers.extend([*layers, parameters])


def _refilled(buffer: Tensor, value: Tensor) -> Tensor:
    """A buffer that was replaced stays the same object, so that all passes name it alike."""
    if value is not buffer:
        buffer.data = value.detach()
    return buffer
