import inspect
import pickle
import sys
import traceback

import pytest

from assignment.load.execute import location_of
from assignment.spec.records import Location
from tests.load.students import answers_in, loaded, model, notebook, output


def place_of(caught):
    frames = traceback.extract_tb(caught.tb)
    return [at for frame in frames if (at := location_of(frame.filename, frame.lineno))][-1]


def test_an_error_points_at_the_cell_and_line(tmp_path):
    cells = [{"cell_type": "markdown", "source": "Hi"}, "%%time\n\n!ls\n" + model("1 / 0")]
    with pytest.raises(ZeroDivisionError) as caught:
        output(answers_in(tmp_path, {"mon dé cell 3>.ipynb": notebook(*cells)}))
    assert place_of(caught) == Location(file="mon dé cell 3>.ipynb", cell=2, line=6)


def test_an_error_in_a_helper_points_there(tmp_path):
    files = {"a.py": "import b\n" + model("b.f()"), "lib/b.py": "\ndef f():\n    return [][0]"}
    with pytest.raises(IndexError) as caught:
        output(answers_in(tmp_path, files))
    assert place_of(caught) == Location(file="lib/b.py", line=3)


def test_other_code_has_no_place():
    assert location_of(__file__, 1) is None
    assert location_of("<string>", 1) is None


@pytest.mark.parametrize(
    ("setup", "error"),
    [
        ("import not_installed as V", ModuleNotFoundError),
        ("V = 1 / 0", ZeroDivisionError),
        ("W = 1 / 0; V = W", ZeroDivisionError),
        ("if 1 / 0: V = 1", ZeroDivisionError),
    ],
)
def test_a_failed_statement_is_raised_when_its_name_is_used(setup, error, tmp_path):
    instance = loaded(answers_in(tmp_path, f"\n{setup}\n" + model("V")))()
    with pytest.raises(error) as caught:
        instance.forward()
    assert place_of(caught).line == 2


def test_a_definition_that_fails_does_not_fall_back(tmp_path):
    answers = answers_in(tmp_path, model() + "class Model(Model, Missing):\n    pass\n")
    with pytest.raises(NameError, match="Missing") as caught:
        loaded(answers)
    assert place_of(caught).line == 4


def test_a_definition_that_is_never_reached_is_explained(tmp_path):
    with pytest.raises(NameError, match="only under a condition"):
        loaded(answers_in(tmp_path, "if 1 > 2:\n    class Model: pass\n"))


def test_a_script_runs_in_its_own_order(tmp_path):
    with pytest.raises(NameError, match="Base"):
        loaded(answers_in(tmp_path, "class Model(Base): pass\nclass Base: pass\n"))


def test_a_name_that_is_left_out_is_explained(tmp_path):
    source = model() + "    def show(self):\n        return x\nx = Model().forward()\n"
    with pytest.raises(NameError, match=r"'x' is not defined.*models.py:6.*do not run") as caught:
        loaded(answers_in(tmp_path, source))().show()
    assert (caught.value.name, place_of(caught).line) == ("x", 5)


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis"])
def test_a_coding_line_is_obeyed(encoding, tmp_path):
    source = f"# coding: {encoding}\n" + model("'表'")
    assert output(answers_in(tmp_path, {"a.py": source.encode(encoding)})) == "表"


def test_a_broken_helper_of_a_side_method_fails_only_that_method(tmp_path):
    source = "\ndef size(:\n    pass\n" + model() + "    def count():\n        return size()\n"
    with pytest.raises(SyntaxError) as caught:
        loaded(answers_in(tmp_path, source)).count()
    assert location_of(caught.value.filename, caught.value.lineno).line == 2


def test_each_load_is_fresh_and_an_ordinary_module(tmp_path):
    files = {"a.py": "from b import SEEN\n" + model("SEEN.append(1) or SEEN"), "b.py": "SEEN = []"}
    answers = answers_in(tmp_path, files)
    assert output(answers) == output(answers) == [1]
    cls = loaded(answers)
    assert sys.modules[cls.__module__].Model is cls
    assert type(pickle.loads(pickle.dumps(cls()))) is cls
    assert inspect.getsource(cls.forward).strip().startswith("def forward(self):")
    assert "b" not in sys.modules


def test_a_task_may_be_a_function(tmp_path):
    assert loaded(answers_in(tmp_path, "K = 2\ndef Model(x):\n    return K * x\n"))(4) == 8


def test_data_never_overwrites_a_file(tmp_path, scratch):
    (scratch / "v.txt").write_text("mine")
    files = {"a.py": model("open('v.txt').read()"), "v.txt": "older"}
    assert output(answers_in(tmp_path, files)) == "mine"


def test_data_is_written_only_below_the_working_folder(tmp_path):
    files = {"lab/a.py": model(f"'../v.txt', '{tmp_path}/v.txt'"), "v.txt": "data"}
    loaded(answers_in(tmp_path, files))
    assert not (tmp_path / "v.txt").exists()
