"""Everything about a model that can be seen without training or moving it."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch.nn.parameter import is_lazy

from assignment.kinds.model.child.behaviour import Behaviour
from assignment.kinds.model.child.builds import Specimen, try_builds
from assignment.kinds.model.child.description import Inventory, describe
from assignment.kinds.model.child.subject import Instance, Subject
from assignment.kinds.model.evidence import Build, Definition, Mode, Output, Structure
from assignment.spec.failures import Crash
from assignment.trace.graph.nodes import Graph
from assignment.trace.tensors import is_dense


@dataclass
class Study:
    """What the later observations build on."""

    specimen: Specimen
    graphs: dict[Mode, Graph]
    remade: bool


def observe_structure(subject: Subject, definition: Definition) -> tuple[Structure, Study | None]:
    trials = try_builds(subject)
    builds = tuple(trial.build for trial in trials)
    specimen = next((trial.specimen for trial in trials if trial.specimen), None)
    watcher = subject.student.watcher
    if specimen is None:
        instance = trials[0].instance
        parameters = Inventory(instance, watcher).parameters if instance else []
        return Structure(definition=definition, builds=builds, parameters=tuple(parameters)), None

    instance = specimen.instance
    _break_ties(instance)
    inventory = Inventory(instance, watcher)
    batch = subject.batch(specimen.batch)
    graphs = {mode: subject.trace(instance, mode, batch) for mode in specimen.modes}
    for mode, graph in graphs.items():
        inventory.note(graph)
        if graph.crash:
            builds = (_failing_later(subject, specimen, mode, graph.crash), *builds)
            return Structure(definition=definition, builds=builds), None
    if not all(parameter.registered for parameter in inventory.parameters):
        subject.adopt_strays(instance, specimen.training_mode, specimen.batch)
        graphs = {mode: subject.trace(instance, mode, batch) for mode in specimen.modes}
    traces = {mode: describe(graph, inventory.note(graph)) for mode, graph in graphs.items()}

    structure = Structure(
        definition=definition,
        builds=builds,
        parameters=tuple(inventory.parameters),
        traces=traces,
        uses_input=all(graph.output and graph.output.live for graph in graphs.values()),
    )
    if not structure.uses_input:
        return structure, None
    if "eval" in graphs:
        behaviour = Behaviour(subject, specimen, graphs["eval"])
        found = {
            "mixes_samples": behaviour.mixes_samples(),
            "varies": behaviour.varies(remade=inventory.remade),
            "log_probabilities": behaviour.gives_log_probabilities(),
        }
        structure = structure.model_copy(update=found)
    return structure, Study(specimen, graphs, inventory.remade)


def _failing_later(subject: Subject, specimen: Specimen, mode: Mode, crash: Crash) -> Build:
    """A model that ran before and crashed while recorded: its own fault, or the recorder's."""
    if not subject.run(specimen.instance, mode, subject.batch(specimen.batch)).crash:
        raise RuntimeError(f"the model runs, but could not be recorded: {crash.message}")
    return Build(arguments={}, outputs=(Output(mode=mode, batch=specimen.batch, crash=crash),))


def _break_ties(instance: Instance) -> None:
    """Weights that all start at zero or one would hide what the model computes once trained."""
    generator = torch.Generator().manual_seed(0)
    for weight in instance.registered.values():
        if not is_lazy(weight) and weight.requires_grad and is_constant(weight):
            noise = torch.rand(weight.shape, generator=generator)
            weight.detach().add_(0.1 * noise - 0.05)


def is_constant(weight: torch.Tensor) -> bool:
    if not (weight.numel() and weight.is_floating_point() and is_dense(weight)):
        return False
    low, high = weight.detach().aminmax()
    return bool(low == high)
