"""From a Job to its Evidence, one section at a time."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator

from assignment.contracts.accuracy import AccuracyTask
from assignment.contracts.function import DatasetTask, FunctionTask
from assignment.contracts.loop import EvaluationLoopTask, TrainingLoopTask
from assignment.contracts.model import ModelTask
from assignment.evidence.record import Evidence
from assignment.job import Job
from assignment.loading.execute import load, location_of
from assignment.observing.accuracy.observer import observe_accuracy
from assignment.observing.faults import Locate
from assignment.observing.function.observer import observe_examples
from assignment.observing.loop.observer import observe_loop
from assignment.observing.model.observer import observe_model
from assignment.observing.model.rehearsal import rehearse
from assignment.observing.student import Student, seed_everything


def observe(job: Job, beat: Callable[[], None]) -> Iterator[Evidence]:
    """`beat` is called before each call into the student's code, for the deadline per call."""
    student = Student(beat, location_of)
    seed_everything(job.plan.seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        answer, crash = student.attempt(load, job.program)
    if crash:
        yield Evidence(load=crash)
    else:
        yield from _sections(answer, job, student)


def observe_answer(
    answer: object, job: Job, beat: Callable[[], None], locate: Locate
) -> Iterator[Evidence]:
    """Observe a class or function that is already loaded, as in a notebook."""
    return _sections(answer, job, Student(beat, locate))


def warm_up() -> None:
    """Pay torch's and pydantic's first-use costs once, before children are forked."""
    for answer, job in rehearse():
        for section in observe_answer(answer, job, lambda: None, location_of):
            section.model_dump_json()


def _sections(answer: object, job: Job, student: Student) -> Iterator[Evidence]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        match job.task:
            case ModelTask():
                yield from observe_model(answer, job, student)
            case AccuracyTask():
                yield from observe_accuracy(answer, job.task, job, student)
            case FunctionTask() | DatasetTask():
                yield from observe_examples(answer, job.task, job, student)
            case TrainingLoopTask() | EvaluationLoopTask():
                yield from observe_loop(answer, job.task, job, student)
