"""A lab: its tasks by name, and where its public files are."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import Field

from assignment.contracts.model import ModelTask
from assignment.contracts.training import DataSpec
from assignment.contracts.yaml_files import read_yaml
from assignment.errors import UserError
from assignment.records import Record

BUILT_IN = Path(__file__).parents[1] / "labs"

Task = ModelTask


class Lab(Record):
    format: Literal[1] = 1
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")
    title: str
    data: DataSpec = DataSpec(source="synthetic")
    tasks: dict[str, Task] = Field(min_length=1, description="By the name that students define")

    def task(self, name: str) -> Task:
        if name not in self.tasks:
            known = ", ".join(self.tasks)
            raise UserError(f"the {self.name} lab has no task {name!r}; its tasks are {known}")
        return self.tasks[name]


def built_in_labs() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/lab.yaml"))


def lab_folder(name_or_path: str | Path) -> Path:
    """The folder that holds `lab.yaml`, given a built-in lab's name or a path."""
    if name_or_path in built_in_labs():
        return BUILT_IN / name_or_path
    path = Path(name_or_path)
    folder = path.parent if path.name == "lab.yaml" else path
    if not (folder / "lab.yaml").is_file():
        raise UserError(
            f"there is no lab {str(name_or_path)!r}: give one of {', '.join(built_in_labs())}, "
            "or the path of a folder that holds a lab.yaml"
        )
    return folder.resolve()


def read_lab(name_or_path: str | Path) -> Lab:
    return read_yaml(lab_folder(name_or_path) / "lab.yaml", Lab)
