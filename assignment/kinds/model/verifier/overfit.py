"""Train a recording on a few samples."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from assignment.kinds.model.evidence import Culprit, Fit, Mode, Overfit
from assignment.kinds.model.measures.graphs import ModelPasses, classify
from assignment.kinds.model.measures.overfit import (
    FIRST_SIZE,
    Learner,
    Lesson,
    OverfitTry,
    best_fit,
    first_constant_layer,
    is_constant,
)
from assignment.kinds.model.measures.samples import trial_batch
from assignment.kinds.model.measures.scores import cut_final_activation, ends_in_activation
from assignment.kinds.model.measures.wrapping import unwrap
from assignment.kinds.model.verifier.rebuilding import graph_with_scores
from assignment.learn.seeding import seed_everything
from assignment.spec.failures import Crash
from assignment.spec.training import CallSpec
from assignment.trace.graph.nodes import Graph
from assignment.trace.recording.reader import RecordingReader
from assignment.trace.recording.replay import (
    Replay,
    ReplayedModel,
    ReplayFailed,
    trains_like_its_model,
)
from assignment.trace.tensors import is_dense

MOST_NEGATIVE_BY_CHANCE = 16


def overfit_recording(
    reader: RecordingReader[ModelPasses],
    graphs: dict[Mode, Graph],
    spec: CallSpec,
    device: str,
    heartbeat: Callable[[], None],
) -> Overfit:
    """`graphs` are analysed, with eval mode first. This changes them."""
    evaluation, training = next(iter(graphs.values())), next(reversed(graphs.values()))
    if written := reader.passes.training:
        small, training = training, graph_with_scores(reader, written, spec)
        unwrap(training, spec)
        if ends_in_activation(small) and trains_like_its_model(training):
            classify(training, lambda _: Graph(), spec)
    maps = (node for graph in graphs.values() for node in graph.path if node.is_map)
    has_layer = any(source.weights for node in maps for source in node.inputs)
    if has_layer and not all(map(trains_like_its_model, [training, *graphs.values()])):
        return Overfit()
    for graph in filter(ends_in_activation, [evaluation, training]):  # `logits` alone reports that
        cut_final_activation(graph)

    for number, tensor in enumerate(reader.tensors):
        if number in reader.passes.starts:
            tensor.detach().fill_(reader.passes.starts[number])
    model = ReplayedModel(Replay(evaluation), [Replay(training)])
    layer = first_constant_layer(list(model.weights))
    constant_start = None if layer is None else Culprit(at=reader.made_at(layer))
    fit = _best_fit(model, evaluation, reader.input_dtype, spec, device, heartbeat)
    return Overfit(fit=fit.replace(constant_start=constant_start))


def _best_fit(
    model: ReplayedModel,
    graph: Graph,
    dtype: torch.dtype,
    spec: CallSpec,
    device: str,
    heartbeat: Callable[[], None],
) -> Fit:
    size = model.replays[-1].size
    device = model.move(device, *trial_batch(spec, size).to(dtype).tensors)
    learner = Learner(
        forward=lambda batch: model(*batch.tensors),
        set_training=model.train,
        weights=[weight for weight in model.weights if weight.is_floating_point()],
        lesson=Lesson.of(graph, spec, size, dtype, device),
        heartbeat=heartbeat,
        only_size=size if size > FIRST_SIZE or not spec.is_classifier else None,
    )
    first = {tensor: tensor.detach().clone() for tensor in model.tensors}

    def make_try(attempt: OverfitTry) -> Crash | None:
        seed_everything(attempt.number, device)
        for tensor, values in first.items() if attempt.number else ():
            # Every other try is for a model that was only unlucky in its first weights.
            is_weight = tensor.requires_grad and is_dense(tensor)
            tensor.data = _luckier(values) if is_weight and attempt.number % 2 else values.clone()
        try:
            model.in_quickest_layout(lambda: attempt.train(learner))
        except ReplayFailed as failed:
            return failed.crash
        return None

    return best_fit(make_try)


def _luckier(values: Tensor) -> Tensor:
    """Values that another seed could have drawn. Positive biases keep a narrow ReLU layer alive."""
    if values.dim() < 2:
        return values.abs() if _has_random_signs(values) else values.clone()
    order = torch.randperm(values.numel(), device=values.device)
    return values.flatten()[order].view(values.shape)


def _has_random_signs(biases: Tensor) -> bool:
    """Torch draws biases within 1 of zero, so only a few small ones are all negative by chance."""
    if biases.is_complex() or (biases.numel() > 1 and is_constant(biases)):
        return False
    are_few_and_small = biases.numel() <= MOST_NEGATIVE_BY_CHANCE and (biases >= -1).all()
    return bool(are_few_and_small or (biases > 0).any())
