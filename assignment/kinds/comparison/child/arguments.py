"""Make the inputs that an example declares."""

from __future__ import annotations

import operator
import random
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from assignment.kinds.comparison.child.states import PLAIN, state_of
from assignment.kinds.comparison.child.weights import load_weights, parameters_of
from assignment.kinds.comparison.examples import SeededExample, drawn_labels, drawn_numbers
from assignment.spec import inputs
from assignment.spec.inputs import Input

DRAWN_DTYPES = {"integers": torch.int64, "labels": torch.int64, "mask": torch.bool}
TENSORS = ("tensor", "parameter")


class DrawnPairs(Dataset):
    """Behaves as torchvision's data sets do: an item is a fresh tensor and a plain int."""

    def __init__(self, inputs: Tensor, targets: list[int], classes: list[str]) -> None:
        self.inputs, self.targets, self.classes = inputs, targets, classes
        self.class_to_idx = {name: label for label, name in enumerate(classes)}

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, index: Any) -> tuple[Tensor, int]:
        index = operator.index(index) if isinstance(index, Tensor) else index
        return self.inputs[index].clone(), self.targets[index]


class GeneratorItems(list[Any]):
    """The items of a generator, which are kept to see what became of them."""


class Inputs:
    """Fresh inputs for one call. Floats with no stated dtype get torch's default one."""

    def __init__(
        self,
        declared: Mapping[str, Input],
        seeded: SeededExample,
        *,
        label: str = "",
        gradients: bool = False,
        device: str = "cpu",
    ) -> None:
        self._seeded, self._label = seeded, label
        self._gradients, self._device = gradients, device
        self.differentiable: dict[str, Tensor] = {}  # by a name such as `cache[0]`
        self.parameters: dict[str, Tensor] = {}  # likewise
        self.values = {name: self._made(given, name) for name, given in declared.items()}

    def passed(self) -> list[Any]:
        return [
            (item for item in value) if isinstance(value, GeneratorItems) else value
            for value in self.values.values()
        ]

    def states(self) -> dict[str, Any]:
        """For each input that can be changed, a copy of all that a call could change."""
        changeable = (item for item in self.values.items() if not isinstance(item[1], PLAIN))
        return {name: state_of(value) for name, value in changeable}

    def _made(self, given: Input, name: str) -> Any:
        match given:
            case list():
                return [self._made(item, f"{name}[{index}]") for index, item in enumerate(given)]
            case dict():
                return {key: self._made(item, f"{name}[{key!r}]") for key, item in given.items()}
            case inputs.Collection():
                return (tuple if given.make == "tuple" else GeneratorItems)(
                    self._made(given.items, name)
                )
            case inputs.Built():
                return self._built(given, name)
            case inputs.DrawnDataset():
                numbers, labels = self._drawn(given, name)
                names = list(given.names or map(str, range(given.classes)))
                return DrawnPairs(
                    numbers.to(torch.get_default_dtype(), copy=True), list(labels), names
                )
            case inputs.Drawn() | inputs.Written():
                return self._numbers(given, name)
        return given

    def _seed(self, name: str) -> str:
        return self._seeded.stream_name(name + self._label)

    def _drawn(self, given: inputs.Drawn, name: str) -> tuple[Tensor, list[int]]:
        """The numbers, which must not be changed, and the labels of a data set."""
        if (seed := self._seed(name)) not in self._seeded.drawn:
            stream, shape, labels = random.Random(seed), given.shape, []
            drawn = drawn_numbers(given, stream)
            dtype = DRAWN_DTYPES.get(getattr(given, "make", ""), torch.float32)
            # Both precisions get exactly the same values.
            numbers = torch.tensor(drawn, dtype=dtype)
            if isinstance(given, inputs.DrawnDataset):
                shape, labels = (
                    (given.size, *shape),
                    drawn_labels(given.size, given.classes, stream),
                )
            self._seeded.drawn[seed] = numbers.view(shape), labels
        return self._seeded.drawn[seed]

    def _numbers(self, given: inputs.Drawn | inputs.Written, name: str) -> Any:
        if isinstance(given, inputs.Written):
            if given.form == "list":
                return _as_numbers(given.values)
            exact = np.array(_as_numbers(given.values))
            numbers = torch.from_numpy(exact if exact.dtype.kind != "i" else exact.astype(np.int64))
        else:
            numbers, _ = self._drawn(given, name)
            if (given.dtype or "").startswith("complex"):
                numbers = numbers + 1j * self._drawn(given, f"{name}.imag")[0]
        floats = torch.get_default_dtype() if given.form in TENSORS else torch.float64
        usual = floats if numbers.is_floating_point() else numbers.dtype
        tensor = numbers.to(self._device, getattr(torch, given.dtype or "", usual), copy=True)
        if given.form not in TENSORS:
            return tensor.cpu().numpy() if given.form == "numpy" else tensor.tolist()
        has_gradient = given.requires_grad and (tensor.is_floating_point() or tensor.is_complex())
        if given.form == "parameter":
            self.parameters[name] = tensor = nn.Parameter(tensor, requires_grad=has_gradient)
        if given.grad is not None:
            gradient = Inputs({f"{name}.grad": given.grad}, self._seeded, label=self._label)
            tensor.grad = gradient.passed()[0].to(tensor)
        elif has_gradient and self._gradients:
            self.differentiable[name] = tensor.requires_grad_()
            if given.form == "tensor":  # a copy is no leaf, so autograd lets it be changed
                return tensor.clone()
        return tensor

    def _built(self, given: inputs.Built, name: str) -> Any:
        arguments, keywords = self._made(given.arguments, name), self._made(given.keywords, name)
        made = resolve_name(given.maker)
        made = made(*arguments, **keywords) if given.call else made
        if isinstance(made, nn.Module):
            load_weights(made, self._seed(name))
            made.to(self._device)
            weights = parameters_of(made).items() if self._gradients else ()
            self.differentiable |= {f"{name}.{key}": it for key, it in weights if it.requires_grad}
        return made


def _as_numbers(values: Any) -> Any:
    if isinstance(values, list):
        return [_as_numbers(value) for value in values]
    return float(values.replace(".", "")) if isinstance(values, str) else values
