"""The program inside Gradescope's container: `prepare ROOT`, and `grade ROOT MINUTES`."""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from assignment.files import write_atomically
from autograder.grade.grader import Grader
from autograder.grade.written.collecting import WorkCollector
from autograder.intake.submission import Submission
from autograder.publishing.gradescope.results import gradescope_results
from autograder.spec.staff_lab import read_staff_lab

LAB, DATA = "lab", "data"  # the folders of the bundle
USABLE = 0.9  # of Gradescope's time limit. The rest is for starting, stopping and written answers


class Container:
    def __init__(self, root: Path) -> None:
        self._source = root / "source"  # the unpacked bundle
        self._submission, self._results = root / "submission", root / "results"
        self._data = self._source / DATA if (self._source / DATA).is_dir() else None
        # A downloaded data set holds the held-out labels, so it goes where students cannot read.
        os.environ["LAB_CACHE"] = str(self._source / "downloads")
        self._staff = read_staff_lab(self._source / LAB, is_released=True)

    def prepare(self) -> None:
        """The last step of `setup.sh`: fetch the data, and fail the build if grading fails."""
        from assignment.learn.data.dataset import load_data  # it imports torch

        for needed in self._staff.lab.needed_data().values():
            load_data(*needed, self._data, download=True)
        with Grader(self._staff, private=[self._source], low_memory=True, measure=False) as grader:
            stubs = grader.grade_path(self._staff.folder / "models.py", "stubs")
        if stubs.score is None:
            sys.exit(f"The grader fails here: {'; '.join(flag.message for flag in stubs.flags)}")
        print(f"The grader runs. Confinement: {stubs.confinement}.")

    def grade(self, minutes: float) -> None:
        """results.json is written after each task, so a kill leaves the points of those before."""
        ends_at, staff = time.monotonic() + USABLE * minutes * 60, self._staff
        private = [self._source, self._results]
        with Grader(staff, data=self._data, private=private, low_memory=True) as grader:
            for result in grader.grade_in_time(Submission("student", self._submission), ends_at):
                self._write(gradescope_results(result, staff.rubric, is_final=False))
        written = WorkCollector(staff).collect(self._submission, result)
        self._write(gradescope_results(result, staff.rubric, written))
        print(f"Score: {result.score} of {result.max_score}. Confinement: {result.confinement}.")
        for flag in result.flags:
            print(f"{flag.kind}: {flag.message!a}")

    def _write(self, results: dict[str, Any]) -> None:
        write_atomically(self._results / "results.json", json.dumps(results, indent=1))


if __name__ == "__main__":
    container = Container(Path(sys.argv[2]).resolve())
    if sys.argv[1] == "prepare":
        container.prepare()
    else:
        container.grade(minutes=float(sys.argv[3]))
