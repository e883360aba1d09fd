"""What `run_autograder` starts: grade the one submission and write results.json."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from assignment.files import write_atomically
from autograder.grade.grader import Grader
from autograder.publishing.gradescope.layout import Layout
from autograder.publishing.gradescope.results import gradescope_results
from autograder.spec.staff_lab import read_staff_lab


def run(layout: Layout) -> None:
    layout.keep_downloads_private()
    staff = read_staff_lab(layout.lab)
    private = [layout.source, layout.results]
    with Grader(staff, data=layout.data, private=private, low_memory=True) as grader:
        result = grader.grade_path(layout.submission, "student")
    results = gradescope_results(result, staff.rubric)
    write_atomically(layout.results / "results.json", json.dumps(results, indent=1))
    print(f"Score: {result.score} of {result.max_score}. Confinement: {result.confinement}.")
    for flag in result.flags:
        print(f"{flag.kind}: {flag.message!a}")


if __name__ == "__main__":
    run(Layout(Path(sys.argv[1]).resolve()))
