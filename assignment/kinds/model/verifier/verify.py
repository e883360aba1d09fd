"""From the recording of a model to what it computes, and whether it can learn."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Computation, FixedNumbers, Mode, Output, Weight
from assignment.kinds.model.measures.description import describe
from assignment.kinds.model.measures.dropout_scale import mark_dropout_scale
from assignment.kinds.model.measures.graphs import ModelPasses, classify
from assignment.kinds.model.measures.probes import (
    NumericProbes,
    first_not_finite,
    replays_on_other_samples,
)
from assignment.kinds.model.measures.scores import gives_log_probabilities
from assignment.kinds.model.measures.wrapping import unwrap
from assignment.kinds.model.verifier.dependence import dependences, gradient_stop
from assignment.kinds.model.verifier.fixed_numbers import fixed_numbers
from assignment.kinds.model.verifier.overfit import overfit_recording
from assignment.kinds.model.verifier.rebuilding import graph_with_scores, wrong_shape
from assignment.learn.data.batches import InputBatch
from assignment.learn.seeding import seed_everything
from assignment.spec.training import CallSpec
from assignment.trace.graph.known_layers import mark_running_statistics
from assignment.trace.graph.nodes import Graph, Node
from assignment.trace.recording.packing import BadRecording
from assignment.trace.recording.reader import RecordingReader
from assignment.trace.recording.replay import Replay, ReplayFailed
from assignment.trace.recording.steps import Pass
from assignment.trace.tensors import default_dtype

Reader = RecordingReader[ModelPasses]


def verify_model(
    data: bytes, job: JobFor[ModelContract], heartbeat: Callable[[], None]
) -> Iterator[Section]:
    reader, spec = RecordingReader(data, ModelPasses, heartbeat), job.task.call_spec()
    with default_dtype(reader.default_dtype):
        graphs = {
            mode: _classified(reader, passes, spec)
            for mode, passes in sorted(reader.passes.traces.items())
        }
        if len(graphs) == 2:
            mark_running_statistics(graphs["eval"], graphs["train"])
        wrong = next(_wrong_shapes(graphs, spec), None)
        for graph in graphs.values():
            unwrap(graph, spec)
        if len(graphs) == 2 and job.task.layers.stages:
            mark_dropout_scale(graphs["eval"], graphs["train"])
        indices, weights = _parameters(reader, graphs)
        uses_input = bool(graphs) and all(graph.uses_input for graph in graphs.values())
        has_budget = job.task.max_parameters and spec.is_classifier
        yield Computation(
            traces={mode: describe(graph, indices) for mode, graph in graphs.items()},
            wrong_shape=wrong,
            weights=weights,
            fixed=fixed_numbers(graphs.items(), reader) if has_budget else FixedNumbers(),
            uses_input=uses_input,
            not_finite=next(filter(None, map(first_not_finite, graphs.values())), None),
            **_probed(reader, graphs, job.task, spec) if uses_input else {},
        )
        if "overfit" in job.task.checks and uses_input:
            yield overfit_recording(reader, graphs, spec, job.device, heartbeat)


def _classified(reader: Reader, passes: tuple[Pass, ...], spec: CallSpec) -> Graph:
    graph, reruns = graph_with_scores(reader, passes[0], spec), list(passes[1:])

    def rerun(batch: InputBatch) -> Graph:
        return reader.graph(reruns.pop(0), *batch.tensors) if reruns else Graph()

    classify(graph, rerun, spec)
    return graph


def _wrong_shapes(graphs: dict[Mode, Graph], spec: CallSpec) -> Iterator[Output]:
    for mode, graph in graphs.items():
        if shape := wrong_shape(graph, spec):
            yield Output(mode=mode, batch=graph.batch_size, shape=shape, floating=True)


def _parameters(
    reader: Reader, graphs: dict[Mode, Graph]
) -> tuple[dict[Node, int], dict[int, Weight]]:
    """For each parameter on the path, its place in the child's list, and what is at that place."""
    listed = reader.passes.parameters
    by_tensor = {tensor: listed[n] for n, tensor in enumerate(reader.tensors) if n in listed}
    used = {node: leaf for graph in graphs.values() for node, leaf in graph.parameters.items()}
    if any(leaf not in by_tensor for leaf in used.values()):
        raise BadRecording("it uses a parameter that it does not list")
    weights: dict[int, Weight] = {}
    for leaf in dict.fromkeys(used.values()):
        if (index := by_tensor[leaf]) in weights:
            weights[index] = weights[index].replace(replaced=True)
        else:
            weights[index] = Weight(size=leaf.numel(), trainable=leaf.requires_grad)
    return {node: by_tensor[leaf] for node, leaf in used.items()}, weights


def _probed(
    reader: Reader, graphs: dict[Mode, Graph], task: ModelContract, spec: CallSpec
) -> dict[str, Any]:
    """The fields of `Computation` that only an output that follows the input can have."""
    found: dict[str, Any] = {"dependences": []}
    if "gradients" in task.checks:
        found["gradient_stop"] = gradient_stop(next(reversed(graphs.values())))
    traces = reader.passes.traces
    for mode, graph in graphs.items() if task.probes_dependence else ():
        if mode == "eval" or traces[mode] != traces.get("eval"):  # most models have one mode
            found["dependences"] += dependences(graph, mode, task)
    if evaluation := graphs.get("eval"):
        found["log_probabilities"] = gives_log_probabilities(evaluation, spec)
        if replays_on_other_samples(evaluation):  # otherwise the child's probes must do
            found |= _probed_in_eval_mode(reader, evaluation, spec)
    return found


def _probed_in_eval_mode(reader: Reader, graph: Graph, spec: CallSpec) -> dict[str, Any]:
    replay = Replay(graph)

    def scores(batch: InputBatch, seed: int) -> Tensor | None:
        seed_everything(seed)
        try:
            with torch.no_grad():
                return replay(*batch.to(reader.input_dtype).tensors)
        except ReplayFailed:
            return None

    # Noise from NumPy or Python is recorded as a constant, with other values for each sample.
    made = (t for t in replay.leaves.values() if reader.leaves[t].role == "made_in_forward")
    holds_noise = any(tensor.numel() >= graph.batch_size for tensor in made)
    probes = NumericProbes(scores, graph, spec)
    mixing = probes.mixes_samples(moving_samples=not holds_noise)
    return {"mixes_samples": mixing, "varies": probes.varies()}
