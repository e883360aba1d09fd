"""What intake hands to the grader."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from autograder.results import Flag, Layout, Origin


@dataclass(frozen=True)
class Submission:
    student: str  # safe as a folder name, and unique whatever the letter case
    folder: Path  # this student's files and nobody else's
    origin: Origin = field(default_factory=Origin)
    flags: tuple[Flag, ...] = ()
    digest: str = ""  # changes when the files do


@dataclass(frozen=True)
class Intake:
    layout: Layout
    submissions: list[Submission]
    unmatched: tuple[str, ...]  # each file that belongs to no student, with the reason
