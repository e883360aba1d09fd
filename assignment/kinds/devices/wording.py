"""Tell a student why their code does not follow a move to another device or dtype."""

from __future__ import annotations

from assignment.kinds.common.crashes import crash_finding
from assignment.kinds.devices.evidence import DeviceFault
from assignment.spec.records import Location
from assignment.spec.result import Finding


def device_finding(fault: DeviceFault, otherwise: Location | None) -> Finding:
    """`otherwise` is the place to blame if the fault has no line."""
    of_dtype = fault.target == "float64"
    what = "dtype" if of_dtype else "device"
    move = "model.double()" if of_dtype else "model.to(device)"
    expected = f"after `{move}`, the model runs and its output has the same {what} as its input"
    at, call = fault.at or otherwise, f"`{fault.operation}`"
    if fault.crash:
        return crash_finding(fault.crash, expected, at)
    mistake, found, hint = {
        "named": (
            "hard-coded device",
            f"{call} always asks for a GPU, even if the model and its input are on the CPU",
            "the code that uses the model chooses the device; the model must not choose it",
        ),
        "numpy": (
            "goes through numpy",
            "the values go through NumPy or a Python list here, and those work only on the CPU",
            "torch has its own version of nearly every NumPy function",
        ),
        "left": (
            f"hard-coded {what}",
            f"{call} changes the data to a fixed {what}, which may differ from the model's",
            f"the code that uses the model chooses the {what}; the model must not choose it",
        ),
        "needs_cpu": (
            "lengths on the GPU",
            f"{call} needs its lengths or split points on the CPU, but they are on the GPU",
            "only the data must be on the model's device; where must a list of sizes be?",
        ),
    }.get(fault.kind) or (
        "tensor left behind",
        f"the tensor that is made here keeps its old {what}"
        + (f", and {call} uses it together with the data" if fault.operation else ""),
        f"`{move}` changes only parameters and buffers (`register_buffer`); "
        f"a tensor made in `forward` can take its {what} from the input",
    )
    return Finding.of(mistake, at, expected=expected, found=found, hint=hint)
