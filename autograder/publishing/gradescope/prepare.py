"""The last step of `setup.sh`: fetch the data, and prove the lab on the image's own torch."""

from __future__ import annotations

import sys
from pathlib import Path

from assignment.data.dataset import load_data
from autograder.publishing.gradescope.layout import Layout
from autograder.publishing.public_lab import public_lab
from autograder.publishing.verification import verify_scores
from autograder.staff_lab import read_staff_lab


def prepare(layout: Layout) -> None:
    layout.keep_downloads_private()
    staff = read_staff_lab(layout.lab)
    for task in staff.lab.tasks.values():
        if task.kind == "accuracy":
            spec = task.training.data or staff.lab.data
            load_data(spec, task.input_shape, task.outputs, layout.data, download=True)
    print("\n".join(verify_scores(staff, public_lab(staff), data=None)))


if __name__ == "__main__":
    prepare(Layout(Path(sys.argv[1]).resolve()))
