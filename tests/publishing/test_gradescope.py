"""The bundle's scripts, run against a local folder laid out as Gradescope's."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from assignment.kinds.lab import built_in_labs
from assignment.spec.result import CheckResult, TaskResult
from autograder.publishing.gradescope.results import gradescope_results
from autograder.spec.results import StudentResult
from autograder.spec.rubric import Rubric
from autograder.spec.staff_lab import read_staff_lab
from tests.grade.classes import wait_until
from tests.intake.layouts import write
from tests.publishing.environments import borrowing_environment, run
from tests.publishing.invented_lab import IMPORTS, answer, release_unverified, write_lab

ATTACK = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Gradescope runs Linux")
    folder = tmp_path_factory.mktemp("gradescope")
    release_unverified(write_lab(folder / "lab"), "gradescope", folder)
    root = folder / "auto grader"
    with zipfile.ZipFile(folder / "tiles-gradescope.zip") as bundle:
        bundle.extractall(root / "source")
        mode = bundle.getinfo("run_autograder").external_attr >> 16
    Path(shutil.copy(root / "source" / "run_autograder", root)).chmod(mode)
    borrowing_environment(root / "venv")
    built = script(root, "bash", "source/setup.sh")
    assert built.returncode == 0, built.stderr
    assert "The grader runs" in built.stdout
    return root


def script(root, *arguments):
    return run(*arguments, cwd=root, AUTOGRADER_ROOT=str(root))


def results_for(root, source):
    (root / "submission").mkdir(exist_ok=True)
    (root / "submission" / "models.py").write_text(source)
    status = script(root, "./run_autograder").returncode
    return status, (root / "results" / "results.json").read_text()


def test_each_check_is_a_test_with_escaped_findings_and_the_rubric_is_out_of_reach(root):
    thief = (
        f"raise ValueError({ATTACK!r} + open({str(root / 'source/lab/rubric.yaml')!r}).read()) #"
    )
    thief = f"{ATTACK!r}; {thief}"
    work = IMPORTS + answer("Flat") + answer("Deep").replace("return", thief) + answer("Extra")
    status, text = results_for(root, f"{work}\n\n## written\n# Depth helps. {ATTACK}\n")
    results = json.loads(text)
    tests = {test["name"]: test for test in results["tests"]}
    assert (status, len(tests)) == (0, 10)
    assert results["score"] == sum(test["score"] for test in tests.values()) == 11.5
    assert sum(test["max_score"] for test in tests.values()) == 20
    assert {test["visibility"] for test in tests.values()} == {"after_due_date"}
    assert {test["status"] for test in tests.values()} == {"passed", "failed"}
    assert "&lt;script&gt;" in tests["Deep / shape"]["output"]
    assert "out of 4" in tests["Question written"]["output"]
    assert "Depth helps. &lt;script&gt;" in tests["Question written"]["output"]
    for secret in (ATTACK, "80417", "tiles_to_scores"):
        assert secret not in text


@pytest.mark.parametrize("lab", built_in_labs())
def test_a_built_in_lab_needs_nothing_but_its_bundle(root, lab, tmp_path):
    """The environment has only the bundle's wheel, which holds no lab."""
    release_unverified(lab, "gradescope", tmp_path)
    shutil.unpack_archive(tmp_path / f"{lab}-gradescope.zip", tmp_path / "source")
    write(tmp_path / "submission", {"models.py": read_staff_lab(lab).solution.read_text()})
    action = ".grade(10)" if lab == "attention" else ""  # one has all sorts of task
    start = "from autograder.publishing.gradescope.container import Container, Path"
    done = run(
        root / "venv/bin/python", "-c", f"{start}; Container(Path.cwd()){action}", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert not action or "Score: 100" in done.stdout


def test_a_kill_leaves_the_points_of_the_finished_tasks(root):
    slow = answer("Deep").replace("return", "time.sleep(0.5); return")
    (root / "submission").mkdir(exist_ok=True)
    (root / "submission" / "models.py").write_text(f"import time\n{IMPORTS}{answer('Flat')}{slow}")
    path = root / "results" / "results.json"
    path.unlink(missing_ok=True)
    environment = os.environ | {"AUTOGRADER_ROOT": str(root)}
    with subprocess.Popen(root / "run_autograder", env=environment) as process:
        wait_until(lambda: path.exists() and "8.5" in path.read_text())
        process.kill()
    results = json.loads(path.read_text())
    assert (results["score"], results["extra_data"]["graded"]) == (8.5, False)
    assert "NOT GRADED in full" in results["output"]


def test_a_valid_file_says_not_graded_when_the_grader_cannot_run(root):
    rubric = root / "source/lab/rubric.yaml"
    aside = rubric.rename(root / "aside.yaml")
    status, text = results_for(root, IMPORTS)
    aside.rename(rubric)
    assert status != 0
    assert json.loads(text)["output"].startswith("NOT GRADED")


def test_an_error_still_gives_gradescope_scores_and_an_accuracy_is_ranked():
    checks = {
        "shape": CheckResult(status="passed", title="", score=1, max_score=1),
        "device": CheckResult(status="error", title="", max_score=1),
    }
    task = TaskResult(title="", checks=checks, metrics={"accuracy": 0.71234})
    result = StudentResult(lab="tiles", student="s", max_score=2, tasks={"Open": task})
    results = gradescope_results(result, Rubric(points={}))
    assert (results["score"], [test["score"] for test in results["tests"]]) == (1, [1, 0])
    assert "NOT GRADED" in results["output"]
    assert results["leaderboard"] == [{"name": "Open accuracy (%)", "value": 71.23}]
