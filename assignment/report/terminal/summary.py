"""A model as it ran: a row for each operation."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from assignment.report.terminal.lines import GAP, column, labelled, plain, table_lines, table_width
from assignment.report.terminal.report import explanations, notes
from assignment.report.terminal.shown import Shown
from assignment.spec.result import Result, Stage

HEADINGS = ("operation", "output shape", "parameters", "share", "line")
NUMBERS = {"parameters", "share"}


class ModelSummary(Shown):
    """What `assignment.summary` returns. After a crash, `stages` holds those before it."""

    def __init__(
        self, result: Result, arguments: dict[str, int], trainable: int | None = None
    ) -> None:
        self.result = result
        self.trainable = trainable
        ((self.name, self.task),) = result.tasks.items()
        self.call = f"{self.name}({', '.join(f'{k}={v}' for k, v in arguments.items())})"

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.task.stages

    @property
    def parameters(self) -> int:
        return sum(stage.parameters for stage in self.stages)

    def __repr__(self) -> str:
        return f"<Summary of {self.call}: {self.parameters:,} parameters>"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        place = f"  {self.task.definition}" if self.task.definition else ""
        yield labelled("", Text.assemble(plain(self.call, "bold"), plain(place, "cyan")))
        if self.stages:
            yield Text()
            yield from self._table(options.max_width)
            yield Text()
            total = f"{self.parameters:,} parameters in these operations"
            if self.result.passed and self.trainable not in (None, self.parameters):
                total += f", but {self.trainable:,} registered and trainable in the model"
            yield labelled("", total)
        if not self.result.passed:
            yield Text()
            yield from explanations(self.result.tasks)
        yield from notes(self.result)

    def _repr_html_(self) -> str:
        from assignment.report.pages.result import result_fragment

        # "1 of 1 passed" would read as a verdict on the whole task.
        task = self.task.replace(checks={}) if self.task.passed else self.task
        return result_fragment(Result(lab=self.result.lab, tasks={self.call: task}))

    def _table(self, width: int) -> Iterator[RenderableType]:
        """A table that is too wide becomes a list, so that no figure is cut."""
        total = self.parameters
        rows = [self._row(stage, total) for stage in self.stages]
        columns = [
            column(cells, cells[0] in NUMBERS) for cells in zip(HEADINGS, *rows, strict=True)
        ]
        if table_width(columns) <= width:
            heading, *lines = table_lines(columns)
            yield Text(heading, "bold")
            yield Text("\n".join(lines))
            return
        for name, shape, parameters, share, line in rows:
            yield labelled("", Text.assemble(plain(name, "bold"), f"{GAP}{shape}"))
            facts = [f"{parameters} parameters ({share})"] if parameters else []
            if facts or line:
                yield labelled(GAP, plain(GAP.join([*facts, line]), "dim"))

    def _row(self, stage: Stage, total: int) -> tuple[str, ...]:
        place, definition = str(stage.at or ""), self.task.definition
        if definition is not None:  # the heading names the notebook
            place = place.removeprefix(f"{definition.file}, ")
        return (
            stage.name,
            " x ".join(map(str, stage.shape)) or "scalar",
            f"{stage.parameters:,}" if stage.parameters else "",
            f"{stage.parameters / total:.1%}" if stage.parameters else "",
            place,
        )
