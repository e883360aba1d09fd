"""A bound on the analysis of one submission, so that no file can hold up a whole class."""

from __future__ import annotations

from assignment.load.archives import Unreadable

MAX_EFFORT = 2_000_000  # look-ups of a name; a long notebook takes a few thousand


class Effort:
    """Counts work and not time, so that a busy machine changes no result."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > MAX_EFFORT:
            raise Unreadable("has too many names that depend on one another")
