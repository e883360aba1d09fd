import random

import pytest

from assignment.errors import UserError
from assignment.kinds.lab import built_in_labs
from autograder.publishing.stubs import stubs_of
from autograder.spec.staff_lab import read_staff_lab

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


@pytest.fixture
def cut(tmp_path):
    def cut(*lines, newline="\n", encoding="utf-8"):
        path = tmp_path / "models.py"
        path.write_bytes((newline.join(lines) + newline).encode(encoding))
        return stubs_of(path)

    return cut


@pytest.mark.parametrize("name", built_in_labs())
def test_built_in_stubs_are_those_of_the_solution(name):
    staff = read_staff_lab(name)
    written = (staff.folder / "models.py").read_text(encoding="utf-8")
    assert written == stubs_of(staff.solution), f"run `autograder stubs {name}`"


@pytest.mark.parametrize(
    "begin", [BEGIN, "    " + BEGIN, "    # begin solution", "#BEGIN_SOLUTION"]
)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_body_becomes_a_prompt_however_the_file_is_typed(cut, begin, newline, encoding):
    stubs = cut("def f():", begin, "    return 1", END, newline=newline, encoding=encoding)
    assert stubs == "def f():\n    # YOUR CODE HERE\n    raise NotImplementedError\n"


def test_stubs_can_be_imported_when_a_helper_or_a_whole_method_is_cut(cut):
    helper = [BEGIN, "def helper():", "    return 1", END]
    method = ["class A:", BEGIN, "    def f(self):", "        return 2", END]
    namespace = {}
    exec(cut(*helper, *method), namespace)
    assert "helper" not in namespace
    assert not hasattr(namespace["A"], "f")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["def f():", BEGIN, "    return 1"], r"models.py:2: BEGIN SOLUTION with no END"),
        (["x = 1", END], r"models.py:2: END SOLUTION with no BEGIN"),
        ([BEGIN, "x = 1", BEGIN, END], r"models.py:3: .* line 1 is open"),
        ([f"x = 1  {BEGIN}", END], r"models.py:1: .* line of its own"),
        (["x = 1"], "marks no solution"),
        ([BEGIN, "x = (", END], "not valid Python: line 2"),
        (["x = f(", BEGIN, "    1,", END, ")"], "regions cut out is not valid Python"),
    ],
)
def test_a_bad_solution_file_is_refused_with_its_line(cut, lines, message):
    with pytest.raises(UserError, match=message):
        cut(*lines)


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_marked_lines_are_cut(cut, seed):
    chance = random.Random(seed)
    lines, secret = ["def f():"], {n: n == 0 or chance.random() < 0.5 for n in range(12)}
    for n, hidden in secret.items():
        line = f"    step_{n} = {n}"
        lines += [BEGIN, line, END] if hidden else [line]
    stubs = cut(*lines)
    assert {n: f"step_{n} =" not in stubs for n in secret} == secret
