"""The last step of `setup.sh`: fetch the data, and fail the build if the grader cannot run."""

from __future__ import annotations

import sys
from pathlib import Path

from assignment.learn.data.dataset import load_data
from autograder.grade.grader import Grader
from autograder.publishing.gradescope.container import Container
from autograder.spec.staff_lab import read_staff_lab


def prepare(container: Container) -> None:
    container.keep_downloads_private()
    staff = read_staff_lab(container.lab)
    for needed in staff.lab.needed_data().values():
        load_data(*needed, container.data, download=True)
    with Grader(staff, private=[container.source], low_memory=True, measure=False) as grader:
        stubs = grader.grade_path(container.lab / "models.py", "stubs")
    if stubs.score is None:
        sys.exit(f"The grader fails here: {'; '.join(flag.message for flag in stubs.flags)}")
    print(f"The grader runs. Confinement: {stubs.confinement}.")


if __name__ == "__main__":
    prepare(Container(Path(sys.argv[1]).resolve()))
