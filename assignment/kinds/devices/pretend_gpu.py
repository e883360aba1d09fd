"""A simulated GPU. Values stay on the CPU, and a tag says where each one would be."""

from __future__ import annotations

import sys
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import torch
from torch import Tensor

from assignment.kinds.devices.evidence import DeviceFault
from assignment.kinds.devices.gpu_rules import (
    PACKING,
    WITHOUT_THE_DRIVER,
    NumberWatch,
    counts_in,
    crosses_devices,
    indices_in,
    mixes_with_any_device,
)
from assignment.spec.failures import Crash
from assignment.spec.records import Location
from assignment.trace.call_tracker import CallTracker, TorchCall
from assignment.trace.harness import replaced
from assignment.trace.placement import Request
from assignment.trace.tensors import INDEX_DTYPES, NO_STORAGE, storage_of, tensors_in
from assignment.trace.torch_private import DispatchMode, Operator, untracked

GPU = "cuda"
FOLLOWING = ("to", "type_as")  # the result goes to the second tensor, if there is one


@dataclass
class Tag:
    """What is known about one block of tensor memory."""

    on_gpu: bool
    origin: Location | None = None  # the line that made it, or what it came from
    carries_data: bool = False  # it was computed from the input or the weights
    detour: DeviceFault | None = None  # it left the device or the dtype on its way here


