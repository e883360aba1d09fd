"""Which definition counts, and what the student is told."""

import os
import subprocess
import sys

import pytest

from assignment.errors import UserError
from assignment.load.answers import find_answers
from assignment.load.execute import load
from assignment.spec.records import Location
from tests.intake.layouts import inside, write, zipped
from tests.load.students import TASKS, answers_in, loaded, model, notebook, output, stub

RIGHT, WRONG = model(), model("'wrong'")
BROKEN = "class Model:\n    def forward(self)\n        return 1\n"
BEGUN = stub().replace("# YOUR CODE HERE\n        raise NotImplementedError", "self.size = 3")
GIVEN = "class Model:\n    def forward(self):\n        x = 1\n        raise NotImplementedError\n"
IN_TEXT = {"cell_type": "markdown", "source": f"Mine:\n```python\n{RIGHT}```"}


def other_outputs(answers):
    return [load(program)().forward() for program in answers.others["Model"]]


@pytest.mark.parametrize(
    "files",
    [
        {"models.py": stub(), "lab.ipynb": notebook(RIGHT)},
        {"models.py": GIVEN, "lab.ipynb": notebook(RIGHT)},
        {"models.py": RIGHT, "lab.ipynb": notebook(stub())},
        {"models.py": RIGHT, "lab.ipynb": notebook("# Mine\n" + RIGHT.replace("'", '"'))},
        {"models.py": RIGHT, "test_lab.py": "from models import Model\nModel.forward(None)"},
        {"models.py": stub(), "lab.ipynb": notebook(RIGHT, "from models import *")},
        {"lab.ipynb": notebook(RIGHT, "from assignment import Model")},
        {"models.py": RIGHT, "lab-submission.zip": zipped({"models.py": WRONG})},
        {"models.py": RIGHT, "models-checkpoint.py": WRONG},
        {"models-checkpoint.py": RIGHT},
        {"a/b.py": RIGHT, "env/pyvenv.cfg": "", "env/bin/models.py": WRONG},
        {"a/b.py": RIGHT, "lib/site-packages/models.py": WRONG, ".git/models.py": WRONG},
        {"a/b.py": RIGHT}
        | inside("assignment", {"errors.py": "", "command_line.py": "", "labs/models.py": WRONG}),
        {"a.zip": zipped({"b/c.py": RIGHT, "env/pyvenv.cfg": "", "env/bin/models.py": WRONG})},
        {"assignment/models.py": RIGHT},
        {"mine/pyvenv.cfg": "", "mine/models.py": RIGHT},
        {"a.ZIP": zipped({"b.zip": zipped({"c\\MODELS.PY": RIGHT})})},
        {"models.py.txt": RIGHT},
        {"lab.ipynb.json": notebook(RIGHT)},
        {"lab.ipynb.py": RIGHT},
        {"renamed.py": notebook(RIGHT)},
        {"models.py": ("# é\n" + RIGHT).encode("cp1252")},
        {"models.py": RIGHT.replace("\n", "\r\n").encode("utf-16")},
        {"models.py": RIGHT.replace("\n", "\r")},
        {"models.py": '"""![](data:image/png;base64,' + "A" * 3_000_000 + ')"""\n' + RIGHT},
        {"lab.ipynb": notebook({"cell_type": "code", "source": RIGHT}, {"source": 3}, "#\ud800")},
        {"lab.ipynb": notebook(RIGHT, {"cell_type": "markdown", "source": WRONG})},
    ],
    ids=lambda files: "+".join(files),
)
def test_the_one_real_answer_counts_without_a_flag(files, tmp_path):
    answers = answers_in(tmp_path, files)
    assert output(answers) == "right"
    assert (answers.others["Model"], answers.notes) == ([], ())


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("final.py", "old/models.py"),
        ("lab.ipynb", "models - Copy.py"),
        ("models.py", "lab.ipynb"),
        ("b.py", "a.zip"),
        ("z.py", "a/a.py"),
        ("lab (2).py", "lab (1).py"),
        ("lab-1.py", "lab.py"),
        ("lab.ipynb", "lab.py"),
    ],
)
def test_different_answers_are_ranked(winner, loser, tmp_path):
    def saved(name, code):
        if name.endswith(".zip"):
            return zipped({"models.py": code})
        return notebook(code) if name.endswith(".ipynb") else code

    answers = answers_in(tmp_path, {winner: saved(winner, RIGHT), loser: saved(loser, WRONG)})
    assert output(answers) == "right"
    assert other_outputs(answers) == ["wrong"]
    assert answers.notes[0].startswith(f"Model: {winner} is used. A different answer is in {loser}")


