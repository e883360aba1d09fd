"""The parts of a lab that students may see."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.lab import Lab
from assignment.load.tree import is_litter
from assignment.workspace.starting import CONTRACTS, handout_pictures
from autograder.publishing.archives import Files
from autograder.publishing.stubs import read_text, stubs_of
from autograder.spec.staff_lab import StaffLab

SOLUTION = "solution/models.py"


@dataclass(frozen=True)
class PublicLab:
    lab: Lab
    handout: str
    stubs: str
    files: Files  # the lab's folder in the `assignment` package
    pictures: Files  # those that the handout shows, by the path that it gives


def public_lab(staff: StaffLab) -> PublicLab:
    """Files are chosen by name, so nothing else in the staff's folder can go out with them."""
    handout = read_text(staff.folder / "handout.md")
    stubs = stubs_of(staff.solution)
    pictures = _pictures(handout, staff.folder)
    files = {"__init__.py": b"", "handout.md": handout.encode(), "models.py": stubs.encode()}
    for name in CONTRACTS:
        if (staff.folder / name).exists():
            files[name] = (staff.folder / name).read_bytes()
    return PublicLab(staff.lab, handout, stubs, pictures | files, pictures)


def _pictures(handout: str, folder: Path) -> Files:
    pictures = {}
    for name, content in handout_pictures(handout, folder).items():
        if content is None:
            raise UserError(f"{folder / 'handout.md'} shows {name}, which is not in {folder}")
        pictures[name] = content
    return pictures


def unused_files(staff: StaffLab, public: PublicLab) -> list[str]:
    """What else is in the lab's folder. Staff may think that it is run, or that students get it."""
    used = {*public.files, "rubric.yaml", SOLUTION, "schemas"}
    folders = {parent for name in used for parent in Path(name).parents}
    found = (
        path.relative_to(staff.folder)
        for folder in folders
        for path in (staff.folder / folder).glob("*")
    )
    names = (path.as_posix() for path in found if path not in folders)
    return sorted(name for name in names if name not in used and not is_litter(name))


def staff_files(staff: StaffLab, public: PublicLab) -> Files:
    """The whole lab as released, laid out as a staff's own, for a grader to keep."""
    kept = {name: content for name, content in public.files.items() if name != "__init__.py"}
    secret = {"rubric.yaml": staff.rubric_path, SOLUTION: staff.solution}
    return kept | {name: path.read_bytes() for name, path in secret.items()}
