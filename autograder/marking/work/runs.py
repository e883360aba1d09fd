"""A student's runs, as a table and as curves for a narrow column.

The curves are lines for SVG. matplotlib would take a second for each student, and its pictures
would not follow the page's width and colours.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from assignment.report.plots.curves import WIDE_RANGE
from assignment.report.runs.differences import measures_of, splits_of
from assignment.spec.training_run import TrainingRun

FIRST_RESULT = "params"
LARGEST = 1e12  # a diverged loss is drawn at this height


class Chart(NamedTuple):
    """Places run from 0 to 100, from the left and from the top."""

    title: str
    lines: dict[int, str]  # the points of each run, by its place among the runs
    ticks: list[tuple[float, str]]
    epochs: float


def narrow_row(row: dict[str, str]) -> dict[str, str]:
    """A row of the stored table, with the main result moved up beside the settings."""
    main = "test acc." if "test acc." in row else "test loss"
    names = [name for name in row if name != main]
    names.insert(names.index(FIRST_RESULT), main)
    number = row["run"].removesuffix(f"-{row['model']}")
    return {name: row[name] for name in names} | {"run": number}


def charts(runs: Sequence[TrainingRun]) -> list[Chart]:
    trained = [run for run in runs if run.curve]
    splits = splits_of(trained)[::-1] if trained else ()
    return [_chart(runs, split, measure) for split in splits for measure in measures_of(trained)]


def _chart(runs: Sequence[TrainingRun], split: str, measure: str) -> Chart:
    curves = {at: _points(run, f"{split}_{measure}") for at, run in enumerate(runs)}
    everything = [point for points in curves.values() for point in points] or [(1, 0)]
    epochs = max(x for x, _ in everything) or 1
    height, ticks = _axis([y for _, y in everything], measure)
    lines = {
        # The first point is there twice, so that a run of one epoch is drawn as a dot.
        at: " ".join(f"{100 * x / epochs:.1f},{height(y):.1f}" for x, y in [points[0], *points])
        for at, points in curves.items()
        if points
    }
    label = (lambda y: f"{100 * y:g}%") if measure == "accuracy" else "{:g}".format
    return Chart(f"{split} {measure}", lines, [(height(y), label(y)) for y in ticks], epochs)


def _points(run: TrainingRun, field: str) -> list[tuple[float, float]]:
    values = ((point.epoch, getattr(point, field)) for point in run.curve)
    return [(_bounded(x), _bounded(y)) for x, y in values if y is not None]


def _bounded(value: float) -> float:
    return min(max(value, 0), LARGEST)


def _axis(values: Sequence[float], measure: str) -> tuple[Callable[[float], float], list[float]]:
    """Returns what places a value on the axis, and the values to label."""
    is_logarithmic = measure == "loss" and 0 < min(values) * WIDE_RANGE < max(values)
    scale: Callable[[float], float] = math.log10 if is_logarithmic else float
    locator = MaxNLocator(4, steps=[1, 2, 5], integer=is_logarithmic)
    ticks = list(locator.tick_values(scale(min(values)), scale(max(values)) + 1e-3))
    low, high = ticks[0], ticks[-1]
    if measure == "accuracy":
        ticks = [tick for tick in ticks if tick <= 1 + 1e-9]
    labelled = [10**tick if is_logarithmic else tick for tick in ticks]
    return lambda value: 100 * (high - scale(value)) / (high - low), labelled
