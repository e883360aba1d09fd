"""The observations of a model task, quickest first, so that a limit costs as little as it can."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.contracts.model import ModelContract
from assignment.evidence.model import Overfit
from assignment.evidence.record import Evidence
from assignment.job import Job
from assignment.observing.model.definition import read_definition
from assignment.observing.model.derivation import observe_derivation
from assignment.observing.model.gradients import gradient_fault
from assignment.observing.model.overfit import observe_overfit
from assignment.observing.model.portability import observe_portability
from assignment.observing.model.structure import observe_structure
from assignment.observing.model.subject import Subject
from assignment.observing.student import Student


def observe_model(answer: object, job: Job, student: Student) -> Iterator[Evidence]:
    assert isinstance(job.task, ModelContract)
    checks, device = job.task.checks, job.device
    subject = Subject(answer, job.task, job.plan, student)
    if "derivation" in checks:  # before any build, whose count it could otherwise remember
        yield Evidence(derivation=observe_derivation(subject))
    definition = read_definition(answer, job.program, student.locate)
    structure, study = observe_structure(subject, definition)
    yield Evidence(structure=structure)
    if study is None or not {"device", "overfit"}.intersection(checks):
        return

    fault = gradient_fault(subject, study)
    backward = not (fault and fault.crash)
    portability = observe_portability(subject, study, device, backward=backward)
    yield Evidence(portability=portability)
    if "overfit" in checks:
        if fault or study.remade:  # weights that are new on every call cannot learn
            yield Evidence(overfit=fault or Overfit())
        else:
            device = "cpu" if portability.faults else device
            yield Evidence(overfit=observe_overfit(subject, study, device))
