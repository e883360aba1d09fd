"""What is stored about a run: the contents of `run.json`."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, JsonValue, PositiveInt

from assignment.spec.records import Record
from assignment.spec.training import Hyperparameters

Status = Literal["finished", "interrupted", "diverged", "crashed"]
SHIFTED_SAMPLES = 1000  # the most test samples that `shift_accuracy` is measured on


class RunSettings(Hyperparameters):
    dtype: Literal["float32", "float64"] = "float32"
    seed: int = Field(0, ge=0, lt=2**32)
    device: str = "cpu"
    eval_every: PositiveInt | None = None  # in steps, besides the end of each epoch


class DataFacts(Record):
    name: str
    synthetic: bool
    digest: str
    classes: tuple[str, ...]
    train_samples: int
    test_samples: int


class Point(Record):
    """Train figures are means over the batches since the point before, as they were trained on."""

    epoch: float
    step: int
    train_loss: float
    train_accuracy: float
    test_loss: float
    test_accuracy: float
    seconds: float  # since the run began


class TrainingRun(Record):
    format: Literal[1] = 1
    lab: str
    task: str
    started: str
    torch_version: str
    code_hash: str
    arguments: dict[str, JsonValue]  # the constructor's, its defaults included
    settings: RunSettings
    data: DataFacts
    parameters: int = 0
    status: Status = "interrupted"  # which is also true of a run whose process was killed
    explanation: str = ""
    epochs: tuple[Point, ...] = ()
    steps: tuple[Point, ...] = ()  # with `eval_every`
    shift_accuracy: tuple[float, ...] = ()  # at a shift of 0, 1, 2, ... pixels

    @property
    def best(self) -> Point | None:
        """The first epoch with the highest test accuracy."""
        return max(self.epochs, key=lambda point: point.test_accuracy, default=None)

    @property
    def curve(self) -> tuple[Point, ...]:
        """The steps or the epochs, whichever has more points."""
        return self.steps if len(self.steps) > len(self.epochs) else self.epochs
