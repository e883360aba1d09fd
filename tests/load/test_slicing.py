import re
from pathlib import Path
from textwrap import indent

import pytest

from tests.load.students import answers_in, model, notebook, output

_, *PARTS = re.split(
    r"^=== (.*)\n", Path(__file__).with_name("scripts.txt").read_text(), flags=re.M
)
SCRIPTS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


def files_of(case):
    case = re.sub(r"^( *)MODEL (.*)\n", lambda m: indent(model(m[2]), m[1]), case, flags=re.M)
    first, *rest = re.split(r"^--- (.*)\n", case, flags=re.M)
    named = list(zip(rest[::2], rest[1::2], strict=True))
    cells = [text for name, text in named if name == "cell"]
    files = {"lab.ipynb": notebook(*cells)} if cells else {"models.py": first}
    return files | {name: text for name, text in named if name != "cell"}


@pytest.mark.parametrize("name", SCRIPTS)
def test_what_the_answer_needs_runs_and_nothing_else(name, tmp_path, capsys):
    answers = answers_in(tmp_path, files_of(SCRIPTS[name]))
    assert output(answers) == "right"
    assert capsys.readouterr().out == ""
    assert answers.notes == ()
