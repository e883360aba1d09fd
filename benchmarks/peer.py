"""Grade an invented class with stock nbgrader and conventional tests, and time it.

Student code runs unconfined here, as it does under nbgrader: give it invented classes only.
"""

from __future__ import annotations

import ast
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.api import Gradebook
from peer_lab import CHECKS, IMPORTS, TASKS, check_source, solution_source

LAB, NOTEBOOK = "lab1", "lab1.ipynb"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
SETTINGS = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")


def nbgrader_seconds(submissions: Path, jobs: int) -> float:
    """The time of `jobs` parallel `nbgrader autograde` runs. Building the course is not counted."""
    students = sorted(submissions.glob("*/models.py"))
    with tempfile.TemporaryDirectory() as scratch:
        course = Course(Path(scratch))
        for number, path in enumerate(students):
            course.submit(f"job{number % jobs}-{number}", path.read_text(encoding="utf-8"))
        shares = [f"--student=job{job}-*" for job in range(min(jobs, len(students)))]
        start = time.perf_counter()
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda share: course.nbgrader("autograde", LAB, share), shares))
        seconds = time.perf_counter() - start
        with Gradebook(course.database, "course") as book:
            scored = [each for each in book.assignment_submissions(LAB) if each.score > 0]
    if len(scored) != len(students):
        sys.exit(f"nbgrader gave marks to only {len(scored)} of {len(students)} students")
    return seconds


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = f"sqlite:///{root / 'gradebook.db'}?timeout=60"  # wait for other jobs
        cells = [_cell(IMPORTS, "imports")]
        for task in TASKS:
            cells.append(_cell(solution_source(task), task, solution=True))
            for check in CHECKS:
                visible, hidden = check_source(task, check)
                test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
                cells.append(_cell(test, f"{task}-{check}", points=1))
        source = root / "source" / LAB
        source.mkdir(parents=True)
        nbformat.write(
            new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), source / NOTEBOOK
        )
        shutil.copy(Path(__file__).with_name("peer_helpers.py"), source)
        settings = {"course_id": "course", "db_url": self.database}
        lines = [f"c.CourseDirectory.{name} = {value!r}\n" for name, value in settings.items()]
        (root / "nbgrader_config.py").write_text("".join(lines), encoding="utf-8")
        self.nbgrader("generate_assignment", LAB)

    def submit(self, student: str, script: str) -> None:
        """Paste each class into its cell of the released notebook."""
        notebook = nbformat.read(self.root / "release" / LAB / NOTEBOOK, as_version=4)
        cells = {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}
        for node in ast.parse(script).body:
            if isinstance(node, ast.ClassDef):
                cells[node.name].source = ast.unparse(node)
        folder = self.root / "submitted" / student / LAB
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / NOTEBOOK)

    def nbgrader(self, *arguments: str) -> None:
        """With one torch thread a kernel, and none of the user's Jupyter settings."""
        environment = os.environ | dict.fromkeys(THREADS, "1")
        environment |= {name: str(self.root / ".settings" / name.lower()) for name in SETTINGS}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [sys.executable, "-m", "nbgrader", *arguments]
        done = subprocess.run(command, cwd=self.root, env=environment, capture_output=True)
        if done.returncode:
            sys.exit(f"nbgrader {arguments[0]} failed:\n{done.stderr.decode()[-3000:]}")


def _cell(source: str, name: str, solution: bool = False, points: int = 0) -> NotebookNode:
    marks = {"schema_version": 3, "grade_id": name, "task": False, "solution": solution}
    marks |= {"locked": not solution, "grade": points > 0} | ({"points": points} if points else {})
    return new_code_cell(source, metadata={"nbgrader": marks})
