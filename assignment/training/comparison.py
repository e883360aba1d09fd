"""Runs side by side: a table, overlaid curves and a page. It draws no conclusion."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from assignment.display.lines import labelled, plain
from assignment.display.shown import Shown
from assignment.files import write_atomically
from assignment.training.differences import ABSENT, differences_text, differing, settings_by_name
from assignment.training.html import notebook_html, page_html
from assignment.training.record import RunRecord
from assignment.training.store import StoredRun
from assignment.training.wording import SYNTHETIC_MARK, as_loss, as_share

GAP = "  "


class Comparison(Shown):
    """What `assignment.compare` and a sweep return. Iterate over it for the runs."""

    def __init__(self, runs: Sequence[StoredRun], notes: Sequence[str] = ()) -> None:
        self.runs = list(runs)
        self.page: Path | None = None
        records = [run.record for run in runs]
        settings = settings_by_name(records)
        self.differing = differing(settings)
        self.differences = differences_text(self.differing, len(runs))
        self.shared = {
            name: values[0] if len(set(values)) == 1 else min(set(values) - {ABSENT})
            for name, values in settings.items()
            if name not in self.differing and len(set(values) - {ABSENT}) == 1
        }
        self.synthetic = any(record.data.synthetic for record in records)
        self.notes = [*notes, *self._caveats()]
        # A run's name already says which model it is.
        self._varied = {name: settings[name] for name in self.differing if name != "model"}
        self.rows = [
            {"run": run.name} | self._varied_in(index) | _results(run.record)
            for index, run in enumerate(runs)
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
        from assignment.plots.canvas import Source, as_png, house_style
        from assignment.plots.curves import overlaid_curves

        names = [
            ", ".join([run.name, *(f"{k}={v}" for k, v in self._varied_in(index).items())])
            for index, run in enumerate(self.runs)
        ]
        text = f"Differing: {', '.join(self.differing) or 'nothing'}. A star is a best test epoch."
        with house_style():
            records = [run.record for run in self.runs]
            return as_png(overlaid_curves(records, names, Source(text, self.synthetic)))

    def save(self, page: Path) -> None:
        """Write the page, which needs no other file, and the curves as a PNG beside it."""
        write_atomically(page.with_suffix(".png"), self.curves_png)
        write_atomically(page, page_html("compare.html", **self._template_values()))
        self.page = page

    def renderable(self) -> RenderableType:
        return self

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self._table(options.max_width)
        yield Text()
        yield labelled("", plain(self.differences, "yellow" if len(self.differing) > 1 else "bold"))
        yield labelled("Same: ", ", ".join(f"{k} {v}" for k, v in self.shared.items()))
        for note in self.notes:
            yield labelled("Note: ", note)
        if self.page:
            yield labelled("Page: ", str(self.page))

    def _repr_html_(self) -> str:
        return notebook_html("comparison.html", **self._template_values())

    def _template_values(self) -> dict[str, object]:
        from assignment.plots.curves import run_colours

        return {"comparison": self, "colours": run_colours(len(self))}

    def _varied_in(self, index: int) -> dict[str, str]:
        return {name: values[index] for name, values in self._varied.items()}

    def _caveats(self) -> Iterator[str]:
        made_up = [run.name for run in self.runs if run.record.data.synthetic]
        if made_up:
            which = "every run" if len(made_up) == len(self) else ", ".join(made_up)
            yield f"{SYNTHETIC_MARK} in {which}: the figures say nothing about the real data."
        for run in self.runs:
            if run.record.status != "finished":
                done = f"{len(run.record.epochs)} of {run.record.settings.epochs} epochs"
                yield f"{run.name}: {run.record.status}, with {done} finished."

    def _table(self, width: int) -> Iterator[RenderableType]:
        """Headings take two lines; on a console too narrow even so, each run is a paragraph."""
        headings = [name.rpartition(" ")[::2] for name in self.rows[0]]
        rows = [*zip(*headings, strict=True), *(tuple(row.values()) for row in self.rows)]
        cells = [[plain(cell).plain for cell in row] for row in rows]
        sizes = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        if sum(sizes) + len(GAP) * (len(sizes) - 1) > width:
            for row in self.rows:
                yield labelled("", plain(row["run"], "bold"))
                yield labelled(GAP, ", ".join(f"{k} {v}" for k, v in row.items() if k != "run"))
            return
        for number, (name, *rest) in enumerate(cells):
            line = GAP.join([name.ljust(sizes[0]), *map(str.rjust, rest, sizes[1:])])
            yield Text(line.rstrip(), "bold" if number < 2 else "")


def _results(record: RunRecord) -> dict[str, str]:
    """The figures of the last finished epoch, and the best test accuracy with its epoch."""
    figures = [ABSENT] * 5
    if best := record.best:
        last = record.epochs[-1]
        figures = [
            as_loss(last.train_loss),
            as_share(last.train_accuracy),
            as_loss(last.test_loss),
            as_share(last.test_accuracy),
            f"{as_share(best.test_accuracy)} @{best.epoch:g}",
        ]
    names = ("train loss", "train acc.", "test loss", "test acc.", "best @epoch")
    return {"params": f"{record.parameters:,}", **dict(zip(names, figures, strict=True))}
