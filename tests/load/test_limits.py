"""No file crashes or holds up the process that reads it."""

import gc
import io
import struct
import zipfile

import psutil
import pytest

from assignment.load import effort, submission
from tests.intake.layouts import zipped
from tests.load.students import answers_in, model, notebook, output

RIGHT = model()


def declaring(size, name="models.py", content=RIGHT):
    """A zip whose table of contents gives `size` for its entry."""
    data = bytearray(zipped({name: content}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, size)
    return bytes(data)


def packed_with(method):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("models.py", RIGHT)
    return buffer.getvalue()


def locked():
    data = bytearray(zipped({"models.py": RIGHT}))
    data[data.rindex(b"PK\1\2") + 8] |= 1
    return bytes(data)


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"models.py": RIGHT})


def endless_table():
    table = b"PK\1\2" + bytes(30_000_000)
    return table + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 9, 9, len(table), 0, 0)


REFUSED = {
    "would unpack to 3.0 GB": lambda: {"a.zip": declaring(3 * 2**30)},
    "takes 200 MB": lambda: {"a.zip": declaring(200 * 2**20)},
    "damaged inside": lambda: {"a.zip": declaring(10, content=RIGHT + "#" * 10**7)},
    "unusual method": lambda: {"a.zip": packed_with(zipfile.ZIP_BZIP2)},
    "password": lambda: {"a.zip": locked()},
    "nested in 3": lambda: {"a.zip": nested(3)},
    "more than 100,000 entries": lambda: {"a.zip": endless_table()},
    "outside its zip": lambda: {"a.zip": zipped({"../models.py": RIGHT, "/models.py": RIGHT})},
    "1 MB of code": lambda: {"a.py": RIGHT + "x = 1\n" * 200_000},
    "lines of output": lambda: {"a.ipynb": '{"cells": [' + "[]," * 3_100_000 + "[]]}"},
    "JSON is broken": lambda: {"a.ipynb": "[" * 100_000},
}


@pytest.mark.parametrize("words", REFUSED)
def test_past_a_limit_the_message_names_it(words, tmp_path):
    problem = answers_in(tmp_path, REFUSED[words]()).programs["Model"].problem
    assert problem.kind == "unreadable"
    assert words in problem.message


AWKWARD = {
    "brackets": "x = " + "(" * 5000 + ")" * 5000,
    "sum": "x = " + "1 + " * 50_000 + "1",
    "attributes": "x = a" + ".b" * 50_000,
    "negations": "x = " + "-" * 50_000 + "1",
    "open brackets": "f(\n" * 3000,
    "alternating quotes": 'a""" """\n' * 3000,
    "escaped quotes": '\\""" ' * 20_000,
    "decorators": "@a b\n" * 3000 + "x = 1",
    "null": "x = '\0'",
    "digits": "x = " + "9" * 50_000,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_code_costs_only_itself(name, tmp_path):
    assert output(answers_in(tmp_path, {"a.py": f"{RIGHT}{AWKWARD[name]}\n"})) == "right"


def test_effort_grows_with_the_number_of_cells_and_no_faster(tmp_path, monkeypatch):
    def cells(count):
        chain = [f"v{n + 1} = v{n}\nmodel = Model()\nprint(model, v{n})" for n in range(count)]
        return {"a.ipynb": notebook("v0 = 'right'", model(f"v{count}"), *chain)}

    monkeypatch.setattr(effort, "MAX_EFFORT", 10 * 1000)
    assert output(answers_in(tmp_path, cells(1000))) == "right"
    assert "too many names" in answers_in(tmp_path, cells(4000)).programs["Model"].problem.message


def test_only_so_many_scripts_are_parsed(tmp_path):
    answers = answers_in(tmp_path, {f"{n}.py": RIGHT for n in range(submission.MAX_SCRIPTS + 20)})
    assert output(answers) == "right"
    assert answers.unreadable[-1] == "15 more files could not be read."


@pytest.mark.filterwarnings("error")
def test_no_zip_stays_open(tmp_path):
    files = {"a.zip": nested(1), "cut.zip": nested(0)[:-9], "locked.zip": locked()}
    gc.disable()
    try:
        assert output(answers_in(tmp_path, files)) == "right"
        assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]
    finally:
        gc.enable()
