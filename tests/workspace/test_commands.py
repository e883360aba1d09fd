"""`lab check`, `lab summary`, `lab submit` and pytest, as a student runs them."""

import json
import re
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest

from assignment.errors import UserError
from assignment.kinds.lab import read_lab
from assignment.kinds.model.contract import ModelContract
from assignment.report.terminal.shown import as_text
from assignment.report.terminal.submission import receipt
from assignment.spec.result import Result
from assignment.workspace.submitting import gaps_in, pack
from tests.grade.classes import grade_here
from tests.workspace.desk import (
    IMPORTS,
    LAB,
    lab,
    lab_here,
    linear,
    run,
    solution,
    started,
    verdicts,
)

pytestmark = pytest.mark.usefixtures("shared_workers")

MIXED = (
    "from helpers import SCALE\n"
    + IMPORTS
    + linear("self.fc(x.flatten(1) * SCALE).softmax(dim=1)")
    + """
class TwoLinearModel(nn.Module):
    def __init__(self, hidden_dim):
        super().__init__()
        self.a, self.b = nn.Linear(784, hidden_dim), nn.Linear(hidden_dim + 1, 10)

    def forward(self, x):
        print("chatter [bold]")
        return self.b(self.a(x.flatten(1)))

class ConvNetworkModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.fc = nn.Conv2d(1, 2, 3), nn.Linear(2 * 13 * 13, 10)

    def forward(self, x):
        return self.fc(F.max_pool2d(self.conv(x).relu(), 2).flatten(1))

    @staticmethod
    def parameter_count():
        return 20 + 339 * 10
"""
)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """One softmax, one crash, one untouched stub in the notebook, and one right answer."""
    folder = started(tmp_path_factory.mktemp("mixed"), MIXED)
    (folder / "helpers.py").write_text("SCALE = float(open('scale.txt').read())\n")
    (folder / "scale.txt").write_text("2.0")
    (folder / "unused.py").write_text("print('no answer needs this')\n")
    (folder / "weights.pt").write_bytes(b"0" * 1000)
    return folder


@pytest.fixture(scope="module")
def local(mixed):
    done = lab(mixed, "check", "--json")
    assert (done.returncode, done.stderr) == (1, "")
    return json.loads(done.stdout)


def test_json_is_the_whole_record_without_student_or_points(local):
    assert (local["format"], local["lab"], len(verdicts(local))) == (1, "mnist", 28)
    assert "student" not in local and '"score"' not in json.dumps(local)
    (finding,) = local["tasks"]["LinearModel"]["checks"]["logits"]["findings"]
    assert (finding["file"], finding["line"]) == ("models.py", 11)


def test_one_passing_task_gives_a_short_report_and_exit_0(mixed):
    done = lab_here(mixed, "check", "models.py", "--task", "ConvNetworkModel")
    assert done.returncode == 0
    assert (
        done.stdout == "PASS  ConvNetworkModel  7/7  models.py:26\n\nmnist: all 7 checks passed\n"
    )


def test_a_narrow_colourless_console_that_is_not_utf8(tmp_path):
    answer = linear("self.fc(x.flatten(1)).softmax(1)  # é 数 [red]x[/] :smile: \x1b[2J")
    (tmp_path / "模型.py").write_text(IMPORTS + answer, encoding="utf-8")
    done = lab(tmp_path, "check", COLUMNS="40", PYTHONIOENCODING="cp437", NO_COLOR="1", TERM="dumb")
    assert (done.returncode, done.stderr) == (1, "")
    assert "\x1b" not in done.stdout
    assert max(len(line) for line in done.stdout.splitlines() if "\\u" not in line) <= 40
    assert r"é\u6570[red]x[/]:smile:\x1b[2J" in "".join(done.stdout.split())


def test_summary_lists_functional_operations_with_shapes_and_shares(mixed):
    done = lab_here(mixed, "summary", "ConvNetworkModel")
    assert done.returncode == 0
    assert re.search(r"conv2d +\d+ x 2 x 26 x 26 +20 +0.6% +models.py:32", done.stdout)
    assert re.search(r"max_pool2d +\d+ x 2 x 13 x 13 ", done.stdout)
    assert "3,410 parameters" in done.stdout


