"""Where the policy files are. `grade` never writes them, so a regrade keeps them."""

from __future__ import annotations

import re
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from assignment.errors import UserError
from autograder.gradebook.sheets.sheet import words

CSV = (".csv", ".tsv", ".csv.txt", ".csv.csv")
YAML = (".yaml", ".yml", ".yaml.txt")
WORKBOOK = (".xlsx", ".xls", ".ods", ".numbers")
MARKS = re.compile(r"marks([^a-z].*)?|[^.~].*[^a-z]marks")  # such as marks-ana and marks (1)


class PolicyFiles(NamedTuple):
    policy: Path | None = None
    roster: Path | None = None
    extensions: Path | None = None
    late: Path | None = None
    adjustments: Path | None = None
    gradebook: Path | None = None
    marks: Path | None = None
    more_marks: tuple[Path, ...] = ()  # other TAs' files

    @property
    def by_name(self) -> dict[str, Path | None]:
        return {name: path for name, path in self._asdict().items() if name != "more_marks"}

    @property
    def all_marks(self) -> list[Path]:
        return [path for path in (self.marks, *self.more_marks) if path]

    @property
    def paths(self) -> list[Path]:
        return [path for path in (*self.by_name.values(), *self.more_marks) if path]

    def or_in(self, folder: Path) -> PolicyFiles:
        """Those that are not given are looked for in the folder, by their usual names."""
        present = sorted(folder.iterdir())
        found = {name: path or _find(present, name) for name, path in self.by_name.items()}
        taken = {path.resolve() for path in found.values() if path}
        others = (path for path in marks_in(folder) if path.resolve() not in taken)
        more = self.more_marks if self.marks else tuple(others)
        return PolicyFiles(**found, more_marks=more)

    def unread_in(self, folder: Path) -> list[Path]:
        """The folder's other sheets and settings. A misspelt name of a policy file is refused."""
        read = {path.resolve() for path in (*self.paths, folder / "grades.csv")}
        others = [
            path
            for path in sorted(folder.iterdir())
            if path.name.lower().endswith(CSV + YAML + WORKBOOK) and path.resolve() not in read
            if not path.name.startswith((".", "~$"))  # editors' lock files
        ]
        lacking = [name for name, path in self.by_name.items() if not path and name != "gradebook"]
        for path in others:
            first_word = next(iter(words(path.name).split()), "")
            if meant := get_close_matches(first_word, lacking, n=1, cutoff=0.85):
                ending = "yaml" if meant[0] == "policy" else "csv"
                raise UserError(
                    f"{path} would not be read; save it as {meant[0]}.{ending}, give it as "
                    f"--{meant[0]}, or move it out of {folder}"
                )
        return others


def marks_in(folder: Path) -> list[Path]:
    """`marks.csv` and the other TAs' files."""
    sheets = [path for path in sorted(folder.iterdir()) if path.name.lower().endswith(CSV)]
    stems = {path: re.sub(r"(\.(csv|tsv|txt))+$", "", path.name.lower()) for path in sheets}
    return [path for path in sheets if MARKS.fullmatch(stems[path])]


def _find(present: list[Path], name: str) -> Path | None:
    def saved_as(endings: tuple[str, ...]) -> list[Path]:
        stems = (name, "classroom_roster") if name == "roster" else (name,)  # GitHub's name for it
        names = {stem + ending for stem in stems for ending in endings}
        return [path for path in present if path.name.lower() in names]

    found = saved_as(YAML if name == "policy" else CSV)
    if len(found) > 1:
        raise UserError(f"there are both {found[0]} and {found[1]}; keep one, or give --{name}")
    if not found and (workbooks := saved_as(WORKBOOK)):
        raise UserError(f"{workbooks[0]} is a workbook; save the sheet as {name}.csv beside it")
    return found[0] if found else None
