"""What the TA's shell lacks never stays in a student's grade."""

import inspect
import shutil
import subprocess

import numpy as np
import pytest

from tests.grade.classes import AUTOGRADER, FULL, answer, grade, results_in, write_class, write_lab
from tests.intake.layouts import write

pytestmark = pytest.mark.linux


def grade_under(place, ulimit):
    script = f'ulimit {ulimit}; "$0" grade class --lab lab --out out'
    command = ["bash", "-c", script, AUTOGRADER]
    return subprocess.run(command, cwd=place, capture_output=True, text=True)


def test_a_low_ulimit_stops_grading_until_the_rubric_fits(tmp_path):
    write_lab(tmp_path / "lab", limits={"cpu_seconds": 50})
    write_class(tmp_path / "class", {"ana": answer()})
    done = grade_under(tmp_path, "-d 3000000 -t 100")
    assert done.returncode == 2 and not results_in(tmp_path / "out")
    assert "`ulimit -d`" in done.stderr and "memory_mb" in done.stderr
    write_lab(tmp_path / "lab", limits={"cpu_seconds": 50, "memory_mb": 500})
    assert grade_under(tmp_path, "-d 3000000 -t 100").returncode == 0
    assert results_in(tmp_path / "out")["ana"]["score"] == FULL


def test_a_library_that_is_found_later_mends_the_grade(tmp_path):
    write_lab(tmp_path / "lab")
    needs = {"ana": "import course", "bo": "import ctypes; ctypes.CDLL('libcourse.so')"}
    write_class(tmp_path / "class", {name: answer(init=line) for name, line in needs.items()})
    write(tmp_path / "own", {"course.py": ""})
    grade(tmp_path, PYTHONPATH="own")
    flags = [result["flags"][0]["message"] for result in results_in(tmp_path / "out").values()]
    assert "install it" in flags[0] and "LD_LIBRARY_PATH" in flags[1]

    (tmp_path / "own/course-1.dist-info").mkdir()
    shutil.copy(inspect.getfile(np.random.SFC64), tmp_path / "own/libcourse.so")
    grade(tmp_path, PYTHONPATH="own", LD_LIBRARY_PATH="own")
    assert [result["score"] for result in results_in(tmp_path / "out").values()] == [FULL, FULL]
