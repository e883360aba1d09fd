"""Run the answer of a job, and report what it does. This module imports torch."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pkgutil import resolve_name

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.model.child.self_test import self_test
from assignment.kinds.registry import load_kinds
from assignment.kinds.stand_in_data import stand_in_data
from assignment.learn.seeding import seed_everything
from assignment.load.execute import load, location_of
from assignment.load.program import Program
from assignment.spec.failures import Crash
from assignment.trace.faults import Locate, student_line
from assignment.trace.harness import Harness

# All are imported now, before any student's code can change what they import.
OBSERVERS = {name: resolve_name(kind.observer) for name, kind in load_kinds().items()}


def observe(
    job: Job,
    heartbeat: Callable[[], None] = lambda: None,
    load: Callable[[Program], object] = load,
    locate: Locate = location_of,
) -> Iterator[Evidence]:
    """Yield the evidence one section at a time.

    `heartbeat` is called before each call into the student's code, for the deadline per call. An
    answer that is already in memory, as in a notebook, brings its own `load` and `locate`.
    """
    harness = Harness(heartbeat, locate)
    seed_everything(job.plan.seed)
    try:
        with stand_in_data(job.program), harness.patched():
            loaded = harness.attempt(lambda: load(job.program))
            if loaded.crash is None:
                yield from map(Evidence.of, OBSERVERS[job.task.kind](loaded.value, job, harness))
            else:
                yield Evidence(load=loaded.crash)
    except Exception as error:
        # Otherwise an answer that breaks torch could pass its fault off as the kit's.
        at = student_line(error, locate)
        if isinstance(error, MemoryError) or (not at and _still_works()):
            raise
        message = "it changed torch or Python itself, so the checks could not go on"
        yield Evidence(load=Crash(error="RuntimeError", message=message, at=at))


def warm_up() -> None:
    """Observe a model that is right. This pays the first-use costs of torch and pydantic."""
    harness = Harness(lambda: None, location_of)
    with harness.patched():
        for section in self_test(harness):
            Evidence.of(section).model_dump_json()


def _still_works() -> bool:
    try:
        warm_up()
    except Exception:
        return False
    return True
