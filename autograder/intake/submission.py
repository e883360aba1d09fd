"""What intake hands to the grader."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, unquote

from pydantic import PlainSerializer, PlainValidator

from autograder.spec.results import Flag, Layout, Origin

# JSON cannot hold a file name that is not UTF-8, so the path is stored percent-encoded.
StoredPath = Annotated[
    Path,
    PlainValidator(lambda text: Path(unquote(text, errors="surrogateescape"))),
    PlainSerializer(lambda path: quote(str(path), errors="surrogateescape")),
]


@dataclass(frozen=True)
class Submission:
    student: str  # safe as a folder name, and unique whatever the letter case
    folder: StoredPath  # this student's files and nobody else's
    origin: Origin = field(default_factory=Origin)
    flags: tuple[Flag, ...] = ()
    digest: str = ""  # changes when the files do


@dataclass(frozen=True)
class Intake:
    layout: Layout
    submissions: list[Submission]
    unmatched: tuple[str, ...]  # each file that belongs to no student, with the reason
