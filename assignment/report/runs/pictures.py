"""Draw a run's pictures into its folder."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from matplotlib.figure import Figure
from torch import nn

from assignment.files import write_atomically
from assignment.learn import inspection
from assignment.learn.data.samples import Samples
from assignment.learn.store import StoredRun
from assignment.report.plots import curves, grids
from assignment.report.plots.canvas import PlotSource, as_png, house_style, label


def draw_pictures(run: StoredRun, model: nn.Module, test: Samples, scores: torch.Tensor) -> None:
    with house_style():
        for name, figure in figures(run, model, test, scores):
            write_atomically(run.folder / f"{name}.png", as_png(figure))


def figures(
    run: StoredRun, model: nn.Module, test: Samples, scores: torch.Tensor
) -> Iterator[tuple[str, Figure]]:
    """`scores` are those that `model` gives the `test` samples."""
    record, classes = run.record, run.record.data.classes
    text = f"{run.name} on {record.data.name}, after epoch {len(record.epochs)}"
    source = PlotSource(text, record.data.synthetic)
    yield "curves", curves.run_curves(record, source)

    counts = inspection.confusion_matrix(scores, test.labels)
    yield "confusion", grids.confusion(counts.numpy(), classes, source)

    rows = inspection.worst_mistakes(scores, test.labels, grids.GALLERY)
    sureness, guesses = scores[rows].softmax(1).max(1)
    captions = [
        f"true: {label(classes[truth], 11)}\n{label(classes[guess], 11)} ({sure:.0%})"
        for truth, guess, sure in zip(test.labels[rows], guesses, sureness, strict=True)
    ]
    wrong = len(test) - int(counts.trace())
    yield "mistakes", grids.mistakes(test.pixels[rows].numpy(), captions, wrong, source)

    if layer := inspection.first_layer(model, tuple(test.pixels.shape[1:])):
        yield "first-layer", grids.first_layer(layer[0], layer[1].double().numpy(), source)
    if record.shift_accuracy:
        yield "shift", curves.shift_curve(record, source)