class PretendGpu(CallTracker):
    def __init__(self, earlier: CallTracker) -> None:
        super().__init__(earlier.locate)
        self.earlier, self.module_sites = earlier, earlier.module_sites
        self.fault: DeviceFault | None = None  # the first thing that a real GPU would refuse
        self.in_backward = False
        self._undo: list[ExitStack] = []  # it may be entered while it is on
        self._from_gpu: WeakSet[Any] = WeakSet()  # memory that an operator filled from GPU values
        self._narrowed_by_torchvision: set[DeviceFault] = set()
        self._tags: WeakKeyDictionary[Any, Tag] = WeakKeyDictionary({NO_STORAGE: Tag(True)})

    def __enter__(self) -> Any:
        self._undo.append(ExitStack())
        for owner, name, stand_in in WITHOUT_THE_DRIVER:
            self._undo[-1].enter_context(replaced(owner, name, stand_in))
        self._undo[-1].enter_context(OperatorWatch(self))
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        with self._undo.pop():
            super().__exit__(*error)

    def tag(self, tensor: Tensor) -> Tag:
        storage = storage_of(tensor)
        if storage not in self._tags:
            # Autograd, TorchScript and `vmap` work out of our sight, on the device of their inputs.
            made = self.earlier.history(tensor).made
            follows = self.in_backward or tensor.grad_fn is not None or storage in self._from_gpu
            computed = not made and follows
            self._tags[storage] = Tag(computed, made or self.site())
        return self._tags[storage]

    def note_operator(self, arguments: object, result: object) -> None:
        """Remember what came from the GPU, for the tensors that no torch call is seen to return."""
        sources = map(storage_of, tensors_in(arguments))
        if any(self._tags[s].on_gpu if s in self._tags else s in self._from_gpu for s in sources):
            self._from_gpu.update(map(storage_of, tensors_in(result)))

    def blame(self, tensor: Tensor, target: str, call: TorchCall | None = None) -> DeviceFault:
        """Why `tensor` is not on the device, or not in the dtype, that it should be."""
        tag = self.tag(tensor)
        operation = call.name if call else None
        return tag.detour or DeviceFault(
            target=target, kind="mixed", operation=operation, at=tag.origin
        )

    def fault_after(self, outputs: list[Tensor], crash: Crash | None) -> DeviceFault | None:
        """What went wrong in a run in float64. A crash inside a library may be left unexplained."""
        if fault := self.fault or next(filter(None, map(self._output_fault, outputs)), None):
            return fault
        if crash is None:
            return None
        call = self.refused[1] if self.refused and crash.call else None
        tensors = list(tensors_in(call.args)) if call else []
        if narrow := [t for t in tensors if t.is_floating_point() and t.dtype != torch.float64]:
            return self.blame(narrow[0], "float64", call)
        is_own = not crash.inside and not crash.call  # the student's own code objects
        return DeviceFault(target=GPU, kind="crash", at=crash.at, crash=crash) if is_own else None

    def _output_fault(self, output: Tensor) -> DeviceFault | None:
        if not (tag := self.tag(output)).on_gpu:
            return self.blame(output, GPU)
        is_narrow = output.is_floating_point() and output.dtype != torch.float64
        return self.blame(output, "float64") if is_narrow else tag.detour

    def note_gradient(self, tensor: Tensor, gradient: Tensor) -> None:
        self._tags.setdefault(storage_of(gradient), Tag(self.tag(tensor).on_gpu))

    def run(self, call: TorchCall, request: Request) -> Any:
        tensors = list(tensors_in((call.args, call.kwargs)))
        if call.name == "parse_to":  # this is how `Module.to` reads its arguments
            device, *others = request.func(*call.args, **call.kwargs)
            return torch.device(GPU) if tensors and self.tag(tensors[0]).on_gpu else device, *others
        if tensors and self.tag(tensors[0]).on_gpu:
            if (answer := _as_a_gpu_tensor(call, tensors[0])) is not None:
                return answer
            if call.name in ("numpy", "array") and not call.kwargs.get("force"):
                self._refuse(DeviceFault(target=GPU, kind="numpy", operation="numpy", at=call.at))
        tensors = self._without_cpu_arguments(call, tensors)
        may_read = any(tensor.numel() == 1 and self.tag(tensor).on_gpu for tensor in tensors)
        numbers = NumberWatch(call) if may_read else None
        try:
            with numbers or nullcontext():
                result = request.func(*request.args, **request.kwargs)
        finally:  # mixed devices are the first fault of a call that also raises
            if numbers:
                tensors = [tensor for tensor in tensors if not numbers.is_number(tensor)]
            on_gpu = self._destination(call, request, tensors)
        if isinstance(result, Tensor) and tensors and self.tag(tensors[0]).on_gpu != on_gpu:
            moves = request.device or call.name in FOLLOWING
            if moves and storage_of(result) is storage_of(tensors[0]):
                result = result.clone()
        written = tensors[:1] if call.name == "setitem" else []
        if call.name in PACKING:
            self._tags.setdefault(storage_of(result[1]), Tag(False, call.at))
        for tensor in [*tensors_in(result[:1] if call.name in PACKING else result), *written]:
            self._pass_on(call, tensors, tensor, on_gpu)
        return result

    def _refuse(self, fault: DeviceFault) -> None:
        self.fault = self.fault or fault

    def _without_cpu_arguments(self, call: TorchCall, tensors: list[Tensor]) -> list[Tensor]:
        """Leave out indices, lengths and split points, which have rules of their own."""
        counts, indices = counts_in(call), indices_in(call)
        if not counts and not indices:
            return tensors
        if any(self.tag(count).on_gpu for count in counts):
            self._refuse(DeviceFault(target=GPU, kind="needs_cpu", operation=call.name, at=call.at))
        if not self.tag(tensors[0]).on_gpu and any(self.tag(i).on_gpu and i.dim() for i in indices):
            self._refuse(self.blame(tensors[0], GPU, call))
        apart = set(map(id, counts + indices))
        return tensors[:1] + [tensor for tensor in tensors[1:] if id(tensor) not in apart]

    def _destination(self, call: TorchCall, request: Request, tensors: list[Tensor]) -> bool:
        """Whether the result is on the GPU."""
        if request.device or not tensors:
            return request.device not in (None, "cpu")
        places = [self.tag(tensor).on_gpu for tensor in tensors]
        if call.name in FOLLOWING:
            return places[-1]
        if crosses_devices(call):
            return places[0]
        on_cpu = (tensor for tensor, on_gpu in zip(tensors, places, strict=True) if not on_gpu)
        left = [tensor for tensor in on_cpu if not mixes_with_any_device(call, tensor)]
        if left and any(places):
            self._refuse(self.blame(left[0], GPU, call))
        return any(places)

    def _pass_on(
        self, call: TorchCall, tensors: list[Tensor], result: Tensor, on_gpu: bool
    ) -> None:
        if call.name.endswith("_like") or (call.name.startswith("new") and len(tensors) == 1):
            # What is made like a tensor that was left behind has that tensor's line.
            tensors = [t for t in tensors if not on_gpu and not self.tag(t).carries_data]
        elif call.name in FOLLOWING or call.name.endswith("_as"):
            tensors = tensors[:1]
        tags = [self.tag(tensor) for tensor in tensors]
        kept = (
            tag
            for tag, t in zip(tags, tensors, strict=True)
            if t.dim() and (not tag.carries_data or t.dtype == torch.float32)
        )
        origin = next((tag.origin for tag in kept), call.at)
        tag = self._tags.setdefault(storage_of(result), Tag(on_gpu, origin))
        tag.carries_data = tag.carries_data or any(source.carries_data for source in tags)
        tag.detour = tag.detour or next((source.detour for source in tags if source.detour), None)
        if self._ends_detour(call, tag, result):
            tag.detour = None
        if tag.detour or not tags or not tags[0].carries_data:
            return
        narrowed = tensors[0].dtype == torch.float64 != result.dtype and result.is_floating_point()
        # Whole numbers are indices or lengths, which may visit the CPU.
        if narrowed or (tags[0].on_gpu and not tag.on_gpu and result.dtype not in INDEX_DTYPES):
            target = "float64" if narrowed else GPU
            tag.detour = DeviceFault(target=target, kind="left", operation=call.name, at=call.at)
            if narrowed and self._in_torchvision():
                self._narrowed_by_torchvision.add(tag.detour)

    def _ends_detour(self, call: TorchCall, tag: Tag, result: Tensor) -> bool:
        """Some transforms work in float32 and convert back. That was not the student's choice."""
        return (
            tag.detour in self._narrowed_by_torchvision
            and call.name == "to"
            and result.dtype == torch.float64
            and self._in_torchvision()
        )

    def _in_torchvision(self) -> bool:
        """Whether torchvision makes the current call, with no line of the student's in between."""
        frame: FrameType | None = sys._getframe(1)
        while frame and not self.locate(frame.f_code.co_filename, frame.f_lineno or 0):
            if frame.f_globals.get("__name__", "").startswith("torchvision."):
                return True
            frame = frame.f_back
        return False


class OperatorWatch(DispatchMode):
    """Shows a pretend GPU every operator, also those inside TorchScript and `vmap`."""

    def __init__(self, gpu: PretendGpu) -> None:
        super().__init__()
        self.gpu = gpu

    def __torch_dispatch__(
        self, func: Operator, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        # Below TorchScript no call is under way, so this one would be taken for the student's.
        with untracked():
            result = func(*args, **(kwargs or {}))
            self.gpu.note_operator((args, kwargs), result)
        return result


def named_device_fault(tracker: CallTracker) -> DeviceFault | None:
    """The first call that asked for a GPU by name. It fails before any move is tried."""
    if named := tracker.named_device:
        return DeviceFault(target="cpu", kind="named", operation=named.name, at=named.at)
    return None


def _as_a_gpu_tensor(call: TorchCall, tensor: Tensor) -> object:
    """What a tensor on the GPU answers when asked where it is. None for any other call."""
    if call.name == "type" and len(call.args) == 1 and not call.kwargs:
        return tensor.type().replace("torch.", "torch.cuda.")
    if call.name == "device":
        return torch.device(GPU, 0)
    return {"is_cuda": True, "is_cpu": False, "get_device": 0}.get(call.name)
