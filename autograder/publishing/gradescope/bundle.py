"""The zip that staff upload to Gradescope. It holds the rubric, so it is not for students."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.lab import CHECKS, HIDDEN_CHECKS
from autograder.publishing.archives import Files, files_in, under, wheel, zipped
from autograder.publishing.gradescope.container import DATA, LAB
from autograder.publishing.packages import grader_package
from autograder.publishing.public_lab import SOLUTION, PublicLab, staff_files
from autograder.spec.staff_lab import StaffLab


def gradescope_bundle(staff: StaffLab, public: PublicLab, data: Path | None, minutes: int) -> Files:
    lab = staff_files(staff, public)
    name, kit = wheel(grader_package(lab))
    has_checks = CHECKS in lab or HIDDEN_CHECKS in lab
    if not (has_checks or any(task.needs_solution for task in staff.lab.tasks.values())):
        del lab[SOLUTION]  # no answer is compared with it
    run = _script("run_autograder.sh").replace(b"@MINUTES@", b"%d" % minutes)
    bundle = {"setup.sh": _script("setup.sh"), "run_autograder": run}
    bundle |= {name: kit} | under(LAB, lab) | under(DATA, _data(staff, data))
    return {f"{staff.lab.name}-gradescope.zip": zipped(bundle)}


def _script(name: str) -> bytes:
    # Read as text, because a checkout on Windows may have line ends that Bash refuses.
    return (files(__package__) / "templates" / name).read_text("utf-8").encode()


def _data(staff: StaffLab, data: Path | None) -> Files:
    """Without a copy here, `setup.sh` downloads a standard data set."""
    sources = {needed.spec.source for needed in staff.lab.needed_data().values()}
    if data is None and "folder" in sources:
        raise UserError("Gradescope needs this lab's data in the bundle: give it with --data DIR")
    if data is not None and sources and not data.is_dir():
        raise UserError(f"--data must be a folder to go into the bundle, and {data} is not one")
    return files_in(data) if data is not None and sources else {}
