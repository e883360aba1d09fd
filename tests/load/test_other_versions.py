"""Code that an answer may need, or may not, gives another version. The answers are invented."""

import pytest

from assignment.load.execute import load
from tests.load.students import answers_in, model, notebook, output

CONFIG = "class Config:\n    value = 'wrong'\n\ndef prepare():\n    Config.value = 'right'\n"
FILES = {"config.py": CONFIG, "models.py": "from config import Config\n" + model("Config.value")}
IMPORT = "from models import Model\n"


def outputs(answers):
    programs = [answers.programs["Model"], *answers.others["Model"]]
    return [load(program)().forward() for program in programs]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("lab.ipynb", notebook("from config import Config\nConfig.value = 'right'", IMPORT)),
        ("lab.ipynb", notebook(IMPORT, "def f(self):\n    return 'right'\nModel.forward = f")),
        ("lab.ipynb", notebook("%run models.py", "Config.value = 'right'")),
        ("main.py", "import config\nconfig.prepare()\nfrom models import *\n"),
    ],
)
def test_the_answer_is_also_tried_as_its_importer_has_it(file, text, tmp_path):
    answers = answers_in(tmp_path, FILES | {file: text})
    assert outputs(answers) == ["wrong", "right"]
    assert file in answers.files


def test_an_importer_that_only_uses_the_answer_adds_no_version(tmp_path):
    answers = answers_in(tmp_path, FILES | {"train.py": IMPORT + "print(Model().forward())\n"})
    assert outputs(answers) == ["wrong"]
    assert "train.py" not in answers.files


def test_a_later_change_to_another_module_leaves_the_answer_as_written_to_be_tried(tmp_path):
    helper = "import config\ndef value():\n    return config.V\n"
    script = f"import config\nfrom helper import value\n{model('value()')}config.V = 'wrong'\n"
    files = {"models.py": script, "helper.py": helper, "config.py": "V = 'right'\n"}
    assert "right" in outputs(answers_in(tmp_path, files))


@pytest.mark.parametrize(
    ("setup", "value"),
    [
        ("PATH = 'v.txt'\nwith open(PATH, 'w') as f:\n    f.write('right')", "open(PATH).read()"),
        ("HERE = '.'\nPath(f'{HERE}/v.txt').write_text('right')", "open('./v.txt').read()"),
        (
            "def prepare():\n    Path('v.txt').write_text('right')\nprepare()",
            "open('v.txt').read()",
        ),
        ("import numpy as np\nnp.save('v', 'right')", "str(np.load('v.npy'))"),
    ],
)
def test_a_line_that_may_write_a_missing_file_runs_only_in_a_later_version(setup, value, tmp_path):
    answers = answers_in(tmp_path, f"from pathlib import Path\n{setup}\n{model(value)}")
    with pytest.raises(FileNotFoundError):
        output(answers)
    [other] = answers.others["Model"]
    assert load(other)().forward() == "right"
