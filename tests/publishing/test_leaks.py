import dataclasses
import gzip
import io
import json
import random
import tarfile
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_notebook, new_output
from pygments import highlight
from pygments.formatters import HtmlFormatter, TerminalFormatter
from pygments.lexers import PythonLexer

import autograder.spec.scoring
from autograder.publishing.archives import zipped
from autograder.publishing.leaks.scan import find_leaks
from autograder.spec.staff_lab import read_staff_lab

MNIST = read_staff_lab("mnist")
LINE = "self.find_parts = nn.Conv2d(16, 32, kernel_size=5)"
RUBRIC = MNIST.rubric_path.read_text()
SECRETS = [
    ("a solution line", LINE),
    ("a solution line", "Try `return (28*28+1)*10` here."),
    ("a solution line", "# self.find_parts = nn.Conv2d(\n  16, 32, kernel_size=5)"),
    ("the rubric", RUBRIC),
    ("the rubric", json.dumps(yaml.safe_load(RUBRIC))),
    ("the rubric", yaml.safe_dump(yaml.safe_load(RUBRIC))),
    ("the grader's code", Path(autograder.spec.scoring.__file__).read_text()),
    ("the grader's code", "from autograder.spec.rubric import Rubric"),
    ("an accuracy figure", "A good network reaches about 98.7 % on the\ntest set."),
    ("an accuracy figure", "epoch 5: val_acc 0.9812"),
    ("an accuracy figure", "| model | accuracy |\n| --- | --- |\n| linear | 92% |"),
]


def notebook(output):
    return nbformat.writes(new_notebook(cells=[new_code_cell("", outputs=[output])])).encode()


def tarred(name, content):
    buffer, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


PLACES = [
    lambda text: ("notes.md", text.encode()),
    lambda text: ("notes.txt", text.encode("utf-16")),
    lambda text: ("lab.ipynb", notebook(new_output("stream", text=text))),
    lambda text: ("lab.ipynb", notebook(new_output("display_data", data={"text/plain": text}))),
]
WRAPPERS = [
    lambda name, content: ("pack.dat", zipped({name: content})),
    lambda name, content: ("pack.tar.gz", tarred(name, content)),
    lambda name, content: (f"{name}.gz", gzip.compress(content)),
]


@pytest.mark.parametrize(("kind", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_leak_is_found_however_it_is_packed(kind, secret):
    chance = random.Random(secret)
    for depth, place in enumerate(chance.sample(PLACES, len(PLACES))):
        name, content = place(f"Before.\n\n{secret}\n\nAfter.")
        for wrap in chance.choices(WRAPPERS, k=depth):
            name, content = wrap(name, content)
        assert any(f"holds {kind}" in leak for leak in find_leaks(MNIST, {name: content})), name


def test_highlighting_hides_nothing():
    page = {"text/html": highlight(LINE, PythonLexer(), HtmlFormatter())}
    trace = [highlight(LINE, PythonLexer(), TerminalFormatter())]
    for output in (
        new_output("display_data", data=page),
        new_output("error", ename="E", evalue="", traceback=trace),
    ):
        assert find_leaks(MNIST, {"lab.ipynb": notebook(output)}) == [
            f"lab.ipynb, cell 1 holds a solution line: {LINE}"
        ]


@pytest.mark.parametrize("text", [LINE, RUBRIC, "# The solution's accuracy is 98.7%."])
def test_a_leak_in_the_kits_own_code_is_found(text):
    assert find_leaks(MNIST, {"kit.zip": zipped({"assignment/hints.py": text.encode()})})


@pytest.mark.parametrize(
    ("lab", "text"),
    [
        ("mnist", "Call `super().__init__()` first, and `x.flatten(1)` keeps the batch axis."),
        ("mnist", "Guessing gives 10% accuracy. Dropout zeroes 50% of the values."),
        ("mnist", "Compare the accuracy at a learning rate of 0.01 and of 0.001."),
        ("mnist", "The autograder runs these checks. Import solutions of your own with care."),
        ("birds", "optimizer.zero_grad()\nloss.backward()\noptimizer.step()\nmodel.eval()"),
        ("cifar10", "One layer holds 92% of the parameters, whatever the accuracy."),
    ],
)
def test_ordinary_text_is_no_leak(lab, text):
    assert find_leaks(read_staff_lab(lab), {"handout.md": text.encode()}) == []


def test_a_tasks_stated_target_is_no_leak_but_a_result_beside_it_is():
    staff = read_staff_lab("cifar10")
    target = next(
        task.accuracy.target for task in staff.lab.tasks.values() if task.kind == "accuracy"
    )
    stated = f"Full marks need an accuracy of {target:.0%}"
    assert find_leaks(staff, {"handout.md": f"{stated}.".encode()}) == []
    assert find_leaks(staff, {"handout.md": f"{stated}, and ours gets 81.37%.".encode()})


def test_a_picture_in_a_notebook_is_not_read_as_text():
    picture = "A" * 70 + "+acc+93/" + "B" * 70
    data = {"image/png": picture, "text/plain": "Dropout zeroes 50% of the values"}
    cell = nbformat.v4.new_markdown_cell(f"Dropout of 50% ![](data:image/png;base64,{picture})")
    files = {
        "a.ipynb": notebook(new_output("display_data", data=data)),
        "b.ipynb": nbformat.writes(new_notebook(cells=[cell])).encode(),
    }
    assert find_leaks(MNIST, files) == []


def test_an_allowed_passage_may_be_wrapped_and_allows_nothing_else():
    rubric = MNIST.rubric.model_copy(update={"allowed_passages": ("63% top-1 accuracy",)})
    staff = dataclasses.replace(MNIST, rubric=rubric)
    assert find_leaks(staff, {"a.md": b"AlexNet reached 63%\n  top-1 accuracy."}) == []
    assert find_leaks(staff, {"a.md": b"Ours reaches 98.63% top-1 accuracy."})


def test_the_results_of_a_task_named_accuracy_are_no_accuracy_figure():
    results = b'{"tasks":{"accuracy":{"inputs":"8f941e637c17acc5","numbers":[0.625]}}}'
    assert not find_leaks(MNIST, {"assignment/labs/mnist/expected.json": results})
    assert find_leaks(MNIST, {"assignment/labs/mnist/notes.json": results})
