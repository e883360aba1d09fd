"""Each known cause of a crash is told from a real answer, at the line that is guilty."""

import functools
import random
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from assignment.kinds.causes.table import CAUSES
from assignment.kinds.common.crashes import crash_finding
from assignment.kinds.comparison.evidence import Calls
from assignment.load.broken import SYNTAX_CAUSES
from assignment.load.new_syntax import TOO_NEW
from assignment.spec.failures import Crash
from tests.kinds.cases import IMPORTS
from tests.kinds.judging import OneTask
from tests.kinds.live import checked_live

ANSWERS = yaml.safe_load(Path(__file__).with_name("answers.yaml").read_bytes())
HAS_COLUMNS = sys.version_info >= (3, 11)  # without them, many causes cannot be told apart
IMAGES = {"input_shape": [1, 8, 8], "outputs": 3}
TEMPLATES = {
    "model": """\
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        {init}
    def forward(self, x):
        {forward}
""",
    "dataset": """\
class answer(Dataset):
    def __init__(self, source):
        {init}
    def __len__(self):
        {len}
    def __getitem__(self, index):
        {item}
""",
    "training_loop": """\
def answer(model, loader, loss_function, optimizer):
    total = 0
    for images, labels in loader:
        {step}
""",
    "function": "def answer(x):\n        {function}\n",
}
RIGHT = {
    "model": {"init": "self.fc = nn.Linear(64, 3)", "forward": "return self.fc(x.flatten(1))"},
    "dataset": {
        "init": "self.source = source",
        "len": "return len(self.source)",
        "item": "return self.source[index]",
    },
    "function": {"function": "return x"},
}
INPUTS = {
    "function": {"x": {"make": "normal", "shape": [4, 3]}},
    "dataset": {"source": {"make": "dataset", "size": 6, "shape": [2], "classes": 2}},
}
KIND_OF_PART = {
    "len": "dataset",
    "item": "dataset",
    "step": "training_loop",
    "function": "function",
}


def written(kind, parts):
    bodies = RIGHT.get(kind, {}) | {name: part for name, part in parts.items() if name != "edit"}
    indented = {name: textwrap.indent(body, " " * 8).lstrip() for name, body in bodies.items()}
    source = TEMPLATES[kind].format(**indented)
    return source.replace(*parts.get("edit", ("", "")))


@functools.cache
def task(kind):
    if kind in INPUTS:
        return OneTask({"kind": kind, "examples": [{"inputs": INPUTS[kind]}]}, written(kind, {}))
    return OneTask({"kind": kind} | IMAGES)


def first_finding(result):
    return next(finding for check in result.checks.values() for finding in check.findings)


def told(**parts):
    """The first finding, and the line that the answer marks."""
    kind = next((KIND_OF_PART[name] for name in parts if name in KIND_OF_PART), "model")
    source = written(kind, parts)
    marked = (IMPORTS + source).partition("# <-")[0].count("\n") + 1
    return first_finding(task(kind).judged(source)), marked


def test_every_cause_has_an_answer():
    assert [cause.mistake for cause in CAUSES] == list(ANSWERS)


@pytest.mark.parametrize(
    ("mistake", "parts"),
    [pytest.param(name, parts, id=name) for name, answers in ANSWERS.items() for parts in answers],
)
def test_a_cause_is_told_at_its_line(mistake, parts):
    finding, line = told(**parts)
    if not HAS_COLUMNS and finding.line and (finding.mistake, finding.line) != (mistake, line):
        pytest.xfail("Python 3.10 does not say which part of a line raised")
    assert (finding.mistake, finding.line) == (mistake, line), finding.found


def test_an_unknown_cause_shows_the_values_on_its_line():
    finding, line = told(function="k = 9\nreturn x.topk(k)  # <-")
    assert (finding.mistake, finding.line) == ("raises RuntimeError", line)
    assert "`x` is a tensor of shape (4, 3) and dtype float32; `k` is the int 9" in finding.found


def test_a_loop_that_only_prints_its_loss_is_told_to_return_it():
    step = """\
model.train()
optimizer.zero_grad()
loss = loss_function(model(images), labels)
loss.backward()
optimizer.step()
print(loss.item())"""
    finding, _ = told(step=step)
    assert finding.mistake == "no return"
    assert "`print`" in finding.hint


def test_no_code_of_the_students_runs_to_explain_a_crash(capsys):
    source = """\
class Loud:
    def say(self, *_):
        print("ran")
    __repr__ = __len__ = __dir__ = __getitem__ = say
    size = __class__ = property(say)
def answer(x):
    loud = Loud()
    return 1 / 0, loud, loud.size, loud[0]
"""
    finding = first_finding(task("function").judged(source))
    assert finding.mistake == "division by zero"
    assert "ran" not in capsys.readouterr().out


def test_any_facts_that_a_child_sends_give_a_finding():
    crashes = [
        task("function").observed(written("function", parts))[1].find(Calls).calls[0].crash
        for answers in ANSWERS.values()
        for parts in answers
        if "function" in parts
    ]
    hints, rng = {cause.mistake: cause.hint for cause in CAUSES}, random.Random(0)
    for _ in range(500):
        mixed = Crash(**{name: getattr(rng.choice(crashes), name) for name in Crash.model_fields})
        finding = crash_finding(mixed, "")
        assert finding.mistake == f"raises {mixed.error}" or hints[finding.mistake] == finding.hint


@pytest.mark.skipif(not HAS_COLUMNS, reason="needs Python 3.11")
def test_a_notebook_is_told_the_same():
    source = IMPORTS + written("model", ANSWERS["comma after a value"][0])
    result = checked_live(source.replace("answer", "LinearModel"), "LinearModel", "mnist")
    finding = first_finding(result)
    assert finding.mistake == "comma after a value"
    assert result.source_line(finding.at).endswith("# <-")


SYNTAX = {
    "return\u00a0x": "invisible",
    "return x \u2212 1": "looks like",
    "return (x": "not closed",
    "return x)": "no opening",
    "return 'x": "quotation",
    "if x\n    pass": "colon",
    "return [x x]": "comma",
    "if x:\n\tpass": "tabs",
    "if x:\npass": "must be indented",
    "x = 1\n  x = 2": "same column",
    "class Inner:\n    return x": "not inside a function",
    "return x.sum(dim=1, True)": "with a name",
    "def inner(a=1, b): pass": "default value",
    "return x.sum(dim=1, dim=1)": "twice",
    "if x = 1: pass": "compares",
    "return 2x": "digit",
}


@pytest.mark.parametrize(("body", "words"), SYNTAX.items())
def test_a_syntax_error_is_put_in_plain_words(body, words):
    source = written("function", {"function": body}).replace(" " * 8 + "\t", "\t\t")
    result = task("function").judged(source)
    assert words in first_finding(result).hint
    assert result.checks["values"].title == "your code can be loaded"


def test_every_syntax_cause_has_an_answer():
    hints = [hint for key, hint in SYNTAX_CAUSES.items() if key != TOO_NEW]  # it depends on Python
    assert all(any(words in hint for words in SYNTAX.values()) for hint in hints)
