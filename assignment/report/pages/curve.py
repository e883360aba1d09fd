"""The small loss curve of a feedback page, as the points of an SVG line.

The charts of a run are drawn by matplotlib, in `plots/curves.py`, but this line is not. For 100
students' pages matplotlib takes 2.5 s of CPU time, or 5.9 s with axes, where all of
`autograder grade` takes 18 s.
"""

from __future__ import annotations

from collections.abc import Sequence

WIDTH = 300  # as in result.html
HEIGHT = 100
MOST_POINTS = 100


def curve_points(losses: Sequence[float]) -> str:
    """Zero is at the bottom. A long curve is thinned, and keeps both its ends."""
    last = len(losses) - 1
    count = min(MOST_POINTS, len(losses))
    top = max(losses) if max(losses) > 0 else 1
    steps = (round(last * point / (count - 1)) for point in range(count))
    return " ".join(
        f"{WIDTH * step / last:.0f},{HEIGHT * (1 - max(0, losses[step]) / top):.1f}"
        for step in steps
    )
