"""The last step of `setup.sh`: fetch the data, and fail the build if the grader cannot run."""

from __future__ import annotations

import sys
from pathlib import Path

from assignment.learn.data.dataset import load_data
from autograder.grade.grader import Grader
from autograder.publishing.gradescope.layout import Layout
from autograder.spec.staff_lab import read_staff_lab


def prepare(layout: Layout) -> None:
    layout.keep_downloads_private()
    staff = read_staff_lab(layout.lab)
    for needed in staff.lab.needed_data().values():
        load_data(*needed, layout.data, download=True)
    with Grader(staff, private=[layout.source], low_memory=True, measure=False) as grader:
        stubs = grader.grade_path(layout.lab / "models.py", "stubs")
    if stubs.score is None:
        sys.exit(f"The grader fails here: {'; '.join(flag.message for flag in stubs.flags)}")
    print(f"The grader runs. Confinement: {stubs.confinement}.")


if __name__ == "__main__":
    prepare(Layout(Path(sys.argv[1]).resolve()))
