"""The part of a submission that one task needs. It is complete, and names no outside path."""

from __future__ import annotations

import base64
import re
from typing import Literal

from assignment.spec.records import Block, Location, Record
from assignment.spec.training import DataSpec, SampleSpec

Position = tuple[int, int]  # line and column
PLACEHOLDER = "None"  # a key of `ProgramModule.withheld`, for a name that is left as None


class Problem(Record):
    """Why an answer cannot be checked."""

    kind: Literal["missing", "syntax", "unreadable", "tampering"]
    message: str
    hint: str = ""
    at: Location | None = None


class Piece(Record):
    """A top-level statement, and which parts of it run."""

    block: Block
    python: str | None = None  # the same lines without magics, where they differ
    whole: tuple[Position, ...] = ()  # statements that run in full, and single names of imports
    headers: tuple[Position, ...] = ()  # blocks that run with only the listed parts of their body


class ProgramModule(Record):
    """What runs of one script or notebook."""

    path: str  # its `__file__`, from the answer's own folder
    pieces: tuple[Piece, ...] = ()
    links: dict[str, str] = {}  # imports, as written, that mean another module of the submission
    # Names set only by code that does not run. An attribute or a key has a dot in front.
    withheld: dict[str, Problem] = {}
    passes: int = 1  # a notebook whose cells are out of order runs twice


class Program(Record):
    name: str
    definition: Location | None = None
    problem: Problem | None = None
    modules: dict[str, ProgramModule] = {}  # the first one defines `name`
    data: dict[str, str] = {}  # files that the code names, in base64, by relative path
    support: dict[str, str] = {}  # staff's copies of the lab's support files, in the same form
    strays: dict[str, Location] = {}  # functions of `self` that follow the class, outside it
    asides: tuple[Block, ...] = ()  # lines to show that do not run: a stray or a broken block
    samples: SampleSpec | None = None  # of the lab's data set, if the code may ask for it
    data_spec: DataSpec | None = None  # of the same data set
    in_float64: bool = False  # whether it runs with that as torch's default dtype

    def code(self) -> list[Block]:
        """The student's own lines that run or hold the problem, as they wrote them."""
        running = [piece.block for module in self.modules.values() for piece in module.pieces]
        return running + [block for block in self.asides if block not in running]

    def support_code(self) -> tuple[bytes, ...]:
        return tuple(base64.b64decode(it) for at, it in self.support.items() if at.endswith(".py"))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        """Whether the student's lines do, or a support module."""
        sources = [block.source for block in self.code()]
        sources += [source.decode(errors="replace") for source in self.support_code()]
        return any(map(pattern.search, sources))
