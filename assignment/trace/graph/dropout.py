"""Find dropout by what it computes: at random, each value is dropped or scaled by one factor."""

from __future__ import annotations

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from assignment.spec.layers import LayerKind
from assignment.trace.graph.nodes import Graph, Node, ancestors
from assignment.trace.graph.probes import Subgraph
from assignment.trace.graph.regions import regions_of, segments_of
from assignment.trace.tensors import agree, comparable

DEVIATIONS = 4  # how far chance may move the share of dropped values
UNHEARD_OF = 6  # a number in the code that is further from that share is not the rate


def mark_dropout(graph: Graph) -> None:
    noisy = [node for node in graph.nodes if _is_plain_step(node) and _noise_in(node)]
    regions = regions_of(graph.path) if noisy else []
    segments = [segment for region in regions for segment in segments_of(region)]
    for node in noisy:
        for steps in () if node.kinds else _possible_steps(node, segments):
            if (kept := _kept_by(Subgraph(steps))) is not None:
                _mark(node, steps, kept)
                break


def _is_plain_step(node: Node) -> bool:
    computes = bool(node.data_inputs and node.operator) and node.output == 0
    return computes and not any(source.weights for source in node.inputs)


def _noise_in(node: Node) -> list[Node]:
    """The random values with which a step drops some of its data, if it may do so."""
    if node.draws:
        return [node]
    others = [source for source in node.inputs if not source.from_input]
    size = node.data_inputs[0].value.numel()
    return [source for source in others if _is_mask(source, size)]


def _is_mask(source: Node, size: int) -> bool:
    history = ancestors(source)
    if source.random:  # a few random factors may look like a mask, but come from no whole numbers
        drawn = (each.value for each in history if each.random)
        fitting = (mask for mask in drawn if mask.numel() <= source.value.numel())
        return any(not comparable(mask).frac().any() for mask in fitting)
    # A mask from NumPy or Python is recorded as a constant, which differs from sample to sample.
    made = [each.value for each in history if each.leaf is not None and each.value.dim() > 1]
    return any(mask.numel() == size and bool((mask != mask[:1]).any()) for mask in made)


def _possible_steps(node: Node, segments: list[list[Node]]) -> Iterator[list[Node]]:
    """With the steps that it needs, as in `x - x * drop` or `y[keep] = x[keep]`, and then alone."""
    steps: list[Node] = []
    for segment in segments:
        if steps or node in segment:
            steps += segment
            subgraph = Subgraph(steps)
            if len(subgraph.entries) > 1 or not all(map(_is_plain_step, steps)):
                break
            if steps[-1].value.shape == subgraph.entries[0].value.shape:
                yield steps
                break
    yield [node]


def _kept_by(subgraph: Subgraph) -> Tensor | None:
    """Which values these steps keep. None if they do anything but scale them all alike."""
    if len(subgraph.entries) != 1 or len(subgraph.exits) != 1:
        return None
    data = subgraph.entries[0].value
    ramp = torch.arange(1, data.numel() + 1).view(data.shape)
    positive, negative = subgraph.exit_for(ramp), subgraph.exit_for(-ramp)
    if positive is None or negative is None or positive.shape != ramp.shape:
        return None
    kept = positive != negative
    factors = torch.cat([(positive / ramp)[kept], (negative / -ramp)[kept]])
    return kept if agree(factors, factors[:1].expand_as(factors), 1e-6) else None


def _mark(node: Node, steps: list[Node], kept: Tensor) -> None:
    """The steps become one call, on the line where the mask meets the data."""
    for step in steps:
        step.kinds.add(LayerKind.DROPOUT)
        step.call = node.call
    end, draws = steps[-1], max(mask.value.numel() for mask in _noise_in(node))
    [end.before] = Subgraph(steps).entries
    end.function = "elements" if draws == kept.numel() else "channels"
    seen = 1 - float(kept.double().mean())
    history = ancestors(end, lambda each: each in steps or not each.from_input)
    stated = _stated_rates(history)
    fitting = [it for it in stated if abs(it - seen) <= UNHEARD_OF * _deviation(it, draws)]
    if fitting := _torch_rates(history) or fitting:
        end.rate = round(min(fitting, key=lambda rate: abs(rate - seen)), 4)
    else:  # as with `randint(0, 2)`, a mask from NumPy, or `randn` in place of `rand`
        end.rate = round(seen, 2)
        end.rate_error = DEVIATIONS * _deviation(seen, draws)


def _deviation(rate: float, draws: int) -> float:
    return math.sqrt(rate * (1 - rate) / draws)


def _stated_rates(history: set[Node]) -> list[float]:
    """What the numbers in the code that made the mask may mean."""
    numbers = [value for n in history for value in (*n.arguments.values(), n.argument("p"))]
    numbers += [n.value.item() for n in history if n.value.numel() == 1 and not n.random]
    stated = [value for value in numbers if isinstance(value, float) and 0 < value < 1]
    return stated + [1 - value for value in stated]


def _torch_rates(history: set[Node]) -> list[float]:
    """Torch's own dropout draws the values that it keeps, unless it is one operator."""
    drawing = [node for node in history if node.call and "dropout" in node.call.name]
    given = [(node, node.argument("p")) for node in drawing]
    return [p if node.from_input else 1 - p for node, p in given if isinstance(p, float)]
