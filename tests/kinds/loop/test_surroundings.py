"""A right loop passes with a progress bar, in float64, and with a constant from the lab's data."""

import sys

import pytest
import torch

import assignment
from assignment.kinds.judge import judge
from assignment.kinds.lab import read_lab
from assignment.kinds.lab_samples import with_lab_samples
from assignment.kinds.observe import evidence_here
from assignment.load.answers import find_answers
from assignment.workspace.checking import check
from tests.intake.layouts import write
from tests.kinds.judging import OneTask

TASK = OneTask({"kind": "training_loop", "input_shape": [3, 8, 8], "outputs": 2})
LOOP = """
def answer(model, loader, loss_function, optimizer):
    model.train()
    total = 0.0
    for images, labels in (bar := {batches}):
        optimizer.zero_grad()
        loss = loss_function(model(images), labels)
        loss.backward()
        optimizer.step()
        total += loss.item()
        {each}
    return total / len(loader)
"""
MNIST = """
from torch.utils.data import DataLoader, Subset, random_split
from torchvision import datasets, transforms
full = datasets.MNIST("data", download=True, transform=transforms.ToTensor())
"""
DATA = {
    MNIST + "part, _ = random_split(full, [55000, 5000])": (1, 28, 28),
    MNIST + "part, _ = random_split(full, [len(full) - 5000, 5000])": (1, 28, 28),
    MNIST + "part = Subset(full, range(50000, 60000))": (1, 28, 28),
    "import assignment\npart, _ = assignment.datasets()": (3, 8, 8),
    "from assignment import datasets\n_, part = datasets(original=True)": (3, 8, 8),
}


@pytest.mark.parametrize("module", ["tqdm", "tqdm.auto", "tqdm.notebook"])
def test_a_progress_bar(module, monkeypatch):
    monkeypatch.setattr("tqdm.notebook.IProgress", None)  # as without ipywidgets
    loop = LOOP.format(batches="tqdm(loader)", each="bar.set_postfix(loss=total)")
    assert TASK.judged(f"from {module} import tqdm\n{loop}").passed


def test_the_whole_model_may_be_saved_and_loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    each = "torch.save([model, optimizer], 'all.pt'); torch.load('all.pt', weights_only=False)"
    assert TASK.mistakes(LOOP.format(batches="loader", each=each)) == []


@pytest.mark.parametrize(
    "shown",
    [
        "from IPython.display import display\nline = display('', display_id=True)",
        "from IPython import display\nline = display.display('', display_id=True)",
        "import IPython.display\nline = IPython.display.display('', display_id=True)",
    ],
)
def test_a_display_that_is_updated(shown):
    assert TASK.mistakes(shown + LOOP.format(batches="loader", each="line.update(total)")) == []


@pytest.mark.parametrize(
    "around",
    [
        "log = open('log.txt', 'w')\nfor _ in range(9): answer(*given)\nlog.close()",
        "with Path('log.txt').open('a') as log:\n    for _ in range(9): answer(*given)",
    ],
)
def test_a_log_that_is_open_only_around_the_training(around, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loop = LOOP.format(batches="loader", each="print(total, file=log)")
    assert TASK.mistakes(f"from pathlib import Path\n{loop}{around}") == []


def test_a_progress_bar_of_ipython():
    loop = LOOP.format(batches="loader", each="list(ProgressBar(2))")
    assert TASK.mistakes("from IPython.display import ProgressBar" + loop) == []


@pytest.mark.parametrize(
    "each",
    ["clear_output(wait=True)", "import IPython; IPython.display.clear_output()", "get_ipython()"],
)
def test_a_plot_that_is_cleared_needs_no_ipython(each, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython", None)
    imports = "from IPython.display import *\nfrom IPython import get_ipython"
    assert TASK.mistakes(imports + LOOP.format(batches="loader", each=each)) == []


def test_a_file_that_is_never_closed_is_still_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    setup = "import json\njson.dump(3, open('n.json', 'w'))\nN = json.load(open('n.json'))"
    assert TASK.mistakes(setup + LOOP.format(batches="loader", each="assert N == 3")) == []


def test_autocast():
    plain = "loss = loss_function(model(images), labels)"
    mixed = f"with torch.autocast(images.device.type):\n            {plain}"
    assert TASK.judged(LOOP.format(batches="loader", each="").replace(plain, mixed)).passed


@pytest.mark.parametrize("statements", DATA)
def test_a_constant_from_a_data_set(statements, tmp_path):
    loader = "torch.utils.data.DataLoader(part, 4, num_workers=2)"
    loop = LOOP.format(batches="loader", each=f"assert SHAPE == {DATA[statements]}")
    source = f"import torch\n{statements}\nSHAPE = next(iter({loader}))[0].shape[1:]\n{loop}"
    program = find_answers(write(tmp_path, {"a.py": source}), ["answer"]).programs["answer"]
    job = TASK.hidden.job(with_lab_samples(program, TASK.lab))
    assert judge(job, evidence_here(job)).passed
    assert "datasets" not in vars(assignment)


@pytest.mark.parametrize(("options", "label"), [("", 1), ("original=True", 2)])
def test_a_label_from_the_name_of_a_class(options, label, tmp_path):
    loop = LOOP.format(batches="loader", each=f"assert BIRD == ({label}, {label})")
    source = f"""import assignment
part, _ = assignment.datasets({options})
BIRD = part.class_to_idx["bird"], part.classes.index("bird")
{loop}"""
    program = find_answers(write(tmp_path, {"a.py": source}), ["answer"]).programs["answer"]
    job = TASK.hidden.job(with_lab_samples(program, read_lab("birds")))
    assert judge(job, evidence_here(job)).passed


def train_epoch(model, loader, loss_function, optimizer):
    model.train()
    total = 0.0
    for images, labels in loader:
        optimizer.zero_grad()
        loss = loss_function(model(images.double()), labels)
        loss.backward()
        optimizer.step()
        total += loss.item()
    return total / len(loader)


def test_a_loop_in_float64_passes_only_where_that_is_the_default():
    assert not check(train_epoch, lab="birds", show=False).passed
    torch.set_default_dtype(torch.float64)
    try:
        assert check(train_epoch, lab="birds", show=False).passed
        assert torch.get_default_dtype() is torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