@pytest.mark.parametrize(
    "loser", [BROKEN, WRONG + "    def count():\n        raise NotImplementedError\n"]
)
def test_a_finished_answer_beats_one_that_is_not(loser, tmp_path):
    answers = answers_in(tmp_path, {"models.py": loser, "lab.ipynb": notebook(RIGHT)})
    assert output(answers) == "right"
    assert "A different answer is in models.py" in answers.notes[0]


def test_a_different_constant_makes_a_different_answer(tmp_path):
    files = {"a.py": "V = 1\n" + model("V"), "b.py": "V = 2\n" + model("V")}
    assert other_outputs(answers_in(tmp_path, files)) == [2]


@pytest.mark.parametrize(
    ("cells", "first", "others"),
    [
        ([RIGHT, WRONG], "wrong", ["right"]),
        ([stub(), RIGHT, "# Again\n" + RIGHT], "right", []),
        (["V = 1", model("V"), "V = 2", model("V")], 2, [1]),
        ([model("Model.V") + "    V = 1", model("Model.V") + "    V = 2"], 2, [1]),
        (["V = 1", model("V"), "V = 2", "Model().forward()"], 2, [1]),
        ([RIGHT, "Model.forward = lambda self: 'wrong'"], "wrong", ["right"]),
        ([model("V"), "V = 1", WRONG], "wrong", [1]),
        ([RIGHT, BROKEN, WRONG], "wrong", ["right"]),
        ([model(number) for number in range(6)], 5, [0, 4, 3]),
    ],
)
def test_each_earlier_definition_keeps_its_own_surroundings(cells, first, others, tmp_path):
    answers = answers_in(tmp_path, {"a.ipynb": notebook(*cells)})
    assert (output(answers), other_outputs(answers)) == (first, others)
    assert answers.crowded == ({"Model"} if len(others) == 3 else set())


def test_many_experiments_do_not_hide_a_backup(tmp_path):
    files = {"a.ipynb": notebook(*map(model, range(6))), "old.py": RIGHT}
    answers = answers_in(tmp_path, files)
    assert other_outputs(answers) == [0, "right", 4]
    assert answers.files == ("a.ipynb", "old.py")


@pytest.mark.parametrize(
    ("setting", "tries"),
    [
        ("torch.set_default_dtype(torch.double)", [True]),
        ("torch.set_default_tensor_type('torch.DoubleTensor')", [True]),
        ("torch.set_default_dtype(torch.float32)", []),
        ("# torch.set_default_dtype(torch.float64)", []),
    ],
)
def test_a_student_who_works_in_float64_gets_a_try_in_it(setting, tries, tmp_path):
    answers = answers_in(tmp_path, f"{setting}\n{RIGHT}")
    assert [program.in_float64 for program in answers.others["Model"]] == tries


def test_each_task_has_its_own_file(tmp_path):
    files = {"models.py": RIGHT + stub("Other"), "lab.ipynb": notebook(stub(), model(name="Other"))}
    answers = answers_in(tmp_path, files)
    assert answers.programs["Model"].definition == Location(file="models.py", line=1)
    assert answers.programs["Other"].definition == Location(file="lab.ipynb", cell=2, line=1)
    assert (answers.files, answers.notes) == (("lab.ipynb", "models.py"), ())


