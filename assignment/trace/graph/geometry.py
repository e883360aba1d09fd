"""Recognise maps, pooling and downsampling that are written with indexing, products and sums.

Each element is tagged with the position that it comes from, and the tags are sent through the same
operators as the values. As in PyTorch's layers, the spatial axes are those after the first two, so
a value with at most two axes has no positions.
"""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from assignment.spec.layers import LayerKind
from assignment.trace.graph import operators
from assignment.trace.graph.nodes import Node
from assignment.trace.graph.running import operator_of

# A path with none of these needs no positions, which saves the usual models the work.
GEOMETRIC = (
    operators.REDUCTIONS
    | operators.SELECTING
    | operators.WINDOWING
    | operators.RANKING
    | {"bmm", "permute", "transpose", "pixel_unshuffle"}
)


@dataclass(frozen=True)
class Positions:
    """Where on a spatial grid each element of a value comes from."""

    grid: tuple[int, ...]
    cells: Tensor  # shaped like the value: a position on the flattened grid
    windows: bool = False  # cut into patches, as for a convolution


@dataclass(frozen=True)
class Product:
    """Data times a learned weight, element by element. Summing the products makes a map."""

    origins: tuple[Node, ...]  # the multiplications
    entries: Tensor  # shaped like the value: which entry of the weight each element met
    of_slice: bool  # the data was a slice, as in a loop over positions or features


def mark_geometry(path: list[Node]) -> None:
    geometry = GeometryPass()
    if any(node.name in GEOMETRIC for node in path):
        for node in path:
            geometry.visit(node)
    _unmark_after_affine(path, geometry.positions)
    _unmark_statistics(path)


