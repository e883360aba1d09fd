"""Runs side by side: a table, overlaid curves and a page. It draws no conclusion."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from assignment.files import write_atomically
from assignment.learn import store
from assignment.learn.store import StoredRun
from assignment.report.pages.environment import render, render_fragment
from assignment.report.plots.canvas import PlotSource, as_png, house_style
from assignment.report.plots.curves import overlaid_curves, run_colours
from assignment.report.runs.differences import (
    ABSENT,
    differences_text,
    differing,
    results_of,
    same_text,
    settings_by_name,
)
from assignment.report.terminal.lines import column, labelled, plain, table_lines, table_width
from assignment.report.terminal.shown import Shown
from assignment.report.wording import SYNTHETIC_MARK

DESCRIBED_RUNS = 12  # past this, a legend with their settings would dwarf the curves
CODE_EXPLAINED = (
    "The column code is a fingerprint of the model's code. Two runs of one model have different "
    "fingerprints if its code was edited between them."
)


class Comparison(Shown):
    """What `assignment.compare` and a sweep return. Iterate over it for the runs."""

    def __init__(self, runs: Sequence[StoredRun], notes: Sequence[str] = ()) -> None:
        self.runs = list(runs)
        self.labels = _labels(runs)
        self.colours = run_colours(len(runs))
        self.page: Path | None = None
        records = [run.record for run in runs]
        settings = settings_by_name(records)
        self.differing = differing(settings)
        self.differences = differences_text(self.differing, len(runs))
        self.shared = {
            name: min(set(values) - {ABSENT})
            for name, values in settings.items()
            if name not in self.differing and len(set(values) - {ABSENT}) == 1
        }
        self.same = same_text(self.shared, settings)
        self.synthetic = any(record.data.synthetic for record in records)
        self.notes = [*notes, *self._caveats()]
        self.rows = [
            {"run": self.labels[index]}
            | {name: settings[name][index] for name in self.differing}
            | results
            for index, results in enumerate(results_of(records))
        ]

    def __iter__(self) -> Iterator[StoredRun]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, index: int) -> StoredRun:
        return self.runs[index]

    def __repr__(self) -> str:
        return f"<Comparison of {len(self)} runs; differing: {', '.join(self.differing) or 'none'}>"

    @functools.cached_property
    def curves_png(self) -> bytes:
        described = self.differing if len(self) <= DESCRIBED_RUNS else []
        names = [
            ", ".join([f"run {label}", *(f"{name}={row[name]}" for name in described)])
            for label, row in zip(self.labels, self.rows, strict=True)
        ]
        text = f"Differing: {', '.join(self.differing) or 'nothing'}. A star is a run's best epoch."
        with house_style():
            records = [run.record for run in self.runs]
            return as_png(overlaid_curves(records, names, PlotSource(text, self.synthetic)))

    def save(self, page: Path) -> None:
        """Write the page, which needs no other file, and the curves as a PNG beside it."""
        write_atomically(page.with_suffix(".png"), self.curves_png)
        write_atomically(page, render(__package__, "compare.html", comparison=self))
        self.page = page

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from _table(self.rows, options.max_width)
        yield labelled("", plain(self.differences, "yellow" if len(self.differing) > 1 else "bold"))
        yield labelled("Same: ", self.same)
        for note in self.notes:
            yield labelled("Note: ", note)
        if self.page:
            yield labelled("Page: ", str(self.page))

    def _repr_html_(self) -> str:
        return render_fragment(__package__, "comparison.html", comparison=self)

    def _caveats(self) -> Iterator[str]:
        labelled_runs = list(zip(self.labels, self.runs, strict=True))
        made_up = [f"run {label}" for label, run in labelled_runs if run.record.data.synthetic]
        if made_up:
            which = "every run" if len(made_up) == len(self) else ", ".join(made_up)
            yield f"{SYNTHETIC_MARK} in {which}: the results say nothing about the real data."
        for label, run in labelled_runs:
            if run.record.status != "finished":
                done = f"{len(run.record.epochs)} of {run.record.settings.epochs} epochs"
                yield f"Run {label}: {run.record.status}, with {done} finished."
        if "code" in self.differing:
            yield CODE_EXPLAINED
        if any(run.record.data.validation_samples for run in self):
            yield "In a run with a validation set, that set chooses the best epoch."


def _labels(runs: Sequence[StoredRun]) -> list[str]:
    """The shortest names that tell the runs apart: their numbers, unless two folders are mixed."""
    numbers = [str(store.number_of(run.folder) or run.name) for run in runs]
    if len(set(numbers)) == len(runs):
        return numbers
    paths = [run.folder.resolve().parts for run in runs]
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))
    return ["/".join(parts[shared:]) for parts in paths]


def _table(rows: Sequence[dict[str, str]], width: int) -> Iterator[Text]:
    """Headings take two lines. Columns that do not fit go on below, as a second table."""
    labels, *others = (
        column([*name.rpartition(" ")[::2], *(row[name] for row in rows)], right=True)
        for name in rows[0]
    )
    tables = [[labels]]
    for cells in others:
        if len(tables[-1]) > 1 and table_width([*tables[-1], cells]) > width:
            tables.append([labels])
        tables[-1].append(cells)
    for columns in tables:
        for number, line in enumerate(table_lines(columns)):
            if line:
                yield Text(line, "bold" if number < 2 else "")
        yield Text()
