"""Staff's own checks: how they are read, what they can do, and what a student is told."""

import subprocess
import sys

import pytest

import assignment
from assignment.errors import UserError
from assignment.kinds.expected import expected_text
from assignment.kinds.job import Job
from assignment.kinds.lab import read_lab
from assignment.kinds.observe import evidence_here
from assignment.kinds.solution import solution_results
from assignment.load.answers import find_answers
from assignment.workspace.starting import start
from autograder.grade.grader import Grader
from autograder.intake.submission import Submission
from autograder.publishing.release import verify
from autograder.publishing.stubs import stubs_of
from autograder.spec.staff_lab import read_staff_lab
from tests.kinds.judging import OneTask
from tests.kinds.live import run_cell

SECRET = "a secret of the staff"
ANSWER = """\
import torch

def scale(x, factor):
    ### BEGIN SOLUTION
    if factor < 0:
        raise ValueError("a negative factor")
    return x * factor
    ### END SOLUTION
"""
FILES = {
    "handout.md": "# Scaling\n",
    "solution/models.py": ANSWER,
    "lab.yaml": """\
format: 2
name: scaling
title: Scaling
tasks:
  scale:
    kind: custom
    title: Scale
    forbid: [addcmul]
    examples:
      - inputs: {x: {make: normal, shape: [3]}}
""",
    "rubric.yaml": "points: {scale: {twice: 1, sequence: 1, zero: 1, refusal: 1, large: 1}}\n",
    "checks.py": '''\
import pytest
import torch

def check_twice(scale, x):
    """A factor of 2 doubles.

    is it a product?
    """
    return scale(x, 2)

def test_sequence(scale, twice):
    """Each call is right."""
    for _ in range(2):
        x = torch.addcmul(*torch.randn(3, 2, dtype=torch.float64))
        yield {"scaled": scale(x, 3)}

def check_zero(scale):
    """A factor of 0 gives zeros."""
    scaled = scale(torch.ones(2), 0)
    assert not scaled.any()

def check_refusal(scale):
    """A negative factor is refused."""
    with pytest.raises(ValueError):
        scale(torch.ones(2), -1)
''',
    "hidden_checks.py": f'''\
import checks

def check_large(scale):
    """A large factor works.

    is there a limit?
    """
    result = scale(checks.torch.ones(1), 31337)
    assert result > 100, "{SECRET}"
''',
}
PLAIN = "".join(line for line in ANSWER.splitlines(True) if "###" not in line)
EDITS = {
    "right": "return factor * x",
    "draws": "torch.rand(99); return x * factor",
    "adds": "return x + factor",
    "nearly": "return x * (factor * 1.00001)",
    "limited": "return x * min(factor, 100)",
    "tells": "assert factor < 100, factor; return x * factor",
    "spies": "import traceback; assert factor < 100, traceback.format_stack(); return x * factor",
    "forbidden": "return torch.addcmul(0 * x, x, x.new_tensor(factor))",
    "crashes": "return nothing",
    "ends": "import os; factor > 100 and os._exit(0); return x * factor",
}
SOURCES = {name: PLAIN.replace("return x * factor", edit) for name, edit in EDITS.items()}
SOURCES["accepts"] = PLAIN.replace("factor < 0", "False")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_expected(folder):
    """Write the results that `autograder stubs` does, but find them in this process."""
    staff = read_staff_lab(folder)
    tasks, partners = staff.lab.tasks, staff.lab.partners
    programs = find_answers(staff.solution, list(tasks), {}, partners).programs
    jobs = [Job(task=task, program=programs[name]).public() for name, task in tasks.items()]
    text = expected_text((job, solution_results(job, evidence_here(job))) for job in jobs)
    return write(folder, {"expected.json": text, "models.py": stubs_of(staff.solution)})


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return write_expected(write(tmp_path_factory.mktemp("lab"), FILES))


