"""The process that draws a student's PDF can do little else."""

import subprocess
import sys

import pytest

from assignment.run.launching import PACKAGES
from autograder.grade.sandbox.choice import has_landlock

pytestmark = pytest.mark.linux

TRIAL = """
import os, socket, sys
from pathlib import Path
from autograder.grade.sandbox.viewer import confine_viewer

confine_viewer([Path(sys.argv[1], "fonts"), Path(sys.argv[1], "absent")], memory_mb=256)
os.chdir(sys.argv[1])
try:
    eval(sys.argv[2])
except (PermissionError, MemoryError):
    print("refused")
"""


@pytest.mark.parametrize(
    ("action", "is_refused"),
    [
        ("open('fonts/serif').read()", False),
        ("bytearray(2**20)", False),
        ("open('marks.csv').read()", True),
        ("open('marks.csv', 'a')", True),
        ("open('fonts/new', 'w')", True),
        ("socket.socketpair()", True),
        ("os.fork()", True),
        ("bytearray(2**29)", True),
    ],
)
def test_a_viewer_reads_its_fonts_and_nothing_more(tmp_path, action, is_refused):
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts/serif").write_text("glyphs")
    (tmp_path / "marks.csv").write_text("student,item,points")
    command = [sys.executable, "-c", TRIAL, tmp_path, action]
    done = subprocess.run(command, cwd=PACKAGES, capture_output=True, check=True, timeout=30)
    needs_landlock = action.startswith("open")
    assert bool(done.stdout) == (is_refused and (has_landlock() or not needs_landlock))
