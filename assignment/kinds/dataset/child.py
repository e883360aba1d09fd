"""Build a data set on each example, and read all its items twice."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.child.arguments import Inputs
from assignment.kinds.comparison.child.monitor import CallMonitor
from assignment.kinds.comparison.child.results import value_of
from assignment.kinds.comparison.child.trial import try_examples
from assignment.kinds.comparison.evidence import Call, Calls, Outcome, Value
from assignment.kinds.comparison.examples import SeededExample
from assignment.kinds.dataset.contract import DatasetTask
from assignment.trace.harness import Harness

MAX_ITEMS = 2000
READINGS = 2  # as in two epochs, since reading an item may change it


def observe_dataset(answer: Any, job: JobFor[DatasetTask], harness: Harness) -> Iterator[Calls]:
    yield try_examples(answer, job, lambda seeded: _read(answer, seeded, job.task, harness))


def _read(answer: Any, seeded: SeededExample, task: DatasetTask, harness: Harness) -> Call:
    monitor = CallMonitor(harness.tracker, task.forbid)
    facts: dict[str, Any] = {}

    def read() -> None:
        used = Inputs(seeded.example.inputs, seeded).passed()
        with monitor.watching():
            dataset = answer(*used)
        with monitor.watching():
            length = len(dataset)
        facts.update(length=length, length_at=monitor.returned_at)
        readings = dict.fromkeys(items_of(dataset, length) for _ in range(READINGS))
        facts.update(outcomes=[Outcome(value=items) for items in readings], at=monitor.returned_at)

    def items_of(dataset: Any, length: int) -> Value:
        items = []
        # Backwards, so that a data set that ignores the index cannot pass.
        for index in reversed(range(min(length, MAX_ITEMS))):
            with monitor.watching():
                items.append(dataset[index])
        return value_of(items[::-1])

    crash = harness.attempt(read).crash
    return Call(crash=crash, forbidden=monitor.forbidden, **facts)