class GeometryPass:
    """Visits the path in running order, and marks each node from the tags of its inputs."""

    def __init__(self) -> None:
        self.positions: dict[Node, Positions] = {}
        self.products: dict[Node, Product] = {}
        self.slices: set[Node] = set()  # values that are only a part of an earlier one
        self.convolved: set[Node] = set()  # spatial, even while folded into a matrix
        self.buffers: dict[Node, Positions] = {}  # filled by assignment; -1 where still empty
        self.ranked: dict[Node, int] = {}  # sorted along a spatial axis of this length
        self._moved: dict[str, tuple[object, list[Tensor]]] = {}

    def visit(self, node: Node) -> None:
        sources = node.data_inputs
        if LayerKind.AFFINE in node.kinds:
            self._visit_product(node)
        elif LayerKind.EMBEDDING in node.kinds:
            pass  # its last axis holds features, so it has no spatial grid
        elif not sources or node.opaque or node.kinds & {LayerKind.CONVOLUTION, LayerKind.POOLING}:
            self._new_grid(node)
        elif node.name in ("bmm", "mm") and len(sources) == 2:
            self._visit_weighted_sum(node, *sources)
        elif node.name in operators.RANKING:
            self._visit_ranking(node, sources[0])
        elif node.name in operators.LAYOUT and sources[0] in self.ranked:
            self._visit_ranked(node, self.ranked[sources[0]])
        elif node.name == "patch" and (filled := self._filled_buffer(node)):
            self._visit_buffer(node, filled)
        elif node.name in operators.INDEXING and sources != [node.arguments["self"]]:
            self._new_grid(node)  # the data picks the elements, so no tag can follow them
        elif node.name in operators.LAYOUT | operators.INDEXING:
            self._visit_layout(node)
        elif node.name in operators.REDUCTIONS and "other" not in node.arguments:
            self._visit_reduction(node, sources[0])
        elif _is_elementwise(node):
            self._visit_elementwise(node)
        elif any(source in self.positions for source in sources):
            self._new_grid(node)

    def _new_grid(self, node: Node) -> None:
        if node.value.dim() > 2:
            grid = tuple(node.value.shape[2:])
            cells = torch.arange(math.prod(grid)).view(grid).expand(node.value.shape)
            self.positions[node] = Positions(grid, cells)

    def _visit_weighted_sum(self, node: Node, left: Node, right: Node) -> None:
        """A product of data that sums over all positions is a spatial mean: attention pooling."""
        first, second = self.positions.get(left), self.positions.get(right)
        if first or second:
            self._new_grid(node)
        over_positions = first and second and _varies(first.cells, [-1])
        if over_positions and left.value.shape[-1] not in node.value.shape[-2:]:
            node.kinds.add(LayerKind.DOWNSAMPLING)

    def _visit_ranking(self, node: Node, source: Node) -> None:
        """Keeping the largest values of a map is pooling, whether by `topk` or after `sort`."""
        where, axis = self.positions.get(source), node.argument("dim")
        if where and source.value.dim() and _varies(where.cells, [axis]):
            node.kinds |= {LayerKind.POOLING, LayerKind.NONLINEARITY}
            node.function = "max"
            self._visit_ranked(node, source.value.shape[axis])
        elif where and node.value.dim() == source.value.dim():
            cells = where.cells.narrow(axis, 0, node.value.shape[axis])
            self.positions[node] = replace(where, cells=cells)

    def _visit_ranked(self, node: Node, length: int) -> None:
        self._new_grid(node)
        before = node.data_inputs[0].value
        if node.value.numel() >= before.numel():
            self.ranked[node] = length
        elif node.value.shape.count(length) < before.shape.count(length):
            node.kinds.add(LayerKind.DOWNSAMPLING)

    def _filled_buffer(self, node: Node) -> Positions | None:
        """The positions in an empty tensor that parts of one grid were copied into."""
        tags = {source: torch.full(source.value.shape, -1.0) for source in node.inputs}
        grids = set()
        for source in node.data_inputs:
            where = (self.positions if source.name == "copy" else self.buffers).get(source)
            if where is None or source in self.products or node.value.is_complex():
                return None
            tags[source] = where.cells.double()
            grids.add(where.grid)
        if len(grids) > 1:
            return None
        return Positions(grids.pop(), operator_of(node)(tags)[0].long(), windows=True)

    def _visit_buffer(self, node: Node, filled: Positions) -> None:
        self.buffers[node] = filled
        if len(node.data_inputs) == 1:  # one part, as in padding by hand
            self._visit_layout(node)
            return
        self.positions[node] = replace(filled, cells=filled.cells.clamp(min=0))
        if (filled.cells >= 0).all() and _steps_over_positions(filled):
            node.kinds.add(LayerKind.DOWNSAMPLING)

    def _visit_product(self, node: Node) -> None:
        """One matrix applied to patches from many positions is a convolution.

        Applied to the channels of each position, it leaves the positions as they were.
        """
        left, right = (node.arguments[key] for key in operators.PRODUCTS[node.name])
        where = self.positions.get(left if left.from_input else right)
        if not (where and where.cells.dim() > 1 and where.cells.numel()):
            return
        matrix = where.cells if where.cells.dim() == 2 else where.cells[0]
        summed, kept = (-1, -2) if left.from_input else (-2, -1)
        if _varies(matrix, [summed]):
            if where.windows and _varies(matrix, [kept]):
                self._mark_convolution([node], node)
        elif _varies(matrix, [kept]) and node.value.dim() == where.cells.dim():
            cells = where.cells.narrow(summed, 0, 1).expand(node.value.shape)
            self.positions[node] = Positions(where.grid, cells)

    def _visit_summed_product(self, node: Node, source: Node, axes: Sequence[int]) -> None:
        product, where = self.products[source], self.positions.get(source)
        for origin in product.origins:
            origin.kinds.add(LayerKind.AFFINE)
        shared = [a for a in range(source.value.dim()) if not _varies(product.entries, [a])]
        if where and where.windows and _varies(where.cells, axes) and _varies(where.cells, shared):
            self._mark_convolution(product.origins, node)

    def _mark_convolution(self, marked: Sequence[Node], result: Node) -> None:
        for node in marked:
            node.kinds = node.kinds - {LayerKind.AFFINE} | {LayerKind.CONVOLUTION}
        self._new_grid(result)
        self.convolved.add(result)

    def _move(self, node: Node, what: str, tags: dict[Node, Tensor]) -> Tensor | None:
        """Send tags through a layout operator in place of the values."""
        if len(tags) != len(node.data_inputs) or node.name in ("patch", "as_strided"):
            return None
        if node.name == "view" and "dtype" in node.arguments:  # it regroups bytes, not elements
            return None
        if node.name == "copy":
            return next(iter(tags.values())).expand(node.value.shape)
        if self._moved.get(what, (None,))[0] is not node.arguments:
            moved = operator_of(node)({source: cells.double() for source, cells in tags.items()})
            self._moved[what] = (node.arguments, moved)
        return self._moved[what][1][node.output].long()

    def _visit_layout(self, node: Node) -> None:
        sources = node.data_inputs
        if any(source.value.dtype == torch.long for source in sources):
            return
        shrinks = node.value.numel() < sources[0].value.numel()
        if sources[0] in self.slices or (node.name in operators.SELECTING and shrinks):
            self.slices.add(node)
        entries = {n: self.products[n].entries for n in sources if n in self.products}
        if entries and (moved := self._move(node, "entries", entries)) is not None:
            origins = tuple(origin for n in entries for origin in self.products[n].origins)
            self.products[node] = Product(origins, moved, self.products[sources[0]].of_slice)

        tags = {
            source: self.positions[source].cells for source in sources if source in self.positions
        }
        cells = self._move(node, "cells", tags) if tags else None
        if cells is None or "pad" in node.name:
            if tags or node.name == "patch" or sources[0] in self.convolved:
                self.convolved.add(node)
                self._new_grid(node)
            if node.name == "as_strided" and node in self.positions:
                self.positions[node] = replace(self.positions[node], windows=True)
            return
        before = self.positions[sources[0]]
        shifted = len(tags) > 1 and _are_shifted([self.positions[source] for source in sources])
        windows = before.windows or shifted or node.name in operators.WINDOWING
        self.positions[node] = where = Positions(before.grid, cells, windows)
        if self._subsamples(node, before, where):
            node.kinds.add(LayerKind.DOWNSAMPLING)

    def _subsamples(self, node: Node, before: Positions, after: Positions) -> bool:
        if node.name in operators.SELECTING:
            return _has_gaps(after.cells, after.grid) and not _has_gaps(before.cells, before.grid)
        if node.name in ("permute", "transpose", "unfold"):
            return _steps_over_positions(after)
        if node.name == "im2col":
            return max(node.argument("stride")) > 1
        return node.name == "pixel_unshuffle" and node.argument("downscale_factor") > 1

    def _visit_reduction(self, node: Node, source: Node) -> None:
        axes = node.reduced_axes(source)
        product = self.products.get(source)
        if product and node.name in operators.SUMS and _varies(product.entries, axes):
            self._visit_summed_product(node, source, axes)
            return
        where = self.positions.get(source)
        if where is None or not source.value.dim() or not source.value.numel():
            return
        cells = where.cells.amin(list(axes)).reshape(node.value.shape)
        self.positions[node] = Positions(where.grid, cells)
        if not _varies(where.cells, axes):
            return
        node.kinds.add(LayerKind.POOLING)
        node.function = "average" if node.name in operators.SUMS else node.name.lstrip("a")
        if node.name not in operators.SUMS:
            node.kinds.add(LayerKind.NONLINEARITY)
        # Patches may hold padding, and a convolution by hand leaves one flat axis of positions.
        if not where.windows and len(where.grid) > 1:
            node.kernel = _window_size(where, axes)
        spans = zip(_spans(where.cells, where.grid), _spans(cells, where.grid), strict=True)
        if _has_gaps(cells, where.grid) or any(now == 1 < was for was, now in spans):
            node.kinds.add(LayerKind.DOWNSAMPLING)

    def _visit_elementwise(self, node: Node) -> None:
        sources, shape = node.data_inputs, node.value.shape
        largest = max(sources, key=lambda source: source.value.numel())
        tagged = [self.positions[source] for source in sources if source in self.positions]
        if where := self.positions.get(largest):
            self.positions[node] = replace(where, cells=where.cells.expand(shape))
        if largest in self.slices:
            self.slices.add(node)

        weight = next((source for source in node.inputs if source.weights), None)
        products = [self.products[source] for source in sources if source in self.products]
        shifted = len(tagged) > 1 and _are_shifted(tagged)
        if node.name in ("mul", "addcmul") and weight and len(sources) == 1:
            entries = torch.arange(weight.value.numel()).view(weight.value.shape).expand(shape)
            self.products[node] = Product((node,), entries, largest in self.slices)
        elif node.name == "add" and len(products) > 1 and all(p.of_slice for p in products):
            slides = shifted and _varies(tagged[0].cells, _axes(tagged[0]))
            for origin in (origin for product in products for origin in product.origins):
                if not origin.is_map:
                    origin.kinds.add(LayerKind.CONVOLUTION if slides else LayerKind.AFFINE)
            self.products[node] = Product((), products[0].entries.expand(shape), True)
        elif node.name in ("add", "sub", "mul", "div", "to_copy") and len(products) == 1:
            self.products[node] = replace(products[0], entries=products[0].entries.expand(shape))
        elif shifted and node.name in ("add", "maximum"):
            node.kinds.add(LayerKind.POOLING)
            node.function = "max" if node.name == "maximum" else "average"
            if node.name == "maximum":
                node.kinds.add(LayerKind.NONLINEARITY)


