"""Where the policy files are. `grade` never writes them, so a regrade keeps them."""

from __future__ import annotations

from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from assignment.errors import UserError
from autograder.gradebook.policy.sheet import words

CSV = (".csv", ".tsv", ".csv.txt", ".csv.csv")
YAML = (".yaml", ".yml", ".yaml.txt")
WORKBOOK = (".xlsx", ".xls", ".ods", ".numbers")


class PolicyFiles(NamedTuple):
    policy: Path | None = None
    roster: Path | None = None
    extensions: Path | None = None
    late: Path | None = None
    adjustments: Path | None = None
    gradebook: Path | None = None
    marks: Path | None = None

    def or_in(self, folder: Path) -> PolicyFiles:
        """Those that are not given are looked for in the folder, by their usual names."""
        return PolicyFiles(*(path or _find(folder, name) for name, path in self._asdict().items()))

    def unread_in(self, folder: Path) -> list[Path]:
        """The folder's other sheets and settings. A misspelt name of a policy file is refused."""
        read = {path.resolve() for path in (*self, folder / "grades.csv") if path}
        others = [
            path
            for path in sorted(folder.iterdir())
            if path.name.lower().endswith(CSV + YAML + WORKBOOK) and path.resolve() not in read
            if not path.name.startswith((".", "~$"))  # editors' lock files
        ]
        lacking = [
            name for name, path in self._asdict().items() if not path and name != "gradebook"
        ]
        for path in others:
            first_word = next(iter(words(path.name).split()), "")
            if meant := get_close_matches(first_word, lacking, n=1, cutoff=0.85):
                ending = "yaml" if meant[0] == "policy" else "csv"
                raise UserError(
                    f"{path} would not be read; save it as {meant[0]}.{ending}, give it as "
                    f"--{meant[0]}, or move it out of {folder}"
                )
        return others


def _find(folder: Path, name: str) -> Path | None:
    def saved_as(endings: tuple[str, ...]) -> list[Path]:
        names = {name + ending for ending in endings}
        return sorted(path for path in folder.iterdir() if path.name.lower() in names)

    found = saved_as(YAML if name == "policy" else CSV)
    if len(found) > 1:
        raise UserError(f"there are both {found[0]} and {found[1]}; keep one, or give --{name}")
    if not found and (workbooks := saved_as(WORKBOOK)):
        raise UserError(f"{workbooks[0]} is a workbook; save the sheet as {name}.csv beside it")
    return found[0] if found else None
