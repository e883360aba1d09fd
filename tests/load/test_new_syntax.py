"""The student's Python may be newer than the grader's."""

import sys

import pytest

from assignment.load.broken import syntax_cause
from assignment.load.new_syntax import TOO_NEW
from tests.load.students import answers_in, model, notebook, output

SIZES = "sizes = {'hidden': 7, 'names': ['a', 'b']}\n"


@pytest.mark.parametrize("in_notebook", [False, True])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('f"{sizes["hidden"]}"', "7"),
        ("f'{sizes['hidden']:>{3}} wide'", "  7 wide"),
        ('F"{", ".join(sizes["names"])}!" + f"{1}"', "a, b!1"),
        ('f"{{{"" if sizes else "no"}}} {sizes["hidden"]=}"', '{} sizes["hidden"]=7'),
        ('f"\\"{sizes["hidden"]}\\""', '"7"'),
        ('rf"\\d{sizes["hidden"]}"', "\\d7"),
    ],
)
def test_an_f_string_may_hold_its_own_quotes(text, value, in_notebook, tmp_path):
    source = SIZES + model(text)
    work = {"lab.ipynb": notebook("!pip list\n" + source)} if in_notebook else source
    answers = answers_in(tmp_path, work)
    assert output(answers) == value
    assert any(text in block.source for block in answers.programs["Model"].code())


@pytest.mark.parametrize(
    ("source", "version"),
    [
        (model("{(1, 2): 'right'}[*(1, 2)]"), (3, 11)),
        ("def same[T](value: T):\n    return value\n" + model("same('right')"), (3, 12)),
        (model("f\"{'\\n'.join(['right'])}\""), (3, 12)),
        (model("f\"{\n'right'}\""), (3, 12)),
        (model('(t"right{1}").strings[0]'), (3, 14)),
        (model("[*words for words in [['right']]][0]"), (3, 15)),
        (model("{**each for each in [{1: 'right'}]}[1]"), (3, 15)),
    ],
)
def test_newer_syntax_works_or_is_named_as_such(source, version, tmp_path):
    answers = answers_in(tmp_path, source)
    if sys.version_info >= version:
        assert output(answers) == "right"
    else:
        assert "your own Python" in syntax_cause(answers.programs["Model"].problem.message)


@pytest.mark.parametrize("text", ['f"{sizes["hidden"}"', 'f"{sizes["hidden"]}" +', "[1, 2"])
def test_a_real_slip_is_not_put_down_to_the_version(text, tmp_path):
    problem = answers_in(tmp_path, SIZES + model(text)).programs["Model"].problem
    assert (problem.kind, problem.at.line) == ("syntax", 4)
    assert TOO_NEW not in problem.message


@pytest.mark.parametrize("in_notebook", [False, True])
@pytest.mark.parametrize(
    ("line", "use"),
    [
        ("lazy import string", "string.capwords"),
        ("lazy from string import digits, capwords", "capwords"),
        ("if True:\n    lazy import string as text", "text.capwords"),
        ("lazy import helpers", "helpers.capwords"),
        ("lazy from helpers import capwords", "capwords"),
        ("__lazy_modules__ = ['helpers']\nimport helpers", "helpers.capwords"),
    ],
)
def test_an_import_may_be_lazy(line, use, in_notebook, tmp_path):
    source = f"{line}\n" + model(f"{use}('right')")
    work = {"lab.ipynb": notebook(source)} if in_notebook else {"models.py": source}
    answers = answers_in(tmp_path, work | {"helpers.py": "from string import capwords\n"})
    assert output(answers) == "Right"
