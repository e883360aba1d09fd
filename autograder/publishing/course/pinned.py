"""The course's own copy of each released lab, which is the one that it grades by."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.lab import read_lab

CONFIG = "nbgrader_config.py"
DATA_NOTE = "data-folder.txt"
OUR_WHEEL = "torch_lab_kit*.whl"
HOOK = "autograder.publishing.course.hook.TorchLabs"


def kit_folder(root: Path) -> Path:
    """Outside nbgrader's own folders, so that no command of its copies this to students."""
    return root / "torch-lab-kit"


def pinned_lab(root: Path, name: str) -> Path:
    return kit_folder(root) / "labs" / name


def pinned_labs(root: Path) -> list[str]:
    labs = (kit_folder(root) / "labs").glob("[A-Za-z]*/lab.yaml")
    return sorted(path.parent.name for path in labs)


def pinned_data(root: Path, name: str) -> Path | None:
    """The `--data` that the lab was released with."""
    note = pinned_lab(root, name) / DATA_NOTE
    return Path(os.fsdecode(note.read_bytes())) if note.exists() else None


def holds_lab(course: Path, lab: str | None) -> bool:
    """Whether this is a course that the lab, or any lab, was released to."""
    if names := pinned_labs(course):
        return lab is None or lab in names or read_lab(lab).name in names
    # The settings may keep the course's files in another folder.
    config = course / CONFIG
    return config.is_file() and HOOK.encode() in config.read_bytes()


def require_nbgrader() -> None:
    if find_spec("nbgrader") is None:
        raise UserError(
            "nbgrader is not installed. It needs Python 3.11 or later: in the kit's folder, "
            "run pip install '.[nbgrader]'"
        )
