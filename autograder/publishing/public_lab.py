"""The parts of a lab that students may see, made fresh from the staff's files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from assignment.contracts.lab import Lab
from assignment.errors import UserError
from assignment.evidence.expected import FILE_NAME
from assignment.workspace.starting import handout_pictures
from autograder.authoring.expected import expected_json
from autograder.publishing.archives import Files
from autograder.publishing.stubs import read_text, stubs_of
from autograder.staff_lab import StaffLab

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
    generated = generated_files(staff)
    files = {
        "__init__.py": b"",
        "lab.yaml": (staff.folder / "lab.yaml").read_bytes(),
        "handout.md": handout.encode(),
    } | {name: text.encode() for name, text in generated.items()}
    pictures = _pictures(handout, staff.folder)
    return PublicLab(staff.lab, handout, generated["models.py"], pictures | files, pictures)


def generated_files(staff: StaffLab) -> dict[str, str]:
    """The public files that follow from the solution."""
    files = {"models.py": stubs_of(staff.solution), FILE_NAME: expected_json(staff)}
    return {name: text for name, text in files.items() if text is not None}


def _pictures(handout: str, folder: Path) -> Files:
    pictures = {}
    for name, content in handout_pictures(handout, folder).items():
        if content is None:
            raise UserError(f"{folder / 'handout.md'} shows {name}, which is not in {folder}")
        pictures[name] = content
    return pictures


def staff_files(staff: StaffLab, public: PublicLab) -> Files:
    """The whole lab as released, laid out as a staff's own, for a grader to keep."""
    kept = {name: content for name, content in public.files.items() if name != "__init__.py"}
    secret = {"rubric.yaml": staff.rubric_path, SOLUTION: staff.solution}
    return kept | {name: path.read_bytes() for name, path in secret.items()}
