"""What a release stored must open in every later one. Add samples here, and never edit them."""

import json
import shutil
from pathlib import Path

import pytest

from assignment.kinds.registry import kind_of
from assignment.learn.store import read_run as read_training_run
from autograder.gradebook.export.export_class import export_class
from autograder.gradebook.policy.files import PolicyFiles
from autograder.spec.results import read_result
from autograder.spec.staff_lab import read_staff_lab
from tests.gradebook.export.exported import scores

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)


def holds(value, part):
    """Later releases may add keys, and lose none."""
    if isinstance(part, dict):
        return all(key in value and holds(value[key], item) for key, item in part.items())
    if isinstance(part, list):
        return len(value) == len(part) and all(map(holds, value, part))
    return value == part


def test_results_open_whole_and_export(stored, tmp_path):
    out = shutil.copytree(stored / "results", tmp_path / "results")
    written = json.loads((out / "students/5527/result.json").read_bytes())
    assert holds(read_result(out, "5527").model_dump(mode="json"), written)
    assert scores(export_class(out, "csv", PolicyFiles(), None)) == {"5527": "93"}


def test_a_training_run_opens_whole(stored):
    folder = stored / "runs" / "001-LinearModel"
    written = json.loads((folder / "run.json").read_bytes())
    assert holds(read_training_run(folder).record.model_dump(mode="json"), written)


def test_a_lab_opens_with_its_rubric_and_expected_results(stored):
    staff = read_staff_lab(stored / "lab")
    assert staff.rubric.max_score == 100
    tasks = staff.lab.tasks.items()
    assert any(kind_of(task).public_reference(staff.folder, name, task) for name, task in tasks)
