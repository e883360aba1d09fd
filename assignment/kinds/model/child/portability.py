"""Move the model to another device and to float64, and see whether everything follows."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.autograd.graph import get_gradient_edge

from assignment.kinds.devices.evidence import DeviceFault
from assignment.kinds.devices.pretend_gpu import GPU, PretendGpu, named_device_fault
from assignment.kinds.model.child.builds import WorkingModel
from assignment.kinds.model.child.built_model import BuiltModel
from assignment.kinds.model.evidence import Mode, Portability
from assignment.trace.faults import is_lacking_on
from assignment.trace.tensors import INDEX_DTYPES, tensors_in


def observe_portability(working: WorkingModel, device: str, *, backward: bool) -> Portability:
    """`backward` is False where that pass fails on the CPU too, which `overfit` reports."""
    if fault := named_device_fault(working.built.harness.tracker):
        return Portability(fault=fault)
    backward_mode = working.training_mode if backward else None
    found = _on_pretend_gpu(working, backward_mode) or _through_numpy(working)
    if not found and device != "cpu":
        found = _on_real_target(working, backward_mode, device)
        if found and found.crash and is_lacking_on(device, found.crash):
            found = None  # the pretend GPU's verdict stands
    return Portability(fault=found)


def _through_numpy(working: WorkingModel) -> DeviceFault | None:
    for graph in working.graphs.values():
        for node in graph.path:
            if node.opaque and node.leaf is not None and not _may_be_lengths(node.leaf):
                return DeviceFault(target=GPU, kind="numpy", operation="numpy", at=node.at)
    return None


def _on_pretend_gpu(working: WorkingModel, backward_mode: Mode | None) -> DeviceFault | None:
    built, harness = working.built, working.built.harness
    gpu = PretendGpu(harness.tracker)
    if any(given.is_mask for given in built.spec.inputs):
        gpu.on_result = lambda _, result: _excuse_lengths(gpu, result)
    outputs: list[Tensor] = []
    calls = [(built, mode) for mode in working.modes]
    if middle := built.maker.task.middle_lengths():  # only a short input may need padding
        calls.insert(0, (built.at_lengths(middle), working.modes[0]))

    def move_and_run() -> None:
        built.move(GPU)
        built.model.double()
        built.unregistered_layers.double()
        for model, mode in calls:
            batch = model.batch(working.batch).to(torch.float64, GPU)
            gpu.in_backward = False
            for tensor in tensors_in([*batch.tensors, *built.weights()]):
                gpu.tag(tensor).carries_data = True
            model.set_mode(mode)
            output = model.forward(batch)
            if mode == backward_mode:
                _backward(output, gpu)
            outputs.extend(tensors_in(output))

    crash = harness.attempt_under(gpu, move_and_run).crash
    fault = gpu.fault_after(outputs, crash)
    if crash and not fault:
        # A library may have asked the pretend GPU for more than it has. Only float64 can tell.
        fault = _on_real_target(working, backward_mode, torch.float64)
    # Layers kept outside the model are shared with the builds that follow.
    harness.attempt(lambda: built.unregistered_layers.to(built.dtype))
    return fault


def _excuse_lengths(gpu: PretendGpu, result: object) -> None:
    """Lengths belong on the CPU, so they may be counted there, as in `mask.cpu().sum(1)`."""
    for tensor in tensors_in(result):
        if _may_be_lengths(tensor):
            gpu.tag(tensor).detour = None


def _may_be_lengths(tensor: Tensor) -> bool:
    return tensor.dtype in INDEX_DTYPES and tensor.dim() == 1


def _on_real_target(
    working: WorkingModel, backward_mode: Mode | None, target: str | torch.dtype
) -> DeviceFault | None:
    def move_and_run(built: BuiltModel) -> None:
        built.move(target)
        place = (built.dtype, target) if isinstance(target, str) else (target, "cpu")
        for mode in working.modes:
            built.set_mode(mode)
            output = built.forward(built.batch(working.batch).to(*place))
            if mode == backward_mode:
                _backward(output)

    made = working.built.maker.build(working.built.arguments)
    crash = made.crash
    if made.crash is None:
        built = made.value
        built.adopt_unregistered(working.training_mode, working.batch)
        crash = built.harness.attempt_under(None, lambda: move_and_run(built)).crash
    name = str(target).removeprefix("torch.")
    return DeviceFault(target=name, kind="crash", at=crash.at, crash=crash) if crash else None


def _backward(output: Tensor, gpu: PretendGpu | None = None) -> None:
    if output.requires_grad:
        loss = (2 * output).sum()  # a gradient given by hand would import sympy
        if gpu:
            gpu.in_backward = True
        # Started from an edge, the tracker stays on for a hand-written `backward`.
        torch.autograd.backward([get_gradient_edge(loss)])
