"""Build a model, call it, and record what it computes, without training or moving it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy

from assignment.kinds.model.child.builds import WorkingModel, try_builds
from assignment.kinds.model.child.built_model import BuiltModel, ModelClass
from assignment.kinds.model.child.inputs import own_dependences
from assignment.kinds.model.child.layer_table import made_layers
from assignment.kinds.model.child.parameter_table import ParameterTable
from assignment.kinds.model.evidence import Build, Construction, Definition, Mode, Output
from assignment.kinds.model.measures.graphs import ModelPasses
from assignment.kinds.model.measures.overfit import is_constant
from assignment.kinds.model.measures.probes import (
    NumericProbes,
    first_not_finite,
    replays_on_other_samples,
)
from assignment.kinds.model.measures.samples import CALL_SEED
from assignment.kinds.model.measures.wrapping import gives_scores
from assignment.learn.seeding import drew_since
from assignment.spec.recording import Recording
from assignment.trace.graph.nodes import Graph
from assignment.trace.recording.replay import trains_like_its_model
from assignment.trace.recording.writer import RecordingWriter


@dataclass
class RecordedModel:
    working: WorkingModel
    recording: Recording
    new_weights_each_call: bool
    learns_as_recorded: bool


def observe_construction(
    maker: ModelClass, definition: Definition
) -> tuple[Construction, RecordedModel | None]:
    tried, tracker = try_builds(maker), maker.harness.tracker
    report = partial(Construction, definition=definition)
    builds = tuple(each.record for each in tried)
    working = next((each.working for each in tried if each.working), None)
    if working is None:
        parameters = ParameterTable(tried[0].built).parameters if tried[0].built else []
        return report(builds=builds, parameters=tuple(parameters)), None

    starts = _break_ties(working.built)
    table = ParameterTable(working.built)
    passes = _record_modes(working, table)
    if not isinstance(passes, Build) and not all(each.registered for each in table.parameters):
        working.built.adopt_unregistered(working.training_mode, working.batch)
        passes = _record_modes(working, table)
    if isinstance(passes, Build):
        return report(builds=(passes, *builds)), None
    working.graphs = {mode: graph for mode, (graph, *_) in passes.items()}
    recorded = _written(working, passes, table, starts)
    construction = report(
        builds=builds,
        parameters=tuple(table.parameters),
        layers=made_layers(tracker),
        transforms=tuple(tracker.transform_calls),
        modes=working.modes,
        **_probed(recorded) if working.uses_input else {},
    )
    return construction, recorded


def _record_modes(working: WorkingModel, table: ParameterTable) -> dict[Mode, list[Graph]] | Build:
    """For each mode a graph and then its reruns, or else the call that failed."""
    built, size, passes = working.built, working.batch, {}
    for mode in working.modes:
        passes[mode] = built.record_with_reruns(mode, size)
        table.note(graph := passes[mode][0])
        if crash := graph.crash:  # it is the model's own only if it crashes unrecorded too
            if not built.run(mode, built.batch(size), gradients=True).crash:
                raise RuntimeError(f"the model runs, but could not be recorded: {crash.message}")
            return Build(arguments={}, outputs=(Output(mode=mode, batch=size, crash=crash),))
    return passes


def _written(
    working: WorkingModel,
    passes: dict[Mode, list[Graph]],
    table: ParameterTable,
    starts: dict[Tensor, float],
) -> RecordedModel:
    built, graphs = working.built, working.graphs.values()
    writer = RecordingWriter(built.harness.tracker, built.dtype)
    traces = {mode: tuple(map(writer.write, each)) for mode, each in passes.items()}
    training, as_recorded = None, not built.harness.tracker.hooked_gradients
    if "overfit" in built.maker.task.checks and working.uses_input:
        size = working.training_batch
        graph = built.record(working.training_mode, built.batch(size))
        fits = not graph.crash and gives_scores(graph, built.spec)
        # A free design learns from a batch of the size that is recorded already.
        if fits and built.spec.is_classifier:
            training = writer.write(graph)
        as_recorded &= fits and not drew_since(CALL_SEED, with_torch=False)
        as_recorded &= all(map(trains_like_its_model, [graph, *graphs]))
    indices = {
        number: index
        for graph in graphs
        for node, index in table.note(graph).items()
        if (number := writer.number_of(node.leaf)) is not None
    }
    numbered = {writer.number_of(weight): value for weight, value in starts.items()}
    numbered.pop(None, None)
    recording = writer.finish(
        ModelPasses, traces=traces, training=training, parameters=indices, starts=numbered
    )
    return RecordedModel(working, recording, table.new_weights_each_call, as_recorded)


def _probed(recorded: RecordedModel) -> dict[str, Any]:
    """What only the model itself can show. The verifier probes the rest, if it can."""
    working, built = recorded.working, recorded.working.built
    found: dict[str, Any] = {}
    if graph := working.graphs.get("eval"):
        probes = NumericProbes(partial(built.scores, "eval"), graph, built.spec)
        found["mixes_samples"] = probes.mixes_samples(by_size_only=replays_on_other_samples(graph))
        found["varies"] = probes.varies(new_weights_each_call=recorded.new_weights_each_call)
        # Without gradients, attention takes another way. At a padded position, a NaN does no harm.
        has_nan = probes.first is not None and probes.first.isnan().any()
        if has_nan and not any(given.is_mask for given in built.spec.inputs):
            found["nan_when_tested"] = not first_not_finite(working.graphs[working.training_mode])
    if built.maker.task.probes_dependence:
        found["dependences"] = tuple(own_dependences(working))
    return found


def _break_ties(built: BuiltModel) -> dict[Tensor, float]:
    """Add noise to constant weights, which would hide what the model computes once trained.

    Returns the value that each of them had.
    """
    generator = torch.Generator().manual_seed(0)
    starts: dict[Tensor, float] = {}
    for weight in built.registered.values():
        if not is_lazy(weight) and weight.requires_grad and is_constant(weight):
            starts[weight] = float(weight.detach().flatten()[0])
            noise = torch.rand(weight.shape, generator=generator)
            weight.detach().add_(0.1 * noise - 0.05)
    return starts
