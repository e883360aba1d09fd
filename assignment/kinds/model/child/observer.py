"""The observations of a model task, quickest first, so that a limit costs as little as it can."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.model.child.definition import read_definition
from assignment.kinds.model.child.derivation import observe_derivation
from assignment.kinds.model.child.gradients import gradient_fault
from assignment.kinds.model.child.overfit import observe_overfit
from assignment.kinds.model.child.portability import observe_portability
from assignment.kinds.model.child.structure import observe_structure
from assignment.kinds.model.child.subject import Subject
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Overfit
from assignment.trace.harness import Harness


def observe_model(answer: object, job: Job, student: Harness) -> Iterator[Evidence]:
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