def _is_elementwise(node: Node) -> bool:
    """Whether the shapes allow that each result comes from the same place in the inputs."""
    shape = node.value.shape
    shapes = [source.value.shape for source in node.data_inputs]
    keeps_shape = shape in shapes or node.name in ("mul", "add")
    return keeps_shape and all(_expands(each, shape) for each in shapes)


def _expands(small: Sequence[int], large: Sequence[int]) -> bool:
    sides = zip(reversed(small), reversed(large), strict=False)
    return len(small) <= len(large) and all(side in (1, other) for side, other in sides)


def _axes(positions: Positions) -> range:
    return range(positions.cells.dim())


def _first_along(cells: Tensor, axes: Sequence[int]) -> Tensor:
    """All the cells along these axes, at the first place of each other axis."""
    whole = {axis % cells.dim() for axis in axes}
    return cells[tuple(slice(None if axis in whole else 1) for axis in range(cells.dim()))]


def _varies(tags: Tensor, axes: Sequence[int]) -> bool:
    """Whether the tags differ along any of these axes."""
    return bool(tags.numel()) and any(
        not torch.equal(tags.amin(axis), tags.amax(axis)) for axis in axes
    )


def _are_shifted(views: list[Positions]) -> bool:
    """Whether these are views of one grid, of one shape, that look at different positions."""
    first = views[0]
    alike = all(p.grid == first.grid and p.cells.shape == first.cells.shape for p in views)
    return alike and any(not torch.equal(p.cells, first.cells) for p in views[1:])


