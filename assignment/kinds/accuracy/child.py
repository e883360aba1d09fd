"""Observe the model as any other. Then try a few steps of training, and record it for the rest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.evidence import DryRun
from assignment.kinds.accuracy.passes import (
    DRY_RUN_SAMPLES,
    DRY_RUN_STEPS,
    MOST_TRAINING_PASSES,
    TrainingPasses,
)
from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.model.child.builds import WorkingModel
from assignment.kinds.model.child.built_model import BuiltModel, ModelClass
from assignment.kinds.model.child.constructor import Arguments
from assignment.kinds.model.child.gradients import gradient_fault
from assignment.kinds.model.child.observer import observe_model
from assignment.kinds.model.evidence import Construction, Mode
from assignment.kinds.model.measures.probes import culprit_at
from assignment.kinds.model.measures.samples import CALL_SEED, trial_samples
from assignment.learn.loop import recipe_updates
from assignment.learn.objectives import OBJECTIVES
from assignment.learn.seeding import drew_since
from assignment.spec.failures import Crash
from assignment.spec.recording import Recording
from assignment.spec.records import Location
from assignment.trace.graph.nodes import Graph, Node, nodes_in
from assignment.trace.harness import Harness
from assignment.trace.recording.replay import is_unlisted
from assignment.trace.recording.steps import Pass
from assignment.trace.recording.writer import RecordingWriter
from assignment.trace.tensors import count_trainable

MOST_TRAINING_STEPS = 8000  # in all the passes. The verifier would have no room for more


class NotRecorded(Exception):
    def __init__(self, why: DryRun) -> None:
        self.why = why


def observe_accuracy(
    answer: Any, job: JobFor[AccuracyTask], harness: Harness
) -> Iterator[Section | Recording]:
    modes: tuple[Mode, ...] = ()
    for report in observe_model(answer, job, harness):
        modes = report.modes if isinstance(report, Construction) else modes
        yield report
    if len(modes) < 2:
        return
    maker = ModelClass(answer, job.task, harness)
    try:
        _try_training(_build(maker), job.task)
        recording = _record(_build(maker), job.task.training.batch_size)
    except NotRecorded as failure:
        yield failure.why
    else:
        yield DryRun()
        yield recording


def _build(maker: ModelClass) -> BuiltModel:
    arguments = Arguments.for_call(maker.answer, maker.task.variants()[0])
    made = maker.build(arguments or Arguments())
    if made.crash is not None:
        raise NotRecorded(DryRun(crash=made.crash))
    return made.value


def _try_training(built: BuiltModel, task: AccuracyTask) -> None:
    """A crash here has the student's line, and autograd's own complaints show only here."""
    if (size := count_trainable(built.registered.values())) > task.max_parameters:
        raise NotRecorded(DryRun(parameters=size))
    samples = trial_samples(task.samples).take(slice(DRY_RUN_SAMPLES)).to("cpu", built.dtype)
    objective = OBJECTIVES[task.objective]
    steps = recipe_updates(built.model, samples, objective, task.training, steps=DRY_RUN_STEPS)
    if crash := built.harness.attempt_quickly(lambda: list(steps)).crash:
        raise NotRecorded(DryRun(crash=crash.replace(at=crash.at or _backward_fault_at(built))))


def _backward_fault_at(built: BuiltModel) -> Location | None:
    """The backward pass runs no line of the student's, so the line is found as for `overfit`."""
    graphs: dict[Mode, Graph] = {"train": built.record("train", built.batch(DRY_RUN_SAMPLES))}
    working = WorkingModel(
        built, DRY_RUN_SAMPLES, ("train",), any_batch=True, right_classes=True, graphs=graphs
    )
    fault = gradient_fault(working)
    cause = fault and (fault.crash or fault.cut)
    return cause.at if cause else None


def _record(built: BuiltModel, size: int) -> Recording:
    """Record both modes. Train mode is recorded many times if Python picks its steps at random."""
    # Some layers make their tensors in the first call.
    built.run("train", built.batch(min(size, DRY_RUN_SAMPLES)))
    writer = RecordingWriter(built.harness.tracker, built.dtype)
    written = writer.write(_graph(built, "eval", size, CALL_SEED))

    training: list[Pass] = []
    for seed in range(CALL_SEED, CALL_SEED + MOST_TRAINING_PASSES):
        graph = _graph(built, "train", size, seed)
        chooses = drew_since(seed, with_torch=False) or any(e.node.random for e in graph.escapes)
        training.append(writer.write(graph))
        if len(training) == 2 and training[0].steps == training[1].steps and not chooses:
            training.pop()
            break
        if sum(len(each.steps) for each in training) > MOST_TRAINING_STEPS:
            break
    return writer.finish(TrainingPasses, evaluation=written, training=tuple(training))


def _graph(built: BuiltModel, mode: Mode, size: int, seed: int) -> Graph:
    graph, *reruns = built.record_with_reruns(mode, size, seed)
    if graph.crash:
        raise NotRecorded(DryRun(crash=graph.crash))
    if not graph.output or graph.output.value.shape != built.spec.output_shape(size):
        message = f"on a batch of {size}, it does not give one row of scores for each sample"
        raise NotRecorded(DryRun(crash=Crash(error="ValueError", message=message)))
    lost = [n for n in graph.path if (n.opaque and n.leaf is not None) or is_unlisted(n)]
    # An augmentation may keep the choices that it made on these samples. A prediction may not.
    for rerun in reruns if mode == "eval" else ():
        pairs = zip(graph.path, rerun.path, strict=False)
        lost += [node for node, again in pairs if _settings(node) != _settings(again)]
    if lost:
        raise NotRecorded(DryRun(leaves_torch=culprit_at(lost[0])))
    return graph


def _settings(node: Node) -> list[object]:
    """What Python gave the operator besides tensors."""
    plain = (value for value in node.arguments.values() if not any(nodes_in(value)))
    return [node.name, *map(repr, plain)]