@pytest.fixture(scope="module")
def graded(lab, tmp_path_factory):
    root = write(tmp_path_factory.mktemp("class"), {f"{n}/a.py": s for n, s in SOURCES.items()})
    with Grader(read_staff_lab(lab)) as grader:
        results = grader.grade_all(Submission(name, root / name) for name in SOURCES)
        return {result.student: result.tasks["scale"] for result in results}


def statuses(task):
    return "".join(check.status[0] for check in task.checks.values())


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "right": "ppppp",
        "draws": "ppppp",
        "adds": "fsfpp",
        "nearly": "pfppp",
        "accepts": "pppfp",
        "limited": "ppppf",
        "ends": "ppppf",
        "forbidden": "fssss",
        "crashes": "fssps",
    }.items(),
)
def test_each_check_has_its_own_verdict_and_one_cause_is_told_once(graded, name, expected):
    assert statuses(graded[name]) == expected


def test_a_finding_has_the_students_line_the_values_and_the_hint(graded):
    checks = graded["adds"].checks
    [compared], [asserted] = checks["twice"].findings, checks["zero"].findings
    assert (checks["twice"].title, compared.hint) == ("a factor of 2 doubles", "is it a product?")
    assert compared.line == asserted.line == 6
    assert "`not scaled.any()`, where `scaled` is a tensor of shape (2,)" in asserted.found


@pytest.mark.parametrize("name", ["limited", "tells", "spies"])
def test_nothing_of_a_hidden_check_is_told_but_its_title_and_hint(graded, name):
    [finding] = graded[name].checks["large"].findings
    assert (finding.expected, finding.line) == ("a large factor works", 6)
    told = graded[name].model_dump_json()
    assert not any(word in told for word in (SECRET, "31337", "hidden_checks"))


def test_students_get_the_public_checks_in_pytest_and_in_a_notebook(lab, tmp_path):
    start(lab, tmp_path)
    assert not any(
        SECRET.encode() in it.read_bytes() for it in tmp_path.rglob("*.*") if it.is_file()
    )
    (tmp_path / "scaling.ipynb").unlink()
    write(tmp_path, {"models.py": SOURCES["adds"]})
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b"2 failed, 1 passed, 1 skipped" in done.stdout
    live = assignment.check(run_cell(SOURCES["adds"])["scale"], lab=lab, show=False)
    assert statuses(live.result.tasks["scale"]) == "fsfp"


def one_check(folder, check, solution, **keys):
    tasks = {"answer": {"kind": "custom", "title": ""} | keys}
    write(folder, {"lab.yaml": f"name: a\ntitle: a\ntasks: {tasks}", "checks.py": check})
    return OneTask(read_lab(folder).tasks["answer"].model_dump(), solution)


def test_with_draws_a_check_compares_distributions(tmp_path):
    check = "import torch\ndef check_a(answer):\n    'A'\n    return answer(torch.randn(20))"
    noisy = "def answer(x):\n    return x + torch.randn(20)"
    task = one_check(tmp_path, check, noisy, draws=100)
    assert (
        task.mistakes(noisy.replace("torch.randn(20)", "torch.Tensor(np.random.randn(20))")) == []
    )
    assert task.mistakes(noisy.replace("+", "+ 2 *")) == ["wrong distribution"]


@pytest.mark.parametrize("keys", [{}, {"draws": 100}])
def test_a_gradient_is_on_the_pretend_gpu_with_its_weight(tmp_path, keys):
    check = """import torch
def check_a(answer, device):
    'A'
    weight = torch.ones(3, device=device, requires_grad=True)
    weight.square().sum().backward()
    return answer(weight)"""
    step = "def answer(weight):\n    return weight - weight.grad + torch.zeros_like(weight)"
    task = one_check(tmp_path, check, step, **keys)
    assert task.mistakes(step) == []
    assert task.mistakes(step.replace("_like(weight)", "(3)")) == ["tensor left behind"]


