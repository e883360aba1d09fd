"""Mark the layers that an operator's name gives away: maps, pooling and normalisation."""

from __future__ import annotations

import math

from torch import Tensor

from assignment.spec.layers import LayerKind
from assignment.trace.graph import operators
from assignment.trace.graph.nodes import Graph, Node, ancestors

RESAMPLING = ("upsample", "grid_sampler")


def mark_known_layer(node: Node) -> None:
    name, called = node.name, node.call.name if node.call else ""
    if called in operators.NORMALISING_CALLS:
        node.kinds |= {LayerKind.NORMALISATION, LayerKind.NONLINEARITY}
    elif name in operators.PRODUCTS:
        _mark_product(node)
    elif name in operators.LOOKUPS and _looks_up_tokens(node):
        node.kinds.add(LayerKind.EMBEDDING)
    elif "convolution" in name:
        _mark_convolution(node)
    elif "pool" in name and "unpool" not in name:
        _mark_pooling(node)
    elif name.endswith(("batch_norm", "layer_norm", "group_norm")) or "batch_norm_" in name:
        node.kinds.add(LayerKind.NORMALISATION)
        if "batch_norm" not in name or node.argument("training"):
            node.kinds.add(LayerKind.NONLINEARITY)
    elif name.startswith(RESAMPLING) and node.value.numel() < node.inputs[0].value.numel():
        node.kinds.add(LayerKind.DOWNSAMPLING)
    if called in operators.POOLING_CALLS:
        node.kinds |= {LayerKind.POOLING, LayerKind.NONLINEARITY}
        node.function = "power"


def mark_running_statistics(evaluation: Graph, training: Graph) -> None:
    """Batch norm by hand: eval mode scales the data by what train mode has stored about it."""
    stored = {leaf for leaf, value in training.updates if value.from_input}
    for node in evaluation.path if stored else ():
        if node.name in ("mul", "div") and not node.kinds:
            factors = [source for source in node.inputs if not source.from_input]
            if any(each.leaf in stored for factor in factors for each in ancestors(factor)):
                node.kinds.add(LayerKind.NORMALISATION)


def _mark_product(node: Node) -> None:
    """A matrix product is an affine map when just one of its factors depends on the input."""
    left, right = (node.arguments[key] for key in operators.PRODUCTS[node.name])
    if left.from_input == right.from_input:
        return
    weight = right if left.from_input else left
    if weight.weights or _mixes(weight.value):
        node.kinds.add(LayerKind.AFFINE)
        node.depth += sum(
            factor.name in operators.PRODUCTS and all(n.weights for n in factor.inputs)
            for factor in ancestors(weight)
        )


def _looks_up_tokens(node: Node) -> bool:
    """Whether the only data is the index, and that comes from whole numbers in the input."""
    earlier = ancestors(node, lambda each: each.from_input) - {node}
    from_ids = not any(each.value.is_floating_point() for each in earlier)
    return from_ids and node.value.is_floating_point()


def _mixes(matrix: Tensor) -> bool:
    """A fixed matrix that only scales, reorders or averages is not a map of its own."""
    if matrix.dim() < 2:
        return False
    nonzero = matrix.to_dense() != 0
    return bool(nonzero.sum(-1).max() != 1 and nonzero.sum(-2).max() != 1)


def _mark_convolution(node: Node) -> None:
    node.kinds.add(LayerKind.CONVOLUTION)
    weight = node.arguments["weight"]
    strides = _mark_window(node, tuple(weight.value.shape[2:]))
    if weight.from_input:
        node.kinds.add(LayerKind.NONLINEARITY)
    if strides and not node.argument("transposed"):
        node.kinds.add(LayerKind.DOWNSAMPLING)


def _mark_pooling(node: Node) -> None:
    before = node.inputs[0].value
    axes = next((count for count in (1, 2, 3) if f"{count}d" in node.name), 1)
    if "adaptive" in node.name or "fractional" in node.name:
        if node.value.shape == before.shape:
            return
        reduces = node.value.numel() < before.numel()
    else:
        strides = _mark_window(node, _per_axis(node.argument("kernel_size"), axes))
        is_global = math.prod(node.value.shape[-axes:]) == 1 < math.prod(before.shape[-axes:])
        reduces = strides or is_global
    if reduces:
        node.kinds.add(LayerKind.DOWNSAMPLING)
    if node.kernel is None or max(node.kernel) > 1:
        node.kinds.add(LayerKind.POOLING)
        node.function = "max" if "max" in node.name else "average"
        if node.function == "max":
            node.kinds.add(LayerKind.NONLINEARITY)


def _mark_window(node: Node, kernel: tuple[int, ...]) -> bool:
    """Note how the window moves, and say whether it skips positions."""
    node.kernel, node.stride = kernel, _per_axis(node.argument("stride") or kernel, len(kernel))
    dilation = _per_axis(node.argument("dilation") or [1], len(kernel))
    if any(size > 1 and step > 1 for size, step in zip(kernel, dilation, strict=False)):
        node.dilation = dilation
    return max(node.stride) > 1


def _per_axis(sizes: list[int] | tuple[int, ...], axes: int) -> tuple[int, ...]:
    return tuple(sizes) * axes if len(sizes) == 1 else tuple(sizes)
