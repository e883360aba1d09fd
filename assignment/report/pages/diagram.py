"""A model as it ran: a row for each operation, beside lines that join it to its inputs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from assignment.spec.records import Location
from assignment.spec.result import Stage
from assignment.text import shortened

ROW_HEIGHT = 28  # pixels, as in result.css
RAIL_X = 30
FIRST_ROWS = 30
LAST_ROWS = 12
MOST_INPUTS = 8
# A stage takes the colour of the first of these kinds that it has.
COLOURS = {
    "convolution": "convolution",
    "affine": "affine",
    "pooling": "downsampling",
    "downsampling": "downsampling",
    "softmax": "nonlinearity",
    "normalisation": "normalisation",
    "nonlinearity": "nonlinearity",
    "activation": "nonlinearity",
}


class DiagramRow(NamedTuple):
    name: str
    parameters: int
    shape: tuple[int, ...] | None = None  # None for the row that stands for those left out
    colour: str = "plain"
    at: Location | None = None
    blamed: bool = False


class Diagram(NamedTuple):
    rows: list[DiagramRow]
    parameters: int
    rail: str  # the joining lines, as an SVG path
    height: int


def diagram(stages: Sequence[Stage], blamed: Collection[Location | None]) -> Diagram:
    """A long model shows only its two ends, and one row that stands for all of its middle."""
    shown = list(range(len(stages)))
    hidden = shown[FIRST_ROWS:-LAST_ROWS] if len(shown) > FIRST_ROWS + LAST_ROWS + 1 else []
    if hidden:
        shown[FIRST_ROWS:-LAST_ROWS] = hidden[:1]
    rows = [_row(stages[index], blamed) for index in shown]
    row_of = {index: row for row, index in enumerate(shown)}
    if hidden:
        parameters = sum(stages[index].parameters for index in hidden)
        rows[FIRST_ROWS] = DiagramRow(f"{len(hidden):,} more operations", parameters)
    links = {
        (row_of.get(source, FIRST_ROWS), row)
        for row, index in enumerate(shown)
        for source in stages[index].inputs[:MOST_INPUTS]
    }
    rail = "".join(_link(upper, lower) for upper, lower in sorted(links))
    return Diagram(rows, sum(row.parameters for row in rows), rail, len(rows) * ROW_HEIGHT)


def _row(stage: Stage, blamed: Collection[Location | None]) -> DiagramRow:
    colour = next((colour for kind, colour in COLOURS.items() if kind in stage.kinds), "plain")
    is_blamed = stage.at is not None and stage.at in blamed
    return DiagramRow(
        shortened(stage.name, 60), stage.parameters, stage.shape, colour, stage.at, is_blamed
    )


def _link(upper: int, lower: int) -> str:
    top, bottom = ((2 * row + 1) * ROW_HEIGHT // 2 for row in (upper, lower))
    if lower - upper == 1:
        return f"M{RAIL_X} {top}V{bottom}"
    bend = RAIL_X - min(36, 12 + 4 * (lower - upper))
    return f"M{RAIL_X} {top}C{bend} {top} {bend} {bottom} {RAIL_X} {bottom}"