def test_summary_of_a_crash_shows_the_stages_before_it(mixed):
    done = lab_here(mixed, "summary", "TwoLinearModel", "--hidden-dim", "21")
    assert done.returncode == 1
    stages, explanation = done.stdout.split("FAIL")
    assert re.search(r"linear +\d+ x 21 +16,485", stages)
    assert "models.py:24" in explanation and "22" in explanation


def test_summary_of_a_function_says_that_it_is_no_model(tmp_path):
    tasks = read_lab("birds").tasks
    name = next(name for name, task in tasks.items() if not isinstance(task, ModelContract))
    done = lab_here(tmp_path, "summary", name)
    assert done.returncode == 2 and f"{name} is not a model" in done.stderr


def pytest_in(folder, *arguments):
    return run([sys.executable, "-m", "pytest", "-v", *arguments], folder)


def test_pytest_gives_a_test_for_each_check_with_our_messages(mixed, local):
    done = pytest_in(mixed)
    seen = re.findall(r"::test_check\[(\w+)-(\w+)\] ([A-Z]+)", done.stdout)
    assert {(task, check): word.lower() for task, check, word in seen} == verdicts(local)
    assert done.returncode == 1
    assert "models.py:11" in done.stdout and "  expected  " in done.stdout
    assert "pytest_checks" not in done.stdout and "Traceback" not in done.stdout


def test_pytest_is_not_green_for_a_missing_answer_or_for_a_blocked_check_alone(tmp_path):
    folder = started(tmp_path, IMPORTS + linear("self.fc(x", name="ConvNetworkModel"))
    (folder / "mnist.ipynb").unlink()
    done = pytest_in(folder, "-k", "ConvNetworkModel-layers or NeuralNetworkModel-shape")
    assert done.returncode == 1 and "2 failed" in done.stdout
    assert "ConvNetworkModel / shape" in done.stdout
    assert "NeuralNetworkModel is not defined" in done.stdout


def test_submit_packs_answers_with_their_pictures_and_names_a_blank_one(tmp_path):
    folder, mnist = started(tmp_path, solution()), read_lab("mnist")
    out, answers = folder / "mnist-submission.zip", folder / "answers.md"
    (folder / "diary.md").write_text("A note to myself.")
    (folder / "loss.png").write_bytes(b"\x89PNG\r\n")
    answers.write_text(answers.read_text().replace("YOUR ANSWER HERE", "See ![](loss.png)", 1))
    for _ in range(2):  # the second time, the first zip is in the folder
        assert pack(folder, mnist, out) == ["models.py", "answers.md", "loss.png"]
    missing = gaps_in(out, folder, mnist).unanswered
    said = as_text(receipt(out, [], Result(lab="mnist", tasks={}), missing))
    assert (
        "`comparison` is blank" in said and "choices" not in said and "upload this file" not in said
    )
    pack(folder, mnist, out, [folder / "diary.md"])
    assert gaps_in(out, folder, mnist).unanswered == {"comparison": "unsure"}
    edit_notebook(folder, "written-comparison", "The convolution shares its weights.")
    pack(folder, mnist, out)
    assert not gaps_in(out, folder, mnist).unanswered
    assert not gaps_in(out, folder, mnist).pictures
    (folder / "loss.png").unlink()
    pack(folder, mnist, out)
    pictures = gaps_in(out, folder, mnist).pictures
    assert "picture loss.png" in as_text(
        receipt(out, [], Result(lab="mnist", tasks={}), {}, pictures)
    )


def test_the_written_answer_is_packed_from_the_folder_above_the_starter_files(tmp_path):
    folder = started(tmp_path, solution()).rename(tmp_path / "work")
    notebook = folder / "mnist.ipynb"
    notebook.write_text(notebook.read_text().replace("YOUR ANSWER HERE", "Because."))
    assert "work/mnist.ipynb" in pack(tmp_path, read_lab("mnist"), tmp_path / "out.zip")


