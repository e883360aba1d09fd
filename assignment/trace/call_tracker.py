"""Watch torch calls as the student spelled them, and know which line made each one."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from assignment.spec.records import Location
from assignment.trace.faults import Locate
from assignment.trace.placement import Request, kept_on_cpu
from assignment.trace.tensors import storage_of, tensors_in

# Calls that only describe a tensor. There are many of them, so they skip the bookkeeping.
DESCRIBING = frozenset(
    {"shape", "size", "dim", "ndim", "dtype", "len", "grad_fn", "is_leaf", "layout", "grad"}
    | {"is_floating_point", "is_complex", "is_meta", "is_contiguous", "untyped_storage"}
)
# The name of any other call that works in place ends in an underscore.
IN_PLACE = frozenset({"setitem", "iand", "ior", "ixor"})
TRANSFORMS = str(Path("torchvision", "transforms"))


@dataclass(eq=False)
class TorchCall:
    name: str
    at: Location | None
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    gradients_off_at: Location | None = None
    drops_gradient: bool = False

    @property
    def target(self) -> object:
        """The argument that the call writes to, if there is one."""
        is_setter = self.name == "data" and len(self.args) > 1
        in_place = self.name.endswith("_") or self.name in IN_PLACE or self.kwargs.get("inplace")
        return self.args[0] if (in_place or is_setter) and self.args else self.kwargs.get("out")


@dataclass
class TensorHistory:
    """The student's lines that touched one block of tensor memory."""

    made: Location | None
    made_in_forward: bool
    written: Location | None = None
    frozen: Location | None = None


def call_name(func: Callable[..., Any]) -> str:
    name = getattr(func, "__name__", "")
    if name in ("__get__", "__set__"):  # a property, such as `.data`
        return str(getattr(getattr(func, "__self__", None), "__name__", name))
    return name.strip("_") if name.startswith("__") else name.lstrip("_")


class CallTracker(TorchFunctionMode):
    """Notes each torch call with its line.

    It runs every call on the CPU, whatever device the call names, so that other checks can go on.
    """

    def __init__(self, locate: Locate) -> None:
        super().__init__()
        self.locate = locate
        self.in_forward = False
        self.entry: FrameType | None = None  # the kit's frame that called the student's code
        self.call: TorchCall | None = None  # the one under way
        self.refused: tuple[BaseException, TorchCall] | None = None
        self.named_device: TorchCall | None = None
        self.counted_parameters = False
        self.hooked_gradients = False
        self.ran_backward = False  # without making a graph of that pass
        self.listener: Callable[[TorchCall], None] | None = None
        self.on_result: Callable[[TorchCall, object], None] | None = None
        self.module_sites: dict[int, tuple[nn.Module, Location | None]] = {}
        self.modules_run: dict[int, nn.Module] = {}
        self.layer_calls: dict[int, dict[Location, None]] = {}  # the lines that ran each layer
        self.transform_calls: dict[Location, None] = {}  # the lines that ran torchvision's
        self.dropout_calls: dict[Location, None] = {}
        self._histories: WeakKeyDictionary[Any, TensorHistory] = WeakKeyDictionary()
        self._gradients_off_at: Location | None = None

    def history(self, tensor: Tensor) -> TensorHistory:
        return self._histories.get(storage_of(tensor)) or TensorHistory(None, False)

    def site(self) -> Location | None:
        """The student's line that is running. For a layer in a container, where it was made."""
        frame: FrameType | None = sys._getframe(1)
        layers, place, in_transform = [], None, False
        while frame and frame is not self.entry:
            code = frame.f_code
            # A frame's line is slow to work out, so its file is asked about first.
            if self.locate(code.co_filename, 1):
                place = self.locate(code.co_filename, frame.f_lineno or 0)
                break
            in_transform = in_transform or TRANSFORMS in code.co_filename
            if code.co_name == "forward":
                layers.append(layer := frame.f_locals.get("self"))
                if isinstance(layer, nn.Module):
                    self.modules_run[id(layer)] = layer
            frame = frame.f_back
        if len(layers) > 1 or (layers and not place):
            place = self.module_sites.get(id(layers[0]), (None, None))[1] or place
        if place and in_transform:
            self.transform_calls[place] = None
        if place:
            for layer in layers:
                self.layer_calls.setdefault(id(layer), {})[place] = None
        return place

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        name, kwargs = call_name(func), kwargs or {}
        if kwargs and kwargs.get("create_graph") is False:
            self.ran_backward = True
        if name in DESCRIBING or self.call:
            result = func(*args, **kwargs)
            if name == "grad" and isinstance(result, Tensor):
                self.note_gradient(args[0], result)
            return result
        tracking = torch.is_grad_enabled()
        call = TorchCall(
            name, self.site(), args, kwargs, None if tracking else self._gradients_off_at
        )
        self.call = call
        try:
            if self.listener:
                self.listener(call)
            result = self.run(call, kept_on_cpu(name, func, args, kwargs))
        except Exception as error:
            self.refused = (error, call)
            raise
        finally:
            self.call = None
        if tracking and not torch.is_grad_enabled():
            self._gradients_off_at = call.at
        self._remember(call, result)
        if self.on_result:
            self.on_result(call, result)
        return result

    def run(self, call: TorchCall, request: Request) -> Any:
        if request.device not in (None, "cpu"):
            self.named_device = self.named_device or call
        return request.func(*request.args, **request.kwargs)

    def note_gradient(self, tensor: Tensor, gradient: Tensor) -> None:
        """Autograd makes a gradient out of sight, so it first shows when `.grad` is read."""

    def _remember(self, call: TorchCall, result: object) -> None:
        first = next(tensors_in(call.args), None)
        if call.name in ("numel", "nelement") and isinstance(first, nn.Parameter):
            self.counted_parameters = True
        self.hooked_gradients |= call.name.startswith("register_")
        if call.at and "dropout" in call.name:
            self.dropout_calls[call.at] = None
        if first is not None and call.name.startswith("requires_grad"):
            if len(call.args) > 1 or call.kwargs:
                self.history(first).frozen = call.at
            return
        for tensor in tensors_in(result):
            history = self._histories.get(storage := storage_of(tensor))
            if history is None:
                self._histories[storage] = TensorHistory(call.at, self.in_forward)
            elif call.name.endswith("_"):
                history.written = call.at
            if not tensor.requires_grad or call.name == "tensor":
                call.drops_gradient = any(t.requires_grad for t in tensors_in(call.args))
