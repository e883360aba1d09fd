"""`device`: after `model.to(device)` and `model.double()`, everything follows."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Blocked
from assignment.kinds.devices.wording import device_finding
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.evidence import Portability
from assignment.spec.result import Finding


def findings(case: ModelCase) -> Iterator[Finding]:
    made_in_forward = {each.at for each in case.running.parameters if each.made_in_forward}
    if fault := case.section(Portability).fault:
        if fault.kind == "mixed" and fault.at in made_in_forward:
            raise Blocked  # `parameters` has said that this layer is made in `forward`
        yield device_finding(fault, case.method("forward"))
