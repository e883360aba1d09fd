"""Find out what a part of the graph computes, by running it in float64 on test inputs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import torch
from torch import Tensor
from torch.nn.functional import elu, gelu, leaky_relu, silu, softplus

from assignment.trace.graph.nodes import Node
from assignment.trace.graph.running import REFUSALS, Float64Run, Values, widened
from assignment.trace.tensors import agree, comparable, is_dense

# Each scale with its tolerance. Inputs near 1 show a slight curve, and the others any clipping.
SCALES = ((1.0, 1e-9), (1e3, 1e-2), (1e30, 1e-2), (1e-3, 1e-2), (1e-6, 1e-2))
NAMED_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "leaky_relu": leaky_relu,
    "gelu": gelu,
    "silu": silu,
    "elu": elu,
    "softplus": softplus,
}


class Subgraph:
    """Some nodes, as a function from the data that enters them to the values that leave."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes, inside = nodes, set(nodes)
        sources = (source for node in nodes for source in node.data_inputs)
        self.entries = list(dict.fromkeys(source for source in sources if source not in inside))
        self.exits = [n for n in nodes if not n.users or any(u not in inside for u in n.users)]
        self._runs: dict[tuple[Node, ...], Float64Run] = {}  # by the nodes that they start from

    def _draw(self, seed: int) -> Values:
        generator = torch.Generator().manual_seed(seed)
        return {
            entry: _noise_like(entry.value, generator)
            for entry in self.entries
            if entry.value.is_floating_point() or entry.value.is_complex()
        }

    def _run(self, given: Values) -> Values | None:
        """All the values that follow from these, or None if an operator refuses them."""
        if (entries := tuple(given)) not in self._runs:
            self._runs[entries] = Float64Run(self.nodes, entries)
        torch.default_generator.manual_seed(0)
        values = self._runs[entries](_stored_like(n.value, value) for n, value in given.items())
        return None if values is None else {node: node.value for node in self.nodes} | values

    @cached_property
    def _draws(self) -> tuple[Values, Values]:
        return self._draw(1), self._draw(2)

    @cached_property
    def _samples(self) -> list[Values]:
        """The values for inputs of unlike distributions. Empty if an operator refuses any.

        With like ones, any sum of many values would be nearly constant, as a softmax's is.
        """
        first, second = self._draws
        skewed = {node: value.square() / 4 for node, value in first.items()}
        narrow = {node: value / 4 for node, value in second.items()}
        runs = [values for given in (first, skewed, narrow) if (values := self._run(given))]
        return runs if len(runs) == 3 else []

    def _exits_for(self, given: Values) -> list[Tensor] | None:
        values = self._run(given)
        return [comparable(values[node]) for node in self.exits] if values else None

    def exit_for(self, value: Tensor) -> Tensor | None:
        """What nodes with one entry and one exit give for this value. None if they refuse it."""
        [entry] = self.entries
        exits = self._exits_for({entry: value.to(widened(entry.value.dtype))})
        return exits[0] if exits else None

    def _exits_with_halfway(self, scale: float = 1.0) -> list[list[Tensor]]:
        """The exits for two inputs, and for the one halfway between. Empty if any is refused."""
        first, second = ({n: scale * v for n, v in draw.items()} for draw in self._draws)
        halfway = {node: (first[node] + second[node]) / 2 for node in first}
        runs = [run for given in (first, second, halfway) if (run := self._exits_for(given))]
        return runs if len(runs) == 3 else []

    def is_affine(self) -> bool:
        """Whether the value halfway between two inputs is halfway between their values."""
        for scale, tolerance in SCALES:
            runs = self._exits_with_halfway(scale)
            if not (self._draws[0] and runs):
                return False
            for one, other, middle in zip(*runs, strict=True):
                if not one.shape == other.shape == middle.shape:  # a mask chose the elements
                    return False
                finite = (one + other + middle).isfinite()
                if scale == 1 and not finite.all():
                    return False
                size = torch.stack([one, other])[:, finite].abs().max() if finite.any() else 0
                if ((one + other) / 2 - middle)[finite].abs().gt(tolerance * size).any():
                    return False
        return True

    def ignores_scale(self) -> bool:
        """Whether large inputs give the same output at any size, as under a normalisation."""
        large, larger = (
            self._exits_for({n: k * v for n, v in self._draws[0].items()}) for k in (1e3, 1e4)
        )
        return bool(large and larger and agree(large[0], larger[0], 1e-2))

    def softmax_at(self, node: Node) -> str | None:
        """Which softmax the node is: its values, or their exponentials, have a constant sum."""
        if not self._samples or not node.value.is_floating_point():
            return None
        results = [comparable(sample[node]) for sample in self._samples]
        if len({each.shape for each in results}) > 1:  # a mask chose them, so there are no rows
            return None
        values = torch.stack(results)
        if not values.isfinite().all() or agree(values[0], values[1], 1e-6):
            return None
        choices = _row_axes(values)
        forms = {"softmax": values.log()} if (values >= 0).all() else {}
        forms["log_softmax"] = values
        matches = (
            name for axes in choices for name in forms if _has_fixed_total(forms[name], axes)
        )
        return next(matches, None)

    def is_only(self, softmax: str) -> bool:
        """Whether this softmax is all that bends: its logarithms are affine, but for a shift."""
        runs = [exits[-1] for exits in self._exits_with_halfway()]
        if len({run.shape for run in runs}) != 1:
            return False
        one, other, middle = (run.log() if softmax == "softmax" else run for run in runs)
        bend = ((one + other) / 2 - middle)[None]
        return any(
            (bend.amax(axes) - bend.amin(axes)).max() < 1e-3
            for axes in _row_axes(bend)
            if any(bend.shape[axis] > 1 for axis in axes)
        )

    def function_between(self, start: Node, end: Node) -> str | None:
        """The name of the activation that takes `start` to `end`, even if elements moved."""
        name = self._function_within(9, start, end)
        # A clip far from zero may keep an exponential finite, but a ReLU has no need of one.
        if name in ("relu", "leaky_relu") and self._function_within(90, start, end) != name:
            return None
        return name

    def _function_within(self, reach: float, start: Node, end: Node) -> str | None:
        if start.value.numel() != end.value.numel():
            return None
        ramp = torch.linspace(-reach, reach, start.value.numel(), dtype=torch.float64)
        if not (values := self._run({start: ramp.view(start.value.shape)})):
            return None
        try:
            found = values[end].flatten().sort()[0]
        except REFUSALS:  # sparse and complex values cannot be sorted
            return None
        functions = dict(NAMED_ACTIVATIONS)
        is_learned = any(source.weights for node in self.nodes for source in node.inputs)
        if 0 < (slope := float(found[0]) / -reach) < 1 and not is_learned:
            functions["leaky_relu"] = partial(leaky_relu, negative_slope=slope)
        matches = (name for name, f in functions.items() if agree(f(ramp).sort()[0], found, 1e-4))
        return next(matches, None)


def _noise_like(value: Tensor, generator: torch.Generator) -> Tensor:
    """Dense normal noise, with the strides of the value."""
    noise = torch.empty_like(value.to_dense(), dtype=widened(value.dtype))
    return noise.normal_(generator=generator)


def _stored_like(recorded: Tensor, value: Tensor) -> Tensor:
    return value if is_dense(recorded) else value.to_sparse(layout=recorded.layout)


def _row_axes(runs: Tensor) -> list[tuple[int, ...]]:
    """The axes that a softmax may go over: any one, or all from one on. Axis 0 holds the runs."""
    axes = tuple(range(1, runs.dim()))
    return [(axis,) for axis in axes] + [axes[first:] for first in range(len(axes) - 1)]


def _has_fixed_total(logarithms: Tensor, axes: tuple[int, ...]) -> bool:
    """Axis 0 holds the runs. The totals must change far less than the values in them do."""
    totals = logarithms.logsumexp(axes)
    change = (logarithms[0] - logarithms[1]).nan_to_num(0).abs().max().clamp(max=1)
    return bool(totals.max() - totals.min() < 1e-3 * change)
