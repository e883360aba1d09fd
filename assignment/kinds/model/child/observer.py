"""Observe a model. The quickest parts come first, so that a limit costs as little as it can."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.model.child.definition import read_definition
from assignment.kinds.model.child.derivation import observe_derivation
from assignment.kinds.model.child.driver import ModelDriver
from assignment.kinds.model.child.gradients import gradient_fault
from assignment.kinds.model.child.overfit import observe_overfit
from assignment.kinds.model.child.portability import observe_portability
from assignment.kinds.model.child.structure import observe_structure
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Overfit
from assignment.trace.harness import Harness


def observe_model(
    answer: object, job: JobFor[ModelContract], harness: Harness
) -> Iterator[Section]:
    checks = job.task.checks
    driver = ModelDriver(answer, job.task, job.plan, harness)
    if "derivation" in checks:  # before any build, whose count it could otherwise remember
        yield observe_derivation(driver)
    definition = read_definition(answer, job.program, harness.locate)
    structure, traced = observe_structure(driver, definition)
    yield structure
    if traced is None or not {"device", "overfit"}.intersection(checks):
        return

    fault = gradient_fault(driver, traced)
    backward = not (fault and fault.crash)
    portability = observe_portability(driver, traced, job.device, backward=backward)
    yield portability
    if "overfit" in checks:
        if fault or traced.new_weights_each_call:  # such weights cannot learn
            yield fault or Overfit()
        else:
            yield observe_overfit(driver, traced, "cpu" if portability.fault else job.device)
