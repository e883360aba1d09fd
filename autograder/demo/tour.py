"""All of `autograder demo`."""

from __future__ import annotations

import shlex
from pathlib import Path

from assignment.text import printable
from autograder.batch.grade_class import Options, grade_class
from autograder.batch.summary import Summary
from autograder.demo.invented_class import DOWNLOAD, FIRST_PARTICIPANT, LAB, RESULTS, write_class
from autograder.results import student_folder
from autograder.sandbox.choice import can_confine


def tour(folder: Path) -> tuple[Summary, str]:
    write_class(folder)
    download, out = folder / DOWNLOAD, folder / RESULTS
    # The answers are our own, so the demo also runs where the system offers no confinement.
    summary = grade_class(download, LAB, out, Options(sandbox=can_confine()))
    feedback = student_folder(out, str(FIRST_PARTICIPANT)) / "feedback.html"
    lines = [
        f"An invented class, as Moodle would hand it over, is in {download}.",
        "",
        summary.text(),
        "",
        f"The TA's page:   {(out / 'index.html').resolve().as_uri()}",
        f"A student's:     {feedback.resolve().as_uri()}",
        f"The demo has a worksheet and a late policy, so try: autograder export "
        f"{shlex.quote(str(out))} --to moodle",
    ]
    return summary, printable("\n".join(lines))
