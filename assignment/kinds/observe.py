"""Run the answer of a job and report what it does, or verify a recording. This imports torch."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice
from pkgutil import resolve_name

import torch

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.custom.child import observe_staff_checks
from assignment.kinds.job import Job
from assignment.kinds.model.evidence import Overfit
from assignment.kinds.model.self_test import SELF_TEST_TASK, SelfTestModel
from assignment.kinds.registry import load_kinds
from assignment.kinds.runs import JobRun, public_then_hidden
from assignment.kinds.stand_in_data import stand_in_data
from assignment.kinds.stand_in_files import stand_in_files
from assignment.learn.seeding import seed_everything
from assignment.load.execute import load, location_of
from assignment.load.program import Program
from assignment.load.support import support_in_place
from assignment.spec.failures import Crash
from assignment.spec.recording import Recording
from assignment.trace.faults import Locate, student_line
from assignment.trace.harness import Harness

Heartbeat = Callable[[], None]  # called before each piece of work, for the deadline per call
Load = Callable[[Program], object]
Reports = Generator[Evidence | Recording, None, None]

# All are imported now, before any student's code can change what they import.
OBSERVERS = {name: resolve_name(kind.observer) for name, kind in load_kinds().items()}
VERIFIERS = {name: list(map(resolve_name, kind.verifiers)) for name, kind in load_kinds().items()}


def observe(
    job: Job, heartbeat: Heartbeat, load: Load = load, locate: Locate = location_of
) -> Reports:
    """Yield the evidence one section at a time, and the recordings in between.

    An answer that is already in memory, as in a notebook, brings its own `load` and `locate`.
    """
    try:
        yield from _observe(job, Harness(heartbeat, locate), load)
    except Exception as error:
        # Otherwise an answer that breaks torch would be told that the kit cannot follow it.
        at = student_line(error, locate)
        if isinstance(error, MemoryError) or (not at and _still_works()):
            raise
        message = "it changed torch or Python itself, so the checks could not go on"
        yield Evidence(load=Crash(error="RuntimeError", message=message, at=at))


def _observe(job: Job, harness: Harness, load: Load) -> Reports:
    seed_everything(job.plan.seed)
    program = job.program
    with (
        support_in_place(program),
        stand_in_data(program),
        stand_in_files(program),
        harness.patched(),
    ):
        loaded = harness.attempt(lambda: load(program))
        if loaded.crash is not None:
            yield Evidence(load=loaded.crash)
            return
        for report in OBSERVERS[job.task.kind](loaded.value, job, harness):
            yield report if isinstance(report, Recording) else Evidence.of(report)
        yield from map(Evidence.of, observe_staff_checks(loaded.value, job, harness))


def verify(job: Job, number: int, data: bytes, heartbeat: Heartbeat) -> Iterator[Evidence]:
    """Yield what follows from one recording. `number` says which one of its job's it is."""
    torch.set_grad_enabled(True)
    return map(Evidence.of, VERIFIERS[job.task.kind][number](data, job, heartbeat))


def evidence_here(job: Job, load: Load = load, locate: Locate = location_of) -> Evidence:
    """Do in this process all that the grader has a child and a verifier do."""

    def run(job: Job, most_reports: int | None) -> JobRun:
        return _run_here(job, observe(job.for_child(), lambda: None, load, locate), most_reports)

    return public_then_hidden([job], run)[0]


def _run_here(job: Job, observed: Reports, most: int | None) -> JobRun:
    with closing(observed):  # which takes its patches off torch
        reports, evidence = list(islice(observed, most)), Evidence()
    for report in reports:
        evidence = evidence if isinstance(report, Recording) else evidence.merged(report)
    for number, (data, sites) in enumerate(r for r in reports if isinstance(r, Recording)):
        for section in verify(job, number, data, lambda: None):
            evidence = evidence.merged(section.with_sites(sites))
    return JobRun(evidence, len(reports))


def warm_up() -> None:
    """Check a model that is right. This pays the first-use costs of torch and pydantic."""
    job = Job(task=SELF_TEST_TASK, program=Program(name=SelfTestModel.__name__))
    observed = _observe(job, Harness(lambda: None, location_of), lambda _: SelfTestModel)
    evidence = _run_here(job, observed, None).evidence
    overfit = Evidence.model_validate_json(evidence.model_dump_json()).find(Overfit)
    if not (overfit and overfit.fit and overfit.fit.halved):
        raise RuntimeError("a model that is known to be right could not be trained")


def _still_works() -> bool:
    try:
        warm_up()
    except Exception:
        return False
    return True