@pytest.mark.linux
def test_the_grader_gives_a_submitted_zip_the_same_verdicts(mixed, local, tmp_path):
    quickly = "--data", "synthetic", "--epochs", "1", "--subset", "64", "--no-pictures"
    trained = lab_here(mixed, "train", "ConvNetworkModel", *quickly)
    assert trained.returncode == 0, trained.stderr
    done = lab_here(mixed, "submit")
    assert done.returncode == 0 and "although not every check passed" in done.stdout
    packed = mixed / "mnist-submission.zip"
    names = zipfile.ZipFile(packed).namelist()
    records = [name for name in names if name.startswith("runs/")]
    assert set(names) - set(records) == {"models.py", "mnist.ipynb", "helpers.py", "scale.txt"}
    assert records and not any(name.endswith(".pt") for name in records)

    (tmp_path / "class" / "s1").mkdir(parents=True)
    packed.rename(tmp_path / "class" / "s1" / packed.name)
    graded = grade_here(tmp_path, lab="mnist")
    assert graded.returncode == 0, graded.stderr
    record = json.loads((tmp_path / "out/students/s1/result.json").read_text())
    assert verdicts(record) == verdicts(local)


def edit_notebook(folder, cell_id, source):
    notebook = nbformat.read(folder / "mnist.ipynb", 4)
    next(cell for cell in notebook.cells if cell.id == cell_id).source = source
    nbformat.write(notebook, folder / "mnist.ipynb")


def test_the_notebook_is_packed_once_it_holds_a_written_answer(tmp_path):
    folder, mnist = started(tmp_path, solution()), read_lab("mnist")
    out = folder / "mnist-submission.zip"
    assert pack(folder, mnist, out) == ["models.py"]
    edit_notebook(folder, "written-choices", "I chose this width because...")
    (tmp_path / "report.pdf").write_text("a report")
    entries = pack(folder, mnist, out, [tmp_path / "report.pdf"])
    assert entries == ["models.py", "mnist.ipynb", "report.pdf"]


def test_a_damaged_notebook_is_packed_in_case_it_holds_a_written_answer(tmp_path):
    folder = started(tmp_path, solution())
    (folder / "mnist.ipynb").write_text('{"cells": [')
    assert "mnist.ipynb" in pack(folder, read_lab("mnist"), tmp_path / "a.zip")


def test_a_zip_that_would_be_graded_on_another_answer_is_not_written(tmp_path):
    folder = started(tmp_path, IMPORTS + linear("self.fc(x)"))
    (folder / "final.py").write_text(solution())
    with pytest.raises(UserError, match="another LinearModel"):
        pack(folder / "final.py", read_lab("mnist"), folder / "a.zip", [folder / "models.py"])
    assert not (folder / "a.zip").exists()


def test_work_under_a_misspelt_name_is_still_packed(tmp_path):
    (tmp_path / "mine.py").write_text(IMPORTS + linear(name="linear_model"))
    assert pack(tmp_path, read_lab("mnist"), tmp_path / "a.zip") == ["mine.py"]


def test_watch_follows_atomic_saves_syntax_errors_and_helper_edits(tmp_path):
    right = "from helpers import head\n" + IMPORTS + linear("head(self.fc(x.flatten(1)))")
    folder = started(tmp_path, right)
    (folder / "helpers.py").write_text("def head(x): return x\n")

    def save(name, text):
        (folder / "draft.tmp").write_text(text)
        (folder / "draft.tmp").replace(folder / name)

    def next_failures():
        line = reader.submit(watch.stdout.readline).result(timeout=200)
        return {
            check for (_, check), status in verdicts(json.loads(line)).items() if status != "passed"
        }

    command = [LAB, "check", "LinearModel", "models.py", "--watch", "--json"]
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as watch,
    ):
        try:
            assert next_failures() == set()
            save("helpers.py", "def head(x): return x.softmax(1)\n")
            assert next_failures() == {"logits"}
            save("models.py", right.replace("return head(", "return head(("))
            assert "shape" in next_failures()
            save("models.py", IMPORTS + linear())
            assert next_failures() == set()
            watch.send_signal(signal.SIGINT)
            assert watch.wait(60) == 0
        finally:
            watch.kill()
