"""Everything about a model that can be seen without training or moving it."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch.nn.parameter import is_lazy

from assignment.kinds.model.child.builds import WorkingModel, try_builds
from assignment.kinds.model.child.description import ParameterTable, describe
from assignment.kinds.model.child.driver import BuiltModel, ModelDriver
from assignment.kinds.model.child.fixed_numbers import fixed_numbers
from assignment.kinds.model.child.probes import NumericProbes
from assignment.kinds.model.evidence import Build, Definition, FixedNumbers, Mode, Output, Structure
from assignment.spec.failures import Crash
from assignment.trace.graph.nodes import Graph
from assignment.trace.tensors import is_dense


@dataclass
class TracedModel:
    """A model that works, with its graph in each mode. The later observations start from it."""

    working: WorkingModel
    graphs: dict[Mode, Graph]
    new_weights_each_call: bool


def observe_structure(
    driver: ModelDriver, definition: Definition
) -> tuple[Structure, TracedModel | None]:
    tried = try_builds(driver)
    builds = tuple(each.record for each in tried)
    working = next((each.working for each in tried if each.working), None)
    tracker = driver.harness.tracker
    if working is None:
        built = tried[0].built
        parameters = ParameterTable(built, tracker).parameters if built else []
        return Structure(definition=definition, builds=builds, parameters=tuple(parameters)), None

    built = working.built
    _break_ties(built)
    table = ParameterTable(built, tracker)
    batch = driver.batch(working.batch)
    graphs = {mode: driver.trace(built, mode, batch) for mode in working.modes}
    for mode, graph in graphs.items():
        table.note(graph)
        if graph.crash:
            builds = (_failing_later(driver, working, mode, graph.crash), *builds)
            return Structure(definition=definition, builds=builds), None
    if not all(parameter.registered for parameter in table.parameters):
        driver.adopt_unregistered(built, working.training_mode, working.batch)
        graphs = {mode: driver.trace(built, mode, batch) for mode in working.modes}
    traces = {mode: describe(graph, table.note(graph)) for mode, graph in graphs.items()}

    structure = Structure(
        definition=definition,
        builds=builds,
        parameters=tuple(table.parameters),
        traces=traces,
        fixed=fixed_numbers(graphs, tracker) if driver.task.max_parameters else FixedNumbers(),
        uses_input=all(graph.output and graph.output.from_input for graph in graphs.values()),
    )
    if not structure.uses_input:
        return structure, None
    if "eval" in graphs:
        probes = NumericProbes(driver, working, graphs["eval"])
        structure = structure.replace(
            mixes_samples=probes.mixes_samples(),
            varies=probes.varies(new_weights_each_call=table.new_weights_each_call),
            log_probabilities=probes.gives_log_probabilities(),
        )
    return structure, TracedModel(working, graphs, table.new_weights_each_call)


def _failing_later(driver: ModelDriver, working: WorkingModel, mode: Mode, crash: Crash) -> Build:
    """Report a crash during recording as the model's own, if it crashes unrecorded too."""
    if not driver.run(working.built, mode, driver.batch(working.batch)).crash:
        raise RuntimeError(f"the model runs, but could not be recorded: {crash.message}")
    return Build(arguments={}, outputs=(Output(mode=mode, batch=working.batch, crash=crash),))


def _break_ties(built: BuiltModel) -> None:
    """Add noise to constant weights, which would hide what the model computes once trained."""
    generator = torch.Generator().manual_seed(0)
    for weight in built.registered.values():
        if not is_lazy(weight) and weight.requires_grad and is_constant(weight):
            noise = torch.rand(weight.shape, generator=generator)
            weight.detach().add_(0.1 * noise - 0.05)


def is_constant(weight: torch.Tensor) -> bool:
    if not (weight.numel() and weight.is_floating_point() and is_dense(weight)):
        return False
    low, high = weight.detach().aminmax()
    return bool(low == high)
