"""Seeded random programs. Raise the counts to fuzz for longer."""

import random
import traceback

import pytest

from assignment.load.execute import load, location_of
from tests.load.students import answers_in, model, notebook, output
from tests.load.test_slicing import SCRIPTS, files_of

SETUP = "a, b, c = 1, 2, 3\nitems = [0]\ntable = {'k': 0}\ndef f(): return 1\ndef g(): return 2\n"
STATEMENTS = [
    "{n} = {e}",
    "{n} += {e}",
    "{n}, {m} = {e}, {n}",
    "{n}: int = {e}; {m} = {n}",
    "items.append({e})",
    "items = items[-2:] + [{e}]",
    "table['k'] = {e}",
    "def f():\n    return {n} + len(items)",
    "def g(k={e}):\n    return k + f() - table['k']",
    "def bump():\n    global {n}\n    {n} = {e}\nbump()",
    "def push(into):\n    into.append({e})\npush(items)",
    "class Box:\n    size = {e}\n{n} = Box.size",
    "if {e} % 2:\n{s}\nelse:\n{t}",
    "if {e} % 3:\n{s}",
    "for _ in range(2):\n{s}",
    "try:\n    import not_installed\n    {n} = 0\nexcept ImportError:\n{s}",
    "try:\n    {n} = 7 // ({e} % 2)\nexcept ZeroDivisionError:\n{s}\nelse:\n{t}",
]
EXPRESSIONS = ["a", "b", "c", "5", "sum(items)", "table['k']", "f()", "g()", "(a + c)"]
DEBRIS = [*"()[]{}\"'\\:@!%#\t\n\r\f\0; ", '"""', "\n    ", "class Model", "else:", "%%time\n", "é"]


def statement(rng, depth=0):
    template = rng.choice(STATEMENTS if depth < 2 else STATEMENTS[:7])
    inner = {
        key: "    " + statement(rng, depth + 1).replace("\n", "\n    ")
        for key in "st"
        if f"{{{key}}}" in template
    }
    names = {"n": rng.choice("abc"), "m": rng.choice("abc")}
    return template.format(e=rng.choice(EXPRESSIONS), **names, **inner)


def check_against_python(seed, folder):
    rng = random.Random(seed)
    parts = [statement(rng) + "\n" for _ in range(rng.randint(2, 10))]
    parts.insert(rng.randint(0, len(parts)), model(rng.choice(EXPRESSIONS)))
    whole = {}
    exec(SETUP + "".join(parts), whole)
    # A line of prose sends the file through recovery, which must change nothing.
    parts.insert(rng.randint(0, len(parts)), rng.choice(["", "it's (not code\n", "!ls\n"]))
    name, text = rng.choice(
        [("a.py", SETUP + "".join(parts)), ("a.ipynb", notebook(SETUP, *parts, "Model()"))]
    )
    assert output(answers_in(folder / name, {name: text})) == whole["Model"]().forward(), text


def check_mangled(seed, folder):
    rng = random.Random(seed)
    text = "".join(
        files_of(SCRIPTS[name]).get("models.py", "") for name in rng.sample([*SCRIPTS], 3)
    )
    text = text.replace("while", "if")
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*DEBRIS, ""]) + text[at + rng.choice([0, 0, 1, 9]) :]
    program = answers_in(folder, {"a.py": text}).programs["Model"]
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for block in program.code():
        own = block.source.split("\n")
        # An exported cell is a string on one line of the script.
        assert block.at.cell or own == lines[block.at.line - 1 :][: len(own)]
    program.model_dump_json()
    try:
        if not program.problem:
            load(program)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        assert any(location_of(frame.filename, 1) for frame in frames) or program.name in str(error)


@pytest.mark.parametrize(("check", "count"), [(check_against_python, 400), (check_mangled, 400)])
def test_random_programs(check, count, tmp_path):
    for seed in range(count):
        check(seed, tmp_path)