def _coordinates(cells: Tensor, grid: tuple[int, ...]) -> list[Tensor]:
    """For each axis of the grid, the coordinates that these cells have."""
    distinct = cells.unique()
    steps = [math.prod(grid[axis + 1 :]) for axis in range(len(grid))]
    return [(distinct // step % side).unique() for step, side in zip(steps, grid, strict=True)]


def _spans(cells: Tensor, grid: tuple[int, ...]) -> list[int]:
    return [len(axis) for axis in _coordinates(cells, grid)]


def _window_size(where: Positions, axes: Sequence[int]) -> tuple[int, ...]:
    """How far the first window of a reduction over these axes reaches along each side."""
    window = _first_along(where.cells, axes)
    sides = zip(*(_coordinates(cells, where.grid) for cells in (window, where.cells)), strict=True)
    return tuple(int(((every >= own[0]) & (every <= own[-1])).sum()) for own, every in sides)


def _has_gaps(cells: Tensor, grid: tuple[int, ...]) -> bool:
    """Whether positions are skipped, as by a stride. A crop skips none."""
    return any(len(a) > 1 and int(a[-1] - a[0]) >= len(a) for a in _coordinates(cells, grid))


def _steps_over_positions(where: Positions) -> bool:
    """Whether some axis skips positions."""
    return any(_has_gaps(_first_along(where.cells, [a]), where.grid) for a in _axes(where))


def _unmark_after_affine(path: list[Node], spatial: Container[Node]) -> None:
    """After a map that mixes positions, nothing can be downsampled until the next convolution."""
    flat: set[Node] = set()
    for node in path:
        inherited = bool(node.data_inputs) and all(source in flat for source in node.data_inputs)
        mixes = LayerKind.AFFINE in node.kinds and node not in spatial
        if LayerKind.CONVOLUTION not in node.kinds and (inherited or mixes):
            flat.add(node)
            node.kinds.discard(LayerKind.DOWNSAMPLING)


def _unmark_statistics(path: list[Node]) -> None:
    """A mean that is only broadcast back over its input does not downsample it.

    It is pooling only if a map takes it first, as in a squeeze-and-excitation block.
    """
    stays_small = set(path[-1:])
    mapped: set[Node] = set()
    for node in reversed(path):
        users = {user for user in node.users if not _broadcasts(node, user)}
        if node.is_map or users & mapped:
            mapped.add(node)
        if users & stays_small:
            stays_small.add(node)
        elif node not in stays_small and not node.is_map:
            node.kinds.discard(LayerKind.DOWNSAMPLING)
            if node.name in operators.REDUCTIONS and node not in mapped:
                node.kinds.clear()
                node.function = node.kernel = None


def _broadcasts(node: Node, user: Node) -> bool:
    if user.value.numel() <= node.value.numel() or user.name == "patch":  # it fills only a part
        return False
    if user.name in ("expand", "repeat"):
        return any(len(later.data_inputs) > 1 for later in user.users)
    return any(other.value.shape == user.value.shape for other in user.data_inputs)
