"""Show that a right answer passes when it is confined, so that no denial becomes a grade.

The other direction is in `worker.py`, where each child tries to read a canary.
"""

from __future__ import annotations

import base64
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.model.contract import ModelTask
from assignment.load.answers import find_answers
from autograder.grade.crash_causes import crashes_in
from autograder.grade.sandbox.choice import OR_TRUST, WHERE_TO_KEEP_PYTHON

NAME = "KnownAnswer"
TASK = ModelTask(
    kind="model", title="", input_shape=(64,), outputs=2, checks=("shape", "logits", "overfit")
)
# What answers import, each with a compiled part that links to other libraries, if it has one.
USUAL_LIBRARIES = {
    "torch": None,
    "numpy": None,
    "tqdm": None,
    "pyexpat": None,
    "torchvision": "_C*.so",
    "PIL": "_imaging.*so",
    "matplotlib": "ft2font.*so",
}


def known_right_job(device: str) -> Job:
    program = find_answers(Path(__file__).with_name("known_answer.py"), [NAME]).programs[NAME]
    listing = base64.b64encode(b"\n".join(map(bytes, _library_files()))).decode()
    return Job(task=TASK, program=program.replace(data={"libraries.txt": listing}), device=device)


def require_pass(job: Job, evidence: Evidence) -> None:
    result = judge(job, evidence)
    if result.passed:
        return
    findings = (finding.found for check in result.checks.values() for finding in check.findings)
    crash = next(crashes_in(evidence), None)
    cause = evidence.error or str(crash or next(findings))
    if "is full" in cause:
        raise UserError(f"{cause}. Make room, or set TMPDIR to a folder on another disk")
    if "shared object" in cause:
        remedy = "Add the folder of that library to LD_LIBRARY_PATH"
    elif crash and crash.error in ("PermissionError", "FileNotFoundError"):
        remedy = WHERE_TO_KEEP_PYTHON
    else:
        remedy = "Check that this Python can import torch, torchvision, PIL and matplotlib"
    raise UserError(
        f"a right answer fails when it is confined ({cause}), so grading has stopped. "
        f"{remedy}, {OR_TRUST}"
    )


def _library_files() -> Iterator[Path]:
    """One that is not installed is left out: whoever imports it gets the flag `package`."""
    for name, compiled in USUAL_LIBRARIES.items():
        if (spec := PathFinder.find_spec(name)) and spec.origin:
            yield Path(spec.origin)
            yield from Path(spec.origin).parent.glob(compiled) if compiled else ()
