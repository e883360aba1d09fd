"""What is printed while a run goes on. Plain lines suit terminals, logs and notebooks alike."""

from __future__ import annotations

import shutil
import sys
import time

from assignment.report.terminal.console import make_console
from assignment.report.wording import as_loss, as_share, call_text, data_text, settings_text
from assignment.spec.training_run import Point, TrainingRun
from assignment.text import printable

REDRAW_SECONDS = 0.2
BAR = 20


class Progress:
    def __init__(self, show: bool) -> None:
        console = make_console()
        self.show = show
        self.redraws = show and (console.is_jupyter or sys.stdout.isatty())
        self._drawn_at, self._drawn_length = time.monotonic(), 0

    def begin(self, record: TrainingRun) -> None:
        self.line(f"{call_text(record)} on {data_text(record.data)}")
        self.line(settings_text(record.settings))

    def step(self, epoch: int, epochs: int, share: float, loss: float) -> None:
        if self.redraws and time.monotonic() - self._drawn_at > REDRAW_SECONDS:
            bar = ("#" * int(share * BAR)).ljust(BAR, ".")
            text = f"epoch {epoch}/{epochs}  {share:4.0%} [{bar}]  loss {as_loss(loss)}"
            self._redraw(text[: shutil.get_terminal_size().columns - 1])

    def point(self, label: str, point: Point) -> None:
        self.line(
            f"{label}  train {as_loss(point.train_loss)} {as_share(point.train_accuracy):>7}  "
            f"test {as_loss(point.test_loss)} {as_share(point.test_accuracy):>7}  "
            f"{point.seconds:.1f} s"
        )

    def clear(self) -> None:
        if self._drawn_length:
            self._redraw("")

    def _redraw(self, text: str) -> None:
        print(f"{text:{self._drawn_length}}", end="\r", flush=True)
        self._drawn_at, self._drawn_length = time.monotonic(), len(text)

    def line(self, text: str) -> None:
        if self.show:
            self.clear()
            print(printable(text), flush=True)
