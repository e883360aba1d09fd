"""From a Job to its Evidence, one section at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from assignment.kinds.accuracy.child.observer import observe_accuracy
from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.child.observer import observe_examples
from assignment.kinds.function.contract import DatasetTask, FunctionTask
from assignment.kinds.job import Job
from assignment.kinds.loop.child.observer import observe_loop
from assignment.kinds.loop.contract import EvaluationLoopTask, TrainingLoopTask
from assignment.kinds.model.child.observer import observe_model
from assignment.kinds.model.child.rehearsal import rehearsal
from assignment.kinds.model.contract import ModelTask
from assignment.learn.seeding import seed_everything
from assignment.load.execute import load, location_of
from assignment.spec.failures import Crash
from assignment.trace.faults import Locate, student_line
from assignment.trace.harness import Harness


def observe(job: Job, beat: Callable[[], None]) -> Iterator[Evidence]:
    """`beat` is called before each call into the student's code, for the deadline per call."""
    student = Harness(beat, location_of)
    seed_everything(job.plan.seed)
    try:
        with student.surroundings():
            answer, crash = student.attempt(load, job.program)
            yield from [Evidence(load=crash)] if crash else _sections(answer, job, student)
    except Exception as error:
        # Otherwise an answer that breaks torch could pass its fault off as the kit's.
        at = student_line(error, location_of)
        if isinstance(error, MemoryError) or (not at and _still_works()):
            raise
        message = "it changed torch or Python itself, so the checks could not go on"
        yield Evidence(load=Crash(error="RuntimeError", message=message, at=at))


def _still_works() -> bool:
    """Whether this process can still observe a model that is known to be right."""
    try:
        return any(section.overfit and not section.overfit.crash for section in _rehearsed())
    except Exception:
        return False


def _rehearsed() -> Iterator[Evidence]:
    answer, job = rehearsal()
    return observe_answer(answer, job, lambda: None, location_of)


def observe_answer(
    answer: object, job: Job, beat: Callable[[], None], locate: Locate
) -> Iterator[Evidence]:
    """Observe a class or function that is already loaded, as in a notebook."""
    student = Harness(beat, locate)
    with student.surroundings():
        yield from _sections(answer, job, student)


def warm_up() -> None:
    """Pay torch's and pydantic's first-use costs once, before children are forked."""
    for section in _rehearsed():
        section.model_dump_json()


def _sections(answer: object, job: Job, student: Harness) -> Iterator[Evidence]:
    match job.task:
        case ModelTask():
            yield from observe_model(answer, job, student)
        case AccuracyTask():
            yield from observe_accuracy(answer, job.task, job, student)
        case FunctionTask() | DatasetTask():
            yield from observe_examples(answer, job.task, job, student)
        case TrainingLoopTask() | EvaluationLoopTask():
            yield from observe_loop(answer, job.task, job, student)
