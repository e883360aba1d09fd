"""Invented run records."""

from assignment.learn import store
from assignment.spec.training_run import DataFacts, Point, RunSettings, TrainingRun

DATA = DataFacts(
    name="MNIST",
    synthetic=False,
    digest="a" * 12,
    classes=("0", "1"),
    train_samples=9,
    test_samples=9,
)


def record(accuracies=(0.5, 0.75, 0.625), settings=None, **facts):
    epochs = [
        Point(
            epoch=number,
            step=10 * number,
            train_loss=1 / number,
            train_accuracy=0.25,
            test_loss=2 / number,
            test_accuracy=accuracy,
            seconds=number,
        )
        for number, accuracy in enumerate(accuracies, start=1)
    ]
    usual = {
        "lab": "mnist",
        "task": "Net",
        "started": "2026-01-01T10:00:00+00:00",
        "torch_version": "2.9.0",
        "code_hash": "c0de",
        "arguments": {},
        "data": DATA,
        "status": "finished",
        "shift_accuracy": (0.6, 0.5),
    }
    return TrainingRun(settings=RunSettings(**settings or {}), epochs=epochs, **usual | facts)


def stored(runs, *records):
    folders = [store.new_run_folder(runs, each.task) for each in records]
    for folder, each in zip(folders, records, strict=True):
        store.save_record(folder, each)
    return folders
