"""Run a module in float32, and then on another device in float64."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from assignment.kinds.comparison.child.arguments import Inputs
from assignment.kinds.comparison.examples import SeededExample
from assignment.kinds.devices.evidence import DeviceFault
from assignment.kinds.devices.pretend_gpu import GPU, PretendGpu, named_device_fault
from assignment.kinds.module.contract import calls_of
from assignment.trace.faults import is_lacking_on
from assignment.trace.harness import Harness
from assignment.trace.tensors import default_dtype, tensors_in


def device_fault(
    build: Callable[[], nn.Module], seeded: SeededExample, harness: Harness, device: str
) -> DeviceFault | None:
    if fault := named_device_fault(harness.tracker):
        return fault
    outputs: list[Tensor] = []

    def run(module: nn.Module, device: str, dtype: torch.dtype) -> None:
        module.to(device, dtype)
        for mode in dict.fromkeys(calls_of(seeded.example).values()):
            with default_dtype(dtype):
                inputs = Inputs(seeded.example.inputs, seeded, device=device)
            for tensor in tensors_in([inputs.values, *module.parameters()]):
                gpu.tag(tensor).carries_data = device == GPU
            outputs.extend(tensors_in(getattr(module, mode)()(*inputs.passed())))

    gpu = PretendGpu(harness.tracker)
    made = harness.attempt(lambda: (build(), build()))
    if made.crash is not None:
        return DeviceFault(target="float32", kind="crash", at=made.crash.at, crash=made.crash)
    moved, plain = made.value
    crash = harness.attempt_under(gpu, lambda: run(moved, GPU, torch.float64)).crash
    if fault := gpu.fault_after(outputs, crash):
        return fault
    # A library may have asked the pretend GPU for more than it has. Only float64 can tell.
    for dtype in [torch.float32, torch.float64] if crash else [torch.float32]:
        crash = harness.attempt_under(None, partial(run, plain, device, dtype)).crash
        if crash and is_lacking_on(device, crash):
            return device_fault(build, seeded, harness, "cpu")
        if crash:
            target = str(dtype).removeprefix("torch.")
            return DeviceFault(target=target, kind="crash", at=crash.at, crash=crash)
    return None
