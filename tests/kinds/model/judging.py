"""Judge a piece of source in this process, which is quick enough for hundreds of answers."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import yaml

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.common.job import Plan
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.model.measures import overfit
from assignment.kinds.observe import evidence_here
from assignment.load.answers import find_answers

CASES = Path(__file__).parents[2] / "cases" / "mnist"


def brief_training():
    """For tests that do not ask whether a model learns. A few steps meet the same code as many."""
    return patch.object(overfit, "TRIES", ((1, 4, 2),))


def observed(source, name, task, plan=None, device="cpu", files=None):
    with tempfile.TemporaryDirectory() as folder:
        for file, text in ({"models.py": source} | (files or {})).items():
            Path(folder, file).write_text(text, encoding="utf-8")
        program = find_answers(Path(folder), [name]).programs[name]
    job = Job(task=task, program=program, plan=plan or Plan(), device=device)
    evidence = Evidence() if program.problem else evidence_here(job)
    return job, Evidence.model_validate_json(evidence.model_dump_json())


def judged(source, name, task, plan=None, device="cpu", files=None):
    return judge(*observed(source, name, task, plan, device, files))


def not_passed(result):
    return {name for name, check in result.checks.items() if check.status != "passed"}


def findings(result):
    return [finding for check in result.checks.values() for finding in check.findings]


def labelled_cases():
    return {
        f"{path.stem}-{case['id']}": case
        for path in sorted(CASES.glob("*.yaml"))
        for case in yaml.safe_load(path.read_bytes())
    }
