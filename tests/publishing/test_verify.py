import json
import random
import zipfile

import pytest

from assignment.errors import UserError
from assignment.kinds.lab import built_in_labs
from autograder.publishing.authoring.expected import stopped_gradients, write_generated
from autograder.publishing.leaks.scan import find_leaks
from autograder.publishing.public_lab import public_lab, unused_files
from autograder.publishing.release import verify, write_release
from autograder.publishing.student_zip import student_zip
from autograder.spec.staff_lab import read_staff_lab
from tests.intake.layouts import write
from tests.publishing.invented_lab import edit, release_unverified, solution, write_lab
from tests.workers import run_here

pytestmark = pytest.mark.usefixtures("shared_workers")


@pytest.fixture(scope="module", params=built_in_labs())
def verified(request):
    staff = read_staff_lab(request.param)
    public, report = verify(staff)
    assert "and the stubs score 0" in report[0]
    return staff, public


def test_a_built_in_lab_goes_to_gradescope_with_a_zip_for_students(verified, tmp_path):
    name = verified[0].lab.name
    write_release(*verified, "gradescope", tmp_path)
    with zipfile.ZipFile(tmp_path / f"torch-lab-kit-{name}.zip") as students:
        paths = [each.split("/") for each in students.namelist()]
    assert {path[2] for path in paths if path[1:2] == ["labs"] and path[3:]} == {name}
    with zipfile.ZipFile(tmp_path / f"{name}-gradescope.zip") as staff:
        assert staff.read("lab/rubric.yaml") == verified[0].rubric_path.read_bytes()
        compares = any(task.kind == "function" for task in verified[0].lab.tasks.values())
        assert ("lab/solution/models.py" in staff.namelist()) == compares


def test_a_built_in_lab_goes_to_nbgrader_with_its_stubs_and_points(verified, tmp_path_factory):
    pytest.importorskip("nbgrader")
    import nbformat

    staff, public = verified
    name, course = staff.lab.name, tmp_path_factory.getbasetemp() / "course of several labs"
    write_release(staff, public, "nbgrader", course)
    cells = nbformat.read(course / "release" / name / f"{name}.ipynb", as_version=4).cells
    points = sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)
    assert points == staff.rubric.max_score + 10
    answers = [cell.source for cell in cells if cell.metadata.tags == ["answer"]]
    assert len(answers) == len(staff.lab.tasks)
    assert all(answer in public.stubs for answer in answers)
    assert (course / "nbgrader_config.py").read_text().count("exporter_class") == 2
    assert f"| total | {points:g} points |" in cells[0].source
    assert f"nbgrader submit {name}" in cells[0].source
    guide = (course / "release" / name / "training.md").read_text("utf-8")
    for text in (guide, *(cell.source for cell in cells)):
        assert "lab submit" not in text and "models.py" not in text


def test_staff_are_told_which_inputs_an_answer_may_give_no_gradient(tmp_path):
    vector = {"make": "normal", "shape": [4]}
    inputs = {"q": vector, "later": vector, "reward": vector | {"requires_grad": False}}
    task = {"kind": "function", "title": "TD", "examples": [{"inputs": inputs}]}
    solution = """\
def error(q, later, reward):
    ### BEGIN SOLUTION
    return q - (reward + 0.9 * later).detach()
    ### END SOLUTION
"""
    files = {
        "lab.yaml": json.dumps({"format": 2, "name": "td", "title": "", "tasks": {"error": task}}),
        "rubric.yaml": "format: 1\npoints: {error: {values: 1, arguments: 1}}",
        "solution/models.py": solution,
    }
    staff = read_staff_lab(write(tmp_path / "td", files))
    write_generated(staff)
    [line] = stopped_gradients(staff)
    assert "gives a gradient to later." in line


def test_a_wrong_solution_and_a_stub_that_scores_are_both_named(tmp_path):
    lab = write_lab(tmp_path / "lab")
    edit(lab / "solution/models.py", "nn.Linear(12, 3)", "nn.Linear(12, 3), nn.Softmax(1)")
    with (lab / "solution/models.py").open("a") as file:
        file.write("\n\nclass Extra(nn.Sequential):\n    def __init__(self):\n")
        file.write(
            "        super().__init__(nn.Flatten(), nn.Linear(in_features=36, out_features=3))\n"
        )
    with pytest.raises(UserError, match=r"(?s)not pass Deep / logits.*stubs pass Extra / shape"):
        verify(read_staff_lab(lab))


def test_the_stubs_command_writes_a_labs_own_models_file(tmp_path):
    lab = write_lab(tmp_path / "lab")
    assert run_here("autograder", "stubs", lab).returncode == 0
    assert (lab / "models.py").read_text().count("raise NotImplementedError") == 6


def test_pictures_are_no_leak_a_passage_can_be_allowed_and_unused_files_are_named(tmp_path):
    lab, sentence = write_lab(tmp_path / "lab"), "AlexNet reached 63% top-1 accuracy"
    noise = random.Random(0).randbytes(600_000) + b" accuracy 93% "
    (lab / "tiles.png").write_bytes(b"\x89PNG\r\n\x1a\n" + noise)
    edit(lab / "handout.md", "Fill in", f"![](tiles.png)\n\n{sentence}.\n\nFill in")
    for name in ("test_tiles.py", "solution/utils.py"):
        (lab / name).touch()
    refused = run_here("autograder", "release", lab, "--to", "zip", "--out", tmp_path / "out")
    assert refused.returncode == 2 and "tiles.png holds" not in refused.stderr
    assert sentence in refused.stderr and "`allowed_passages`" in refused.stderr

    edit(lab / "rubric.yaml", "bonus:", f"allowed_passages: [{sentence}]\nbonus:")
    staff = read_staff_lab(lab)
    assert find_leaks(staff, student_zip(public_lab(staff))) == []
    assert unused_files(staff, public_lab(staff)) == ["solution/utils.py", "test_tiles.py"]


def test_a_planted_leak_fails_the_release_and_leaves_the_earlier_one(tmp_path):
    lab, out = write_lab(tmp_path / "lab"), tmp_path / "out"
    release_unverified(lab, "zip", out)
    earlier = {path: path.read_bytes() for path in out.iterdir()}
    edit(lab / "handout.md", "Fill in", solution().replace("SOLUTION", ""))
    refused = run_here("autograder", "release", lab, "--to", "zip", "--out", out)
    assert refused.returncode == 2
    assert "work/handout.md holds a solution line" in refused.stderr
    assert {path: path.read_bytes() for path in out.iterdir()} == earlier