def test_a_begun_stub_beats_an_untouched_one(tmp_path):
    answers = answers_in(tmp_path, {"models.py": stub(), "lab.ipynb": notebook(BEGUN)})
    assert answers.programs["Model"].definition.file == "lab.ipynb"


def test_a_leftover_raise_does_not_make_a_stub(tmp_path):
    last = RIGHT + "        raise NotImplementedError\n"
    assert output(answers_in(tmp_path, WRONG + last)) == "right"


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (RIGHT + BROKEN, 5, "expected ':'"),
        (RIGHT + model("f(1,"), 6, "never closed"),
        (RIGHT + model("'a"), 6, "(detected at line 6)"),
        (RIGHT + "Class Model(object):\n    pass\n", 4, "invalid syntax"),
        ("class Model:\n    def forward(self):\n        x = 1\n    return x\n", 4, "outside"),
        ("def helper(:\n    pass\n" + model("helper()"), 1, "syntax"),
        ("V = 3 +\n" + model("V"), 1, "syntax"),
        ("import os as\n" + model("os"), 1, "syntax"),
        ("class Model:\n    x = 1\nnow the forward\n    def forward(self):\n        pass\n", 3, ""),
        ("class Model:\n\tdef forward(self):\n        return 1\n", 3, "TabError"),
    ],
)
def test_a_syntax_error_costs_the_task_that_needs_it(source, line, words, tmp_path):
    answers = answers_in(tmp_path, source + model(name="Other"))
    program = answers.programs["Model"]
    assert (program.problem.kind, program.problem.at.line) == ("syntax", line)
    assert words in program.problem.message
    assert program.definition is not None
    [block] = program.code()
    assert block.source.split("\n")[line - block.at.line] == source.split("\n")[line - 1]
    assert output(answers, "Other") == "right"


@pytest.mark.parametrize(
    "header",
    [
        "def Other(nn.Module):",
        "clas Other(nn.Module):",
        "Other(nn.Module):",
        "class Other nn.Module):",
        "class Other(nn.Module)",
        " class Other(nn.Module):",
    ],
)
def test_a_mistyped_header_spares_the_class_above(header, tmp_path):
    answers = answers_in(
        tmp_path, {"a.py": f"{RIGHT}\n{header}\n    def count(self):\n        pass"}
    )
    assert output(answers) == "right"
    assert answers.programs["Other"].problem.at.line == 5


@pytest.mark.parametrize(
    ("files", "kind", "words"),
    [
        ({"a.py": model(name="Modle")}, "missing", "There is a `Modle`"),
        ({"a.py": "def main():\n    class Model: pass\n"}, "missing", "top level"),
        ({"a.py": "from models import Model"}, "missing", "not in your submission"),
        ({"a.py": "from solutions.lab import Net as Model"}, "missing", "not in your submission"),
        ({"a.ipynb": notebook(IN_TEXT)}, "missing", "text cell"),
        ({"a.ipynb": notebook(stub(), IN_TEXT | {"cell_type": "raw"})}, "missing", "text cell"),
        ({"a.ipynb": notebook(IN_TEXT | {"source": stub()})}, "missing", "is not defined"),
        ({"a.rar": "Rar!"}, "missing", "only a.rar"),
        ({"a.ipynb": notebook(RIGHT)[:-9]}, "unreadable", "JSON is broken at line 1"),
        ({"a.ipynb": "[1]"}, "unreadable", "no list of cells"),
        ({"a.zip": zipped({"a.py": RIGHT})[:-30]}, "unreadable", "cut short"),
    ],
)
def test_a_missing_answer_is_explained(files, kind, words, tmp_path):
    problem = answers_in(tmp_path, files).programs["Model"].problem
    assert problem.kind == kind
    assert words in problem.message + problem.hint


def test_an_unreadable_file_beside_the_answer_is_noted(tmp_path):
    answers = answers_in(tmp_path, {"a.ipynb": "<html>", "b.py": RIGHT})
    assert output(answers) == "right"
    assert answers.unreadable == ("a.ipynb is not a valid notebook: its JSON is broken at line 1.",)


