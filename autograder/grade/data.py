"""Prepare the data that tasks need in another process, so that the grader's holds no torch."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from pathlib import Path

from assignment.errors import UserError
from assignment.learn.data.cache import cache_folder
from assignment.run.launching import python_command
from autograder.grade.fingerprints import digest
from autograder.grade.hidden_inputs import HiddenInputs
from autograder.spec.staff_lab import StaffLab


def data_version(data: Path | str | None) -> str:
    """Tells from sizes and times, without reading them, whether the data's files changed."""
    listing = [str(data)]
    for folder, inner, files in os.walk(data or cache_folder(), followlinks=True):
        inner.sort()
        for name in sorted(files):
            found = Path(folder, name).lstat()
            listing.append(f"{name} {found.st_size} {found.st_mtime_ns}")
    return digest(*listing)


def prepare_hidden_inputs(
    staff_lab: StaffLab, data: Path | str | None, folder: Path, measure: bool
) -> HiddenInputs:
    arguments = staff_lab.lab, staff_lab.rubric, data, folder
    if not measure:
        return HiddenInputs(*arguments, measure=False)
    done = subprocess.run(
        python_command(__name__), input=pickle.dumps(arguments), stdout=subprocess.PIPE, check=False
    )
    if done.returncode:
        raise UserError(f"preparing the data failed, with exit status {done.returncode}")
    outcome: HiddenInputs | Exception = pickle.loads(done.stdout)  # no student code runs there
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def main() -> None:
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    outcome: HiddenInputs | Exception
    try:
        outcome = HiddenInputs(*pickle.load(sys.stdin.buffer))
    except (UserError, OSError) as error:
        outcome = error
    pickle.dump(outcome, answer)
    answer.flush()
