"""How a run's facts are put, wherever they are shown."""

from __future__ import annotations

from assignment.spec.training_run import DataFacts, RunSettings, TrainingRun

SYNTHETIC_MARK = "SYNTHETIC DATA"


def as_share(share: float) -> str:
    return f"{share:.2%}"


def as_loss(loss: float) -> str:
    return f"{loss:.4f}" if 1e-3 <= loss < 1000 else f"{loss:.1e}"


def as_value(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def call_text(record: TrainingRun) -> str:
    arguments = ", ".join(f"{name}={as_value(value)}" for name, value in record.arguments.items())
    return f"{record.task}({arguments})"


def settings_text(settings: RunSettings) -> str:
    return ", ".join(f"{name} {as_value(value)}" for name, value in settings if value is not None)


def data_text(data: DataFacts) -> str:
    name = f"{SYNTHETIC_MARK}, made up by the kit" if data.synthetic else data.name
    return f"{name} ({data.train_samples:,} train and {data.test_samples:,} test samples)"
