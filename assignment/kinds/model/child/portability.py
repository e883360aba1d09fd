"""Move the model to another device and to float64, and see whether everything follows."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.autograd.graph import get_gradient_edge

from assignment.kinds.model.child.pretend_gpu import GPU, PretendGpu
from assignment.kinds.model.child.structure import Study
from assignment.kinds.model.child.subject import Instance, Subject
from assignment.kinds.model.evidence import DeviceFault, Mode, Portability
from assignment.spec.failures import Crash
from assignment.trace.tensors import tensors_in


def observe_portability(
    subject: Subject, study: Study, device: str, *, backward: bool
) -> Portability:
    """`backward` is False where that pass fails on the CPU too, which `overfit` reports."""
    if named := subject.student.watcher.named_device:
        fault = DeviceFault(target="cpu", kind="named", operation=named.name, at=named.at)
        return Portability(faults=(fault,))
    trip = Trip(subject, study, backward)
    found = trip.on_pretend_gpu() or _through_numpy(study)
    if not found and device != "cpu":
        found = trip.for_real(device)
    return Portability(faults=(found,) if found else ())


def _through_numpy(study: Study) -> DeviceFault | None:
    for graph in study.graphs.values():
        for node in graph.path:
            if node.opaque and node.leaf is not None:
                at = node.call.at if node.call else None
                return DeviceFault(target=GPU, kind="numpy", operation="numpy", at=at)
    return None


class Trip:
    def __init__(self, subject: Subject, study: Study, backward: bool) -> None:
        self.subject, self.specimen, self.backward = subject, study.specimen, backward

    def on_pretend_gpu(self) -> DeviceFault | None:
        student, instance = self.subject.student, self.specimen.instance
        gpu = PretendGpu(student.watcher)
        outputs: list[Tensor] = []

        def travel() -> None:
            instance.move(GPU)
            instance.model.double()
            instance.strays.double()
            for mode in self.specimen.modes:
                batch = self.subject.batch(self.specimen.batch).to(GPU, torch.float64)
                gpu.in_backward = False
                for tensor in tensors_in([batch, *instance.weights()]):
                    gpu.tag(tensor).live = True
                outputs.extend(tensors_in(self._round(instance, mode, batch, gpu)))

        _, crash = student.attempt_under(gpu, travel)
        fault = gpu.fault or next(filter(None, (_arrival(gpu, out) for out in outputs)), None)
        if crash and not fault:
            fault = self._explain(gpu, crash)
        # Layers kept outside the instance are shared with the builds that follow.
        student.attempt(instance.strays.to, instance.dtype)
        return fault

    def _round(
        self,
        instance: Instance,
        mode: Mode,
        batch: Tensor,
        gpu: PretendGpu | None = None,
    ) -> object:
        instance.set_mode(mode)
        output = instance.model(batch)
        if self.backward and mode == self.specimen.training_mode and output.requires_grad:
            loss = (2 * output).sum()  # a gradient given by hand would import sympy
            if gpu:
                gpu.in_backward = True
            # Started from an edge, the watcher stays on for a hand-written `backward`.
            torch.autograd.backward([get_gradient_edge(loss)])
        return output

    def _explain(self, gpu: PretendGpu, crash: Crash) -> DeviceFault | None:
        call = gpu.refused[1] if gpu.refused and crash.call else None
        tensors = list(tensors_in(call.args)) if call else []
        narrow = [t for t in tensors if t.is_floating_point() and t.dtype != torch.float64]
        if narrow:
            return gpu.blame(narrow[0], "float64", call)
        if not crash.inside and not crash.call:  # the student's own code objects
            return DeviceFault(target=GPU, kind="crash", at=crash.at, crash=crash)
        # A library may have asked the pretend GPU for more than it has. Only float64 can tell.
        return self.for_real(torch.float64)

    def for_real(self, target: str | torch.dtype) -> DeviceFault | None:
        instance, crash = self.subject.build(self.specimen.arguments)

        def travel() -> None:
            instance.move(target)
            for mode in self.specimen.modes:
                batch = self.subject.batch(self.specimen.batch).to(instance.dtype).to(target)
                self._round(instance, mode, batch)

        if not crash:
            self.subject.adopt_strays(instance, self.specimen.training_mode, self.specimen.batch)
            _, crash = self.subject.student.attempt_under(None, travel)
        name = str(target).removeprefix("torch.")
        return DeviceFault(target=name, kind="crash", at=crash.at, crash=crash) if crash else None


def _arrival(gpu: PretendGpu, output: Tensor) -> DeviceFault | None:
    tag = gpu.tag(output)
    if not tag.on_gpu:
        return gpu.blame(output, GPU)
    return gpu.blame(output, "float64") if output.dtype != torch.float64 else tag.detour
