"""What is printed while a run goes on. Plain lines suit terminals, logs and notebooks alike."""

from __future__ import annotations

import sys
from typing import NoReturn

from tqdm import tqdm  # rich's bar would need ipywidgets in a notebook

from assignment.report.terminal.console import make_console
from assignment.report.wording import SYNTHETIC_MARK, as_loss, as_share, as_value
from assignment.spec.training_run import Point, TrainingRun
from assignment.text import printable


class RunPrinter:
    def __init__(self, show: bool) -> None:
        self.show = show

    def line(self, text: str) -> None:
        if self.show:
            with tqdm.external_write_mode():
                print(printable(text), flush=True)

    def begin(self, record: TrainingRun) -> None:
        data = record.data
        arguments = ", ".join(f"{name}={as_value(v)}" for name, v in record.arguments.items())
        source = f"{SYNTHETIC_MARK}, made up by the kit" if data.synthetic else data.name
        sizes = f"{data.train_samples:,} train and {data.test_samples:,} test samples"
        self.line(f"{record.task}({arguments}) on {source} ({sizes})")
        self.line(", ".join(f"{k} {as_value(v)}" for k, v in record.settings if v is not None))

    def point(self, point: Point, epochs: int) -> None:
        label = f"  step {point.step}"
        if point.epoch.is_integer():
            label = f"epoch {point.epoch:{len(str(epochs))}.0f}/{epochs}"
        self.line(
            f"{label}  train {as_loss(point.train_loss)} {as_share(point.train_accuracy):>7}  "
            f"test {as_loss(point.test_loss)} {as_share(point.test_accuracy):>7}  "
            f"{point.seconds:.1f} s"
        )

    def bar(self, steps: int) -> tqdm[NoReturn]:
        """A progress bar below the lines. It is left out of logs, where it cannot be redrawn."""
        drawn = self.show and (make_console().is_jupyter or sys.stdout.isatty())
        return tqdm(total=steps, unit="step", file=sys.stdout, leave=False, disable=not drawn)
