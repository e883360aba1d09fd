"""Right work keeps its points whichever folders its student's computer had. It is invented."""

import os
from pathlib import Path

import pytest

from assignment.kinds.lab import read_lab
from assignment.kinds.stand_in_files import stand_in_files
from assignment.load.program import Program
from tests.kinds.model.judging import findings, judged

IMPORTS = "import json, logging, os\nfrom pathlib import Path\nimport torch\nfrom torch import nn\n"
MODEL = """
class LinearModel(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Flatten(), nn.Linear(784, classes()))

    @staticmethod
    def parameter_count():
        return 7850
"""
FOLDERS = ["runs/first", "/content/drive/MyDrive/lab 1", "/home/mquill/lab", r"C:\Users\mq\lab"]
WRITING = [
    "torch.save([1], os.path.join(FOLDER, 'last.pt')); torch.load(Path(FOLDER) / 'last.pt')",
    "logging.FileHandler(f'{FOLDER}/model.log').close()",
    "(Path(FOLDER) / 'note.txt').write_text('built')",
    "os.makedirs(FOLDER, exist_ok=True)",
    "Path(FOLDER).mkdir(parents=True, exist_ok=True); assert os.path.isdir(FOLDER)",
    "import numpy as np; np.savetxt(FOLDER + '/a.csv', [1]); np.loadtxt(FOLDER + '/a.csv')",
    "import shutil; os.makedirs(FOLDER, exist_ok=True); shutil.rmtree(FOLDER); os.makedirs(FOLDER)",
    "import shutil; torch.save([1], 'a'); shutil.copy('a', FOLDER + '/b')",
    "torch.save([1], FOLDER + '/a'); os.remove(FOLDER + '/a'); assert not os.listdir(FOLDER)",
]
TASK = read_lab("mnist").task("LinearModel")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def judge(folder, line, files=None):
    classes = f"FOLDER = {folder!r}\ndef classes():\n    {line}\n    return 10\n"
    return judged(IMPORTS + classes + MODEL, "LinearModel", TASK, files=files)


@pytest.mark.parametrize("line", WRITING)
@pytest.mark.parametrize("folder", FOLDERS)
def test_an_answer_may_write_to_its_own_folder(folder, line):
    result = judge(folder, line)
    assert result.passed, findings(result)
    assert not Path("/content").exists()
    assert not Path("/home/mquill").exists()


@pytest.mark.parametrize("folder", [*FOLDERS[1:], "../data"])
def test_a_file_that_was_handed_in_is_found_under_its_old_path(folder):
    line = "assert json.load(open(FOLDER + '/config.json')) == 10"
    result = judge(folder, line, {"config.json": "10"})
    assert result.passed, findings(result)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_file_that_was_not_handed_in_is_missed_at_its_line(folder):
    [finding] = findings(judge(folder, "open(FOLDER + '/config.json')"))
    assert "config.json" in finding.found
    assert finding.line == IMPORTS.count("\n") + 3


@pytest.mark.parametrize("folder", FOLDERS[1:])
def test_a_file_that_was_handed_in_exists_under_its_old_path(folder):
    line = "os.chdir(FOLDER); assert os.path.isfile(os.path.join(FOLDER, 'config.json'))"
    result = judge(folder, line, {"config.json": "10"})
    assert result.passed, findings(result)


def test_a_folder_that_is_made_does_not_look_like_colab():
    line = "os.makedirs(FOLDER, exist_ok=True); assert not os.path.isdir('/content/drive')"
    assert judge(FOLDERS[1], line).passed


@pytest.mark.parametrize("is_absolute", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "torch.save([1], FOLDER + '/kept'); assert torch.load(FOLDER + '/kept') == [1]",
        "Path(FOLDER, 'kept').write_text('new'); assert Path(FOLDER, 'kept').read_text() == 'new'",
        "import numpy; numpy.savez(Path(FOLDER, 'kept').open('wb'), [1])",
        "import zipfile; zipfile.ZipFile(FOLDER + '/kept', 'w').close()",
        "os.remove(FOLDER + '/kept'); torch.save([1], FOLDER + '/kept')",
        "torch.save([1], FOLDER + '/new'); os.replace(FOLDER + '/new', FOLDER + '/kept')",
        "assert os.listdir(FOLDER) == ['kept']",
        "import numpy; numpy.savetxt(FOLDER + '/kept', [1])",
        "torch.serialization.save(obj=[1], f=FOLDER + '/kept')",
        "assert open(FOLDER + '/kept').read() == 'trained'",
    ],
)
def test_a_check_leaves_the_files_of_the_student_as_they_were(line, is_absolute, tmp_path):
    (tmp_path / "kept").write_text("trained")
    result = judge(str(tmp_path) if is_absolute else ".", line)
    assert result.passed, findings(result)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "trained"}
    assert Path.cwd() == tmp_path


def test_a_function_that_is_kept_from_a_check_is_the_real_one_afterwards(tmp_path):
    (tmp_path / "kept").write_text("old")
    with stand_in_files(Program(name="")):
        remove = os.remove
    remove("kept")
    assert not (tmp_path / "kept").exists()
