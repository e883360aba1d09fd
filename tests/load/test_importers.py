"""A notebook or a main script may finish an answer that it imports. The answers are invented."""

import pytest

from assignment.load.execute import load
from tests.load.students import answers_in, model, notebook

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
