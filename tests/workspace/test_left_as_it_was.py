"""A check leaves the files and the variables of its student as they were."""

import pytest

import assignment
from tests.intake.layouts import write
from tests.kinds.live import run_cell

LOOP = """import io, logging, os, shutil, torch
from pathlib import Path
{setup}
def train_epoch(model, loader, loss_function, optimizer):
    model.train()
    total = 0.0
    for images, labels in loader:
        optimizer.zero_grad()
        loss = loss_function(model(images), labels)
        loss.backward()
        optimizer.step()
        total += loss.item()
    {line}
    return total / len(loader)
"""
FILES = {"best.pt": "trained", "log.csv": "1,0.5\n", "old/first.pt": "early"}
CHANGES = [
    "for path in list(HERE.glob('*.pt')): os.remove(path)",
    "import numpy; numpy.savetxt(HERE / 'log.csv', [1])",
    "torch.save([1], HERE / 'old/first.pt'); shutil.rmtree(HERE / 'old'); os.mkdir(HERE / 'old')",
    "os.rename(HERE / 'old', 'older'); os.mkdir(HERE / 'old'); shutil.rmtree('older')",
    "while os.listdir(HERE / 'old'): os.remove(HERE / 'old/first.pt')",
    "torch.save([1], 'draft'); os.replace('draft', 'new.pt')",
    "import tempfile; file, name = tempfile.mkstemp(dir=HERE); os.close(file); "
    "torch.save([1], name); os.replace(name, HERE / 'best.pt')",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "work", FILES))
    return tmp_path / "work"


def contents(folder):
    return {
        path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
    }


def checked(setup, line):
    names = run_cell(LOOP.format(setup=setup, line=line))
    assert assignment.check(names["train_epoch"], lab="birds").passed
    return names


@pytest.mark.parametrize("line", CHANGES)
def test_files_after_a_live_check(line, folder):
    before = contents(folder)
    checked("HERE = Path()", line)
    assert contents(folder) == before


def test_files_after_a_child_that_dies(folder, tmp_path):
    ending = "if (calls := calls + 1) == 2: os._exit(1)"
    lines = "\n    ".join([*CHANGES, "global calls", ending])
    source = LOOP.format(setup=f"HERE, calls = Path({str(folder)!r}), 0", line=lines)
    before, work = contents(folder), write(tmp_path / "other", {"models.py": source})
    report = assignment.check(work, task="train_epoch", lab="birds", show=False)
    assert "ended its own process" in report.result.to_json()
    assert contents(folder) == before


def test_a_cache_that_the_check_made_stays_whole(folder):
    checked("", "if not os.path.exists('new'): os.mkdir('new'); torch.save([1], 'new/scale.pt')")
    assert (folder / "new/scale.pt").exists()


def test_a_path_with_a_backslash(folder):
    checked("", r"torch.save([1], r'old\first.pt')")
    assert (folder / "old/first.pt").read_text() == "early"


@pytest.mark.linux
def test_a_link_to_the_last_checkpoint(folder):
    (folder / "last.pt").symlink_to("best.pt")
    checked("", "torch.save([1], 'e1.pt'); os.remove('last.pt'); os.symlink('e1.pt', 'last.pt')")
    assert (folder / "last.pt").read_text() == "trained"


def test_variables_keep_their_identity():
    setup = "losses, held = [], {'log': io.StringIO()}\nrecord = losses.append"
    names = checked(setup, "record(total); assert losses; held['log'].write('1')")
    assert names["losses"] == []


def test_global_variables():
    setup = """best, history = 9e9, {"loss": []}
class Meter:
    count = 0
meter, own = Meter(), torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=1.0)
scheduler = torch.optim.lr_scheduler.ExponentialLR(own, 0.5)"""
    line = "global best; best = total; history['loss'].append(total); meter.count += 1"
    names = checked(setup, f"{line}; scheduler.step()")
    assert (names["best"], names["history"], names["meter"].count) == (9e9, {"loss": []}, 0)
    assert names["own"].param_groups[0]["lr"] == 1
