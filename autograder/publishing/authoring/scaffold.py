"""A new lab that works as it stands, for staff to change."""

from __future__ import annotations

import json
import re
import secrets
import tempfile
import unicodedata
from pathlib import Path
from string import Template

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.kinds.function.expected import FILE_NAME
from assignment.kinds.lab import built_in_labs
from autograder.publishing.authoring.expected import expected_json
from autograder.publishing.authoring.schemas import write_schemas
from autograder.publishing.stubs import stubs_of
from autograder.spec.staff_lab import read_staff_lab

TEMPLATE = Path(__file__).parent / "template"
SOURCES = {
    "lab.yaml": "lab.yaml",
    "rubric.yaml": "rubric.yaml",
    "handout.md": "handout.md",
    "solution/models.py": "solution/models.py.txt",
}


def new_lab(folder: Path) -> None:
    """Make the lab aside and then copy it in, so that a failure leaves nothing half made."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file; give a new or empty folder")
    with tempfile.TemporaryDirectory() as aside:
        draft = Path(aside)
        _write(draft, lab_name(folder))
        if taken := sorted(p.name for p in draft.iterdir() if (folder / p.name).exists()):
            raise UserError(
                f"{folder} already holds {', '.join(taken)}; give a new or empty folder"
            )
        for path in draft.rglob("*.*"):
            write_atomically(folder / path.relative_to(draft), path.read_bytes())


def lab_name(folder: Path) -> str:
    """The folder's name, as near as a lab's name can come to it."""
    letters = unicodedata.normalize("NFKD", folder.resolve().name).encode("ascii", "ignore")
    name = "_".join(re.findall(r"[A-Za-z0-9]+", letters.decode()))
    return name if name[:1].isalpha() and name not in built_in_labs() else f"lab_{name}".strip("_")


def _write(folder: Path, name: str) -> None:
    values = {"name": json.dumps(name), "seed": 1 + secrets.randbelow(10**6)}
    for target, source in SOURCES.items():
        template = Template((TEMPLATE / source).read_text(encoding="utf-8"))
        write_atomically(folder / target, template.safe_substitute(values))
    write_schemas(folder / "schemas")
    staff_lab = read_staff_lab(folder)
    write_atomically(folder / "models.py", stubs_of(staff_lab.solution))
    if expected := expected_json(staff_lab):
        write_atomically(folder / FILE_NAME, expected)
