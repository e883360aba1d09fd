"""A check leaves the files and the variables of its student as they were."""

import os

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
FILES = {"best.pt": "trained", "log.csv": "1,0.5\n", "empty.txt": "", "old/first.pt": "early"}
CHANGES = [
    "io.FileIO(HERE / 'best.pt', 'w').close()",
    "with open(HERE / 'log.csv', 'a') as log: print(total, file=log)",
    "with open(HERE / 'best.pt', 'r+') as file: file.write('over')",
    "(HERE / 'empty.txt').write_text('filled')",
    "os.truncate(HERE / 'best.pt', 0)",
    "torch.save([1], HERE / 'old/first.pt'); shutil.rmtree(HERE / 'old'); os.mkdir(HERE / 'old')",
    "while os.listdir(HERE / 'old'): os.remove(HERE / 'old/first.pt')",
    "shutil.rmtree('moved', ignore_errors=True); shutil.move(HERE / 'old', 'moved'); "
    "shutil.rmtree('moved'); os.mkdir(HERE / 'old')",
    "torch.save(model.state_dict(), 'new/deep/last.pt'); open('new.csv', 'w').close()",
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


def test_files_after_a_check_in_a_child(folder, tmp_path):
    source = LOOP.format(setup=f"HERE = Path({str(folder)!r})", line="\n    ".join(CHANGES[:6]))
    before, work = contents(folder), write(tmp_path / "other", {"models.py": source})
    assert assignment.check(work, task="train_epoch", lab="birds", show=False).passed
    assert contents(folder) == before


@pytest.mark.linux
def test_a_link_that_is_pointed_elsewhere(folder):
    (folder / "last.pt").symlink_to("best.pt")
    checked("", "torch.save([1], 'e1.pt'); os.remove('last.pt'); os.symlink('e1.pt', 'last.pt')")
    assert (folder / "last.pt").read_text() == "trained"
    assert not (folder / "e1.pt").exists()


def test_a_log_that_the_check_opened_goes_on_working(folder):
    names = checked("import functools\n@functools.cache\ndef log(): return open('a', 'a')", "log()")
    with names["log"]() as log:
        log.write("later")
    assert (folder / "a").read_text() == "later"


def test_nothing_is_undone_after_the_check(folder):
    checked("", "pass")
    os.truncate("best.pt", 0)
    checked("", "pass")
    assert (folder / "best.pt").read_text() == ""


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
