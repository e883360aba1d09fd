"""What a trained model is asked after its run, for the pictures."""

from __future__ import annotations

import dataclasses
import math

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.parameter import is_lazy

from assignment.learn.data.samples import Samples
from assignment.learn.history import accuracy
from assignment.learn.layout import channels_last_if_safe
from assignment.learn.loop import predict
from assignment.spec.training_run import SHIFTED_SAMPLES

MAX_SHIFT = 4


def shift_accuracy(model: nn.Module, test: Samples) -> tuple[float, ...]:
    """Accuracy on some test samples moved by 0, 1, 2, ... pixels. A flat vector has no shift."""
    shape = test.pixels.shape[1:]
    if len(shape) < 2:
        return ()
    count = min(len(test), SHIFTED_SAMPLES)
    rows = torch.arange(count, device=test.pixels.device) * len(test) // count
    some = test.take(rows)
    distances = range(min(MAX_SHIFT, shape[-1] // 2) + 1)
    with channels_last_if_safe(model, some.inputs(slice(4))) as fast:
        moved = (dataclasses.replace(some, pixels=shifted(some.pixels, by)) for by in distances)
        return tuple(accuracy(predict(fast, samples), some.labels) for samples in moved)


def shifted(pixels: torch.Tensor, distance: int) -> torch.Tensor:
    """Samples move right, left, down and up in turn (signals: right and left), onto black."""
    pads = [(distance, -distance), (-distance, distance)]
    if pixels.dim() > 3 and pixels.shape[-2] > distance:
        pads += [(0, 0, *pad) for pad in pads]  # type: ignore[misc]
    moved = torch.empty_like(pixels)
    for turn, pad in enumerate(pads):
        moved[turn :: len(pads)] = F.pad(pixels[turn :: len(pads)], pad)
    return moved


def confusion_matrix(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Counts, with a row for each true class and a column for each predicted one."""
    classes = scores.shape[1]
    cells = labels * classes + scores.argmax(1)
    return torch.bincount(cells, minlength=classes**2).view(classes, classes)


def worst_mistakes(scores: torch.Tensor, labels: torch.Tensor, count: int) -> torch.Tensor:
    """The rows of the wrong answers with the highest loss, worst first."""
    wrong = (scores.argmax(1) != labels).nonzero().flatten()
    losses = F.cross_entropy(scores[wrong], labels[wrong], reduction="none")
    return wrong[losses.argsort(descending=True, stable=True)[:count]]


def first_layer(model: nn.Module, input_shape: tuple[int, ...]) -> tuple[str, torch.Tensor] | None:
    """The name and weights that meet the input, shaped as one sample or patch for each unit.

    Layers may be defined in any order, so shapes decide. Kernels come first, because a later
    affine map can have as many inputs as the sample has values.
    """
    named = [(name, p.detach().cpu()) for name, p in model.named_parameters() if not is_lazy(p)]
    kernels = [(name, p) for name, p in named if p.dim() > 2 and len(p) > 1]
    matrices = [(name, p) for name, p in named if p.dim() == 2]
    values = math.prod(input_shape)
    candidates = [
        *((name, p) for name, p in kernels if p.shape[1] == input_shape[0]),
        *kernels,
        *((name, p.reshape(-1, *input_shape)) for name, p in matrices if p.shape[1] == values),
        *((name, p.T.reshape(-1, *input_shape)) for name, p in matrices if len(p) == values),
        *matrices,
    ]
    return next(iter(candidates), None)
