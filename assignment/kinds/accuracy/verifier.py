"""Train a recording from scratch, and classify the held-out samples with it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor

from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.data_file import read_samples
from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.accuracy.forgetting import forget, passes_that_fit
from assignment.kinds.accuracy.passes import DRY_RUN_SAMPLES, DRY_RUN_STEPS, TrainingPasses
from assignment.kinds.common.job import JobFor
from assignment.kinds.model.evidence import FixedNumbers, Mode
from assignment.kinds.model.measures.samples import trial_samples
from assignment.kinds.model.verifier.fixed_numbers import fixed_numbers, is_running_statistic
from assignment.kinds.model.verifier.rebuilding import graph_with_scores, wrong_shape
from assignment.learn.data.samples import Samples
from assignment.learn.loop import NoGradient, predict, recipe_updates
from assignment.learn.objectives import OBJECTIVES
from assignment.learn.seeding import seed_everything
from assignment.spec.failures import Crash
from assignment.trace.graph.nodes import Graph
from assignment.trace.harness import replaced
from assignment.trace.recording.packing import BadRecording
from assignment.trace.recording.reader import RecordingReader
from assignment.trace.recording.replay import Replay, ReplayedModel, ReplayFailed
from assignment.trace.recording.steps import Pass
from assignment.trace.tensors import default_dtype

STEPS_A_POINT = 25  # of the loss curve
UNSAID = "it ran on the public samples, and failed on the grader's"


def verify_accuracy(
    data: bytes, job: JobFor[AccuracyTask], heartbeat: Callable[[], None]
) -> Iterator[Training]:
    """Without data, as in local checks, this is a dry run of a few steps."""
    training = RecordedTraining(data, job, heartbeat).result()
    if training.crash and job.data:  # an operator's complaint may quote the held-out samples
        public = RecordedTraining(data, job.replace(data=None), heartbeat).result().crash
        training = training.replace(crash=public or training.crash.replace(message=UNSAID))
    yield training


class RecordedTraining:
    def __init__(
        self, data: bytes, job: JobFor[AccuracyTask], heartbeat: Callable[[], None]
    ) -> None:
        self.reader = RecordingReader(data, TrainingPasses, heartbeat)
        self.job, self.task, self.heartbeat = job, job.task, heartbeat
        self.spec = job.task.call_spec()
        self.seed = job.data.seed if job.data else 0
        self.graphs: list[tuple[Mode, Graph]] = []

    def result(self) -> Training:
        seed_everything(self.seed)
        drawn = forget(self.reader)
        if not (passes := passes_that_fit(self.reader, drawn)):
            return Training(too_long=True)
        with default_dtype(self.reader.default_dtype):
            evaluation = self.reader.passes.evaluation.replace(updates={})
            try:
                replays = [self._replay("train", each) for each in passes]
                model = ReplayedModel(self._replay("eval", evaluation), replays)
            except BadRecording:
                # It ran on these samples in the child, and only the weights are new.
                if any(each.escapes for each in [evaluation, *passes]):
                    return Training(sizes_follow_values=True)
                raise
            size = sum(weight.numel() for weight in model.weights)
            size += self.task.budgeted(fixed_numbers(self.graphs, self.reader).count)
            known = Training(parameters=size, redrawn=self._fixed_among(drawn))
            if size > self.task.max_parameters:
                return known
            try:
                return model.in_quickest_layout(lambda: self._trained(model, known))
            except ReplayFailed as failed:
                return known.replace(crash=failed.crash)
            except NoGradient as error:
                return known.replace(crash=Crash(error="NoGradient", message=str(error)))

    def _replay(self, mode: Mode, written: Pass) -> Replay:
        graph = graph_with_scores(self.reader, written, self.spec)
        if wrong_shape(graph, self.spec):
            raise BadRecording("run again, it gives scores of another shape")
        replay = Replay(graph)
        replay.forget_values(graph)
        self.graphs.append((mode, graph))
        return replay

    def _fixed_among(self, drawn: list[Tensor]) -> FixedNumbers:
        """The tensors that training leaves as they were drawn."""
        nodes = [node for _, graph in self.graphs for node in graph.nodes if node.on_path]
        used = {node.leaf for node in nodes if not is_running_statistic(node)}
        used -= {leaf for _, graph in self.graphs for leaf, _ in graph.updates}
        fixed = [tensor for tensor in drawn if tensor in used and not tensor.requires_grad]
        at = self.reader.made_at(max(fixed, key=Tensor.numel)) if fixed else None
        return FixedNumbers(count=sum(map(Tensor.numel, fixed)), at=at)

    def _samples(self) -> tuple[Samples, Samples]:
        if self.job.data:
            return read_samples(str(Path(self.job.data.folder, self.job.data.file)))
        few = trial_samples(self.task.samples).take(slice(DRY_RUN_SAMPLES))
        return few, few

    def _trained(self, model: ReplayedModel, known: Training) -> Training:
        task, objective, dtype = self.task, OBJECTIVES[self.task.objective], self.reader.input_dtype
        train, held_out = self._samples()
        device = model.move(self.job.device, train.to("cpu", dtype).inputs(slice(DRY_RUN_SAMPLES)))
        seed_everything(self.seed, device)
        steps = task.steps if self.job.data else DRY_RUN_STEPS
        curve: list[float] = []
        losses: list[Tensor] = []
        with replaced(torch.backends.cudnn, "deterministic", True):
            for update in recipe_updates(
                model, train.to(device, dtype), objective, task.training, self.seed, steps
            ):
                self.heartbeat()
                losses.append(update.loss)
                if len(losses) == STEPS_A_POINT:  # to read the loss holds up a GPU
                    mean, losses = torch.stack(losses).mean().item(), []
                    if not math.isfinite(mean):
                        return known.replace(curve=tuple(curve), diverged_at=update.number)
                    curve.append(mean)
            if losses and not torch.stack(losses).isfinite().all():
                return known.replace(curve=tuple(curve), diverged_at=update.number)
            outputs = predict(model, held_out.to(device, dtype), self.heartbeat)
        predictions = torch.where(outputs.isnan().any(1), -1, objective.prediction(outputs))
        return known.replace(curve=tuple(curve), predictions=tuple(predictions.tolist()))
