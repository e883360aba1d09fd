"""Time both ways of grading the kit's nbgrader course beside a conventional course.

Run from the repository's root: python benchmarks/nbgrader_course.py [--size N] [--jobs N]
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from invented_class import write_class
from nbgrader.api import Gradebook
from peer import nbgrader_seconds

from assignment.kinds.lab import read_lab
from assignment.workspace.notebook import split_module

LAB = "mnist"


def timed(folder: Path, program: str, *arguments: str) -> float:
    """The whole command from a cold start, with none of the user's Jupyter settings."""
    command = [Path(sys.executable).with_name(program), *arguments]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(folder / ".jupyter")}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{program} {arguments[0]} failed:\n{done.stderr[-3000:]}")
    return time.perf_counter() - start


def collect(submissions: Path, course: Path) -> None:
    """Paste each script into the released notebook, and lay it out as `nbgrader collect` does."""
    tasks = read_lab(LAB).tasks
    for script in submissions.glob("*/models.py"):
        folder = course / "submitted" / script.parent.name / LAB
        shutil.copytree(course / "release" / LAB, folder)
        (folder / "timestamp.txt").write_text("2027-03-01 09:00:00.000000 UTC")
        notebook = nbformat.read(folder / f"{LAB}.ipynb", as_version=4)
        cells = {cell.id: cell for cell in notebook.cells}
        cells["imports"].source, answers = split_module(script.read_text("utf-8"), tasks)
        for name, answer in answers.items():
            cells[f"answer-{name}"].source = answer
        nbformat.write(notebook, folder / f"{LAB}.ipynb")


def scores(course: Path) -> dict[str, float]:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        return {each.student_id: each.score for each in book.assignment_submissions(LAB)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100, help="students in the class")
    parser.add_argument("--jobs", type=int, default=2, help="for all three alike")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true", help="leave out the conventional course")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        submissions, ours, stock = (Path(scratch, name) for name in ("class", "ours", "stock"))
        write_class(submissions, options.size, options.seed)
        timed(Path(scratch), "autograder", "release", LAB, "--to=nbgrader", f"--out={ours}")
        with (ours / "nbgrader_config.py").open("a") as config:
            config.write(f"c.TorchLabs.jobs = {options.jobs}\n")
        collect(submissions, ours)
        shutil.copytree(ours, stock)
        routes = {
            "autograder grade": timed(ours, "autograder", "grade", ".", f"--jobs={options.jobs}"),
            "nbgrader autograde": timed(stock, "nbgrader", "autograde", LAB),
        }
        marks = scores(ours)
        if marks != scores(stock) or sum(map(bool, marks.values())) != options.size:
            sys.exit("the two gradebooks differ, or some students have no marks")
        peer = None if options.no_peer else nbgrader_seconds(submissions, options.jobs)
    if peer:
        print(f"conventional course, {options.size} students: {peer:.1f} s")
    for route, seconds in routes.items():
        print(f"{route}: {seconds:.1f} s" + (f", {peer / seconds:.1f}x" if peer else ""))


if __name__ == "__main__":
    main()