def test_a_single_file_counts_alone_and_finds_its_helpers(tmp_path):
    files = {"mine.py": "from blocks import V\n" + model("V"), "blocks.py": "V = 'right'"}
    write(tmp_path, files | {"models.py": WRONG + model(name="Other")})
    answers = find_answers(tmp_path / "mine.py", TASKS)
    assert output(answers) == "right"
    assert answers.programs["Other"].problem.kind == "missing"
    assert (answers.root, answers.files) == (tmp_path, ("blocks.py", "mine.py"))


def test_a_single_file_may_import_its_answer(tmp_path):
    write(tmp_path, {"train.py": "from nets import Model", "nets.py": RIGHT})
    answers = find_answers(tmp_path / "train.py", TASKS)
    assert answers.programs["Model"].definition == Location(file="nets.py", line=1)


def test_a_zip_is_read_like_its_folder(tmp_path):
    files = {"lab/models.py": model("open('v.txt').read()"), "lab/v.txt": "right"}
    from_zip = find_answers(write(tmp_path / "a.zip", files), TASKS)
    from_folder = find_answers(write(tmp_path / "élan b", files), TASKS)
    assert from_zip.programs == from_folder.programs
    assert output(from_zip) == "right"
    assert from_folder.files == ("lab/models.py", "lab/v.txt")


@pytest.mark.linux
def test_links_count_only_within_the_submission(tmp_path):
    write(tmp_path, {"staff/models.py": WRONG + model(name="Other"), "work/a.txt": RIGHT})
    (tmp_path / "work/mine.py").symlink_to("a.txt")
    (tmp_path / "work/models.py").symlink_to("../staff/models.py")
    (tmp_path / "work/staff").symlink_to("../staff")
    (tmp_path / "work/loop.py").symlink_to("loop.py")
    os.mkfifo(tmp_path / "work/pipe.py")
    answers = find_answers(tmp_path / "work", TASKS)
    assert output(answers) == "right"
    assert answers.programs["Other"].problem is not None
    assert "models.py is a link that leads out of the submission; use a copy." in answers.unreadable


def test_code_is_the_students_own_lines(tmp_path):
    cells = [
        "import os\nimport sys",
        "x = 1",
        "%%time\nif os:\n    !ls\n    " + "V = 2\n" + model("V"),
    ]
    code = answers_in(tmp_path, {"a.ipynb": notebook(*cells)}).programs["Model"].code()
    assert [(block.at.cell, block.at.line, block.source) for block in code] == [
        (1, 1, "import os"),
        (3, 2, "if os:\n    !ls\n    V = 2"),
        (3, 5, model("V").rstrip()),
    ]


def test_a_dedented_method_is_exposed(tmp_path):
    source = "class Model:\n    pass\n\ndef forward(self, x):\n    return x\ndef main(): pass\n"
    answers = answers_in(tmp_path, source + "class Other: pass\ndef later(self): pass\n")
    program = answers.programs["Model"]
    assert program.strays == {"forward": Location(file="models.py", line=4)}
    assert program.code()[-1].source == "def forward(self, x):\n    return x"
    assert not hasattr(loaded(answers), "forward")


def test_a_path_that_is_not_there_is_a_bad_call(tmp_path):
    with pytest.raises(UserError, match="no file or folder"):
        find_answers(tmp_path / "nothing", TASKS)


def test_finding_answers_runs_nothing_and_imports_nothing_heavy(tmp_path):
    write(tmp_path, {"a.ipynb": notebook("%ls\nimport torch\nV = print(1)", model("torch, V"))})
    code = (
        "import pathlib, sys; from assignment.load.answers import find_answers;"
        "assert find_answers(pathlib.Path(sys.argv[1]), ['Model']).programs['Model'].modules;"
        "print({'torch', 'IPython'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert run.stdout == "set()\n"