def test_work_under_vmap_keeps_its_device_in_a_check(tmp_path):
    check = """import torch
def check_a(answer, device):
    'A'
    return answer(torch.ones(2, 3, device=device))"""
    task = one_check(tmp_path, check, "def answer(x):\n    return x + x.new_ones(3).sin()")
    mapped = "def answer(x):\n    return x + torch.vmap(torch.sin)(x.new_ones(3))"
    assert task.mistakes(mapped) == []
    assert task.mistakes(mapped.replace("x.new_ones", "torch.ones")) == ["tensor left behind"]


def test_a_check_may_take_the_answer_to_another_task(tmp_path):
    tasks = {
        "pack": {"kind": "function", "title": "a", "examples": [{"inputs": {"x": 1}}]},
        "unpack": {"kind": "custom", "title": "b"},
    }
    pack = "def pack(x):\n    return x + 1\n"
    unpack = "def unpack(x):\n    ### BEGIN SOLUTION\n    return x - 1\n    ### END SOLUTION\n"
    files = {
        "lab.yaml": f"format: 2\nname: a\ntitle: a\ntasks: {tasks}\n",
        "rubric.yaml": "points: {pack: {values: 1}, unpack: {back: 1}}",
        "checks.py": "def check_back(unpack, pack):\n    'Back'\n    return unpack(pack(5))",
        "solution/models.py": pack + unpack,
    }
    write_expected(write(tmp_path, files))
    own = (unpack + pack).replace("1", "7")
    saved = write(tmp_path / "work", {"models.py": own})
    for target, passes in [
        (saved, True),
        (run_cell(own)["unpack"], True),
        (run_cell(unpack)["unpack"], False),
    ]:
        assert (
            assignment.check(target, lab=tmp_path, task="unpack", show=False).result.passed
            == passes
        )


def test_a_check_that_fails_on_the_solution_is_named(tmp_path):
    broken = FILES["checks.py"].replace("assert ", "assert False and ")
    with pytest.raises(UserError, match=r"`check_zero` of checks\.py, the solution of scale fails"):
        write_expected(write(tmp_path, FILES | {"checks.py": broken}))


def test_a_hidden_check_that_fails_on_the_solution_stops_verify(tmp_path):
    broken = FILES["hidden_checks.py"].replace("assert ", "assert False and ")
    write_expected(write(tmp_path, FILES | {"hidden_checks.py": broken}))
    with pytest.raises(UserError, match=r"of hidden_checks\.py, the solution of scale fails"):
        verify(read_staff_lab(tmp_path))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def check_a(scael): 'T'", "line 1: .*did you mean `scale`"),
        ("def check_a(scale): pass", "needs a docstring"),
        ("def check_a(scale, tmp_path): 'T'", "takes `tmp_path`; allowed: x, seed"),
        ("def check_a(scale): 'T'\ndef test_a(scale): 'T'", "line 2: .*has a check `a` already"),
        ("def check_a(scale): 'T'\ndef check_a(scale): 'T'", "is defined twice"),
        ("@pytest.mark.skip\ndef check_a(scale): 'T'", "pytest decorator"),
        ("class TestAll: pass", "is a class"),
        ("def check_a(scale)", "line 1: expected ':'"),
        ("def helper(scale): 'T'", "has no check of scale"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, source, message):
    with pytest.raises(UserError, match=message):
        read_lab(write(tmp_path, {"lab.yaml": FILES["lab.yaml"], "checks.py": source}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_file_from_windows_is_the_same_file(tmp_path, encoding):
    source = f"# coding: {encoding.removesuffix('-sig')}\ndef check_a(scale): 'Été'\n"
    write(tmp_path, {"lab.yaml": FILES["lab.yaml"]})
    (tmp_path / "checks.py").write_text(source, encoding, newline="\r\n")
    assert read_lab(tmp_path).tasks["scale"].staff.sources == {"checks.py": source}
