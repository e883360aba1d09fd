"""`device`: after `model.to(device)` and `model.double()`, everything follows."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.kinds.common.checks import Blocked
from assignment.kinds.common.crashes import crash_finding
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.evidence import DeviceFault, Portability
from assignment.spec.result import Finding


def findings(case: ModelCase) -> Iterator[Finding]:
    made_in_forward = {each.at for each in case.running.parameters if each.made_in_forward}
    if fault := case.section(Portability).fault:
        if fault.kind == "mixed" and fault.at in made_in_forward:
            raise Blocked  # `parameters` has said that this layer is made in `forward`
        yield _finding(case, fault)


def _finding(case: ModelCase, fault: DeviceFault) -> Finding:
    of_dtype = fault.target == "float64"
    what = "dtype" if of_dtype else "device"
    move = "model.double()" if of_dtype else "model.to(device)"
    expected = f"after `{move}`, the model runs and its output keeps that {what}"
    at, call = fault.at or case.method("forward"), f"`{fault.operation}`"
    if fault.crash:
        return crash_finding(fault.crash, expected, at)
    mistake, found, hint = {
        "named": (
            "hard-coded device",
            f"{call} asks for a GPU, wherever the model and its input are",
            "the caller chooses the device; the model only follows",
        ),
        "numpy": (
            "goes through numpy",
            "values pass through numpy or Python lists here, which live on the CPU only",
            "torch has its own form of nearly every numpy function",
        ),
        "left": (
            f"hard-coded {what}",
            f"{call} takes the data out of the model's {what}",
            f"the caller chooses the {what}; the model only follows",
        ),
    }.get(fault.kind) or (
        "tensor left behind",
        f"the tensor made here does not follow the model's {what}"
        + (f", and meets the data in {call}" if fault.operation else ""),
        f"`{move}` converts what is registered with the module; a new tensor can follow the input",
    )
    return Finding.of(mistake, at, expected=expected, found=found, hint=hint)
