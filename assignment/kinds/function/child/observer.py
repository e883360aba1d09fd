"""Call a function, or build and read a data set, on each example."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from assignment.kinds.evidence import Evidence
from assignment.kinds.function.child.arguments import arguments_of, copies, first_changed
from assignment.kinds.function.child.lookout import Lookout
from assignment.kinds.function.child.results import fingerprint, value_of, why_unusable
from assignment.kinds.function.contract import DatasetTask, FunctionTask
from assignment.kinds.function.evidence import MAX_OUTCOMES, REPEATS, Call, Calls, Outcome, Value
from assignment.kinds.job import Job
from assignment.learn.seeding import seed_everything
from assignment.trace.harness import Harness

WATCHED_DRAWS = 20  # enough to take each branch of a random function
MAX_ITEMS = 2000


def observe_examples(
    answer: Any, task: FunctionTask | DatasetTask, job: Job, student: Harness
) -> Iterator[Evidence]:
    if unusable := why_unusable(answer, list(task.examples[0].inputs)):
        yield Evidence(calls=Calls(unusable=unusable))
        return
    calls: list[Call] = []
    for trial in job.plan.trials(job.program.name, task):
        arguments = arguments_of(trial)
        seed_everything(trial.seed + trial.number)
        if isinstance(task, DatasetTask):
            calls.append(_read(answer, arguments, Lookout(student, task.forbid)))
        else:
            calls.append(_call(answer, arguments, task, student))
    yield Evidence(calls=Calls(calls=tuple(calls)))


def _call(function: Any, arguments: dict[str, Any], task: FunctionTask, student: Harness) -> Call:
    lookout, tally = Lookout(student, task.forbid), _Tally()
    facts: dict[str, Any] = {}

    def watched() -> None:
        for _ in range(WATCHED_DRAWS if task.draws else REPEATS):
            used = copies(arguments)
            with lookout.watching():
                result = function(*used)
            tally.add(result)
            if not facts and (name := first_changed(arguments, used)):
                at = lookout.written_at(used[list(arguments).index(name)])
                facts.update(changed=name, changed_at=at)

    def at_full_speed() -> None:
        for _ in range(WATCHED_DRAWS, task.draws or 0):
            student.beat()
            tally.add(function(*copies(arguments)))
            if len(tally.counts) >= MAX_OUTCOMES:
                return

    crash = student.attempt(watched).crash
    if task.draws and not crash:
        watcher = student.watcher if student.watcher.named_device else None
        crash = student.attempt_under(watcher, at_full_speed).crash
    return Call(
        outcomes=tally.outcomes(),
        crash=crash,
        at=lookout.returned_at,
        forbidden=lookout.forbidden,
        **facts,
    )


def _read(dataset_class: Any, arguments: dict[str, Any], lookout: Lookout) -> Call:
    facts: dict[str, Any] = {}

    def read() -> None:
        used = copies(arguments)
        with lookout.watching():
            dataset = dataset_class(*used)
        with lookout.watching():
            length = len(dataset)
        facts.update(length=length, length_at=lookout.returned_at)
        items = []
        # Backwards, so that a data set that ignores the index cannot pass.
        for index in reversed(range(min(length, MAX_ITEMS))):
            with lookout.watching():
                items.append(dataset[index])
        facts.update(outcomes=(Outcome(value=value_of(items[::-1])),), at=lookout.returned_at)

    crash = lookout.student.attempt(read).crash
    return Call(crash=crash, forbidden=lookout.forbidden, **facts)


class _Tally:
    """The distinct results, and how often each came."""

    def __init__(self) -> None:
        self.values: dict[Hashable, Value] = {}
        self.counts: Counter[Hashable] = Counter()

    def add(self, result: object) -> None:
        key = fingerprint(result)
        if key not in self.values:
            self.values[key] = value_of(result)
        self.counts[key] += 1

    def outcomes(self) -> tuple[Outcome, ...]:
        return tuple(Outcome(value=self.values[key], count=n) for key, n in self.counts.items())
