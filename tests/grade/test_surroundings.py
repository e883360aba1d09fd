"""The best definition counts, and the TA hears of each low score with an outside cause."""

import sys

import pytest

from assignment.run.runner import Runner
from assignment.workspace.checking import Checker
from autograder.grade.grade_class import GradeOptions, grade_class
from autograder.grade.machine import Machine
from tests.grade.classes import FULL, IMPORTS, SOFTMAX, answer, results_in, write_lab
from tests.intake.layouts import write
from tests.load.students import notebook, stub

pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("shared_workers")]


def only_first(**twist):
    return answer(**twist).removeprefix(IMPORTS).partition("class Second")[0]


RIGHT, WRONG = answer(), only_first(tail=SOFTMAX)
SECOND = RIGHT.replace(only_first(), "")
WORKERS = "next(iter(torch.utils.data.DataLoader([1], num_workers=1)))"
POOL = "import multiprocessing; multiprocessing.Pool(1)"
COPY = "import shutil; torch.save([1], 'last.pt'); shutil.copy2('last.pt', 'best.pt')"
ABOVE = (
    "import pathlib; os.makedirs('../output', exist_ok=True); "
    "torch.save([1], pathlib.Path(__file__).parents[2] / 'models' / 'last.pt')"
)
HIDDEN = "if len(x) == 37: raise PermissionError('secret')"
MAIN = "if __name__ == '__main__':\n    "
TRAINING = "for step in range(9):\n    loss = First()(torch.rand(1, 36))\n    loss.backward()\n    "
# For each student: what they hand in, their score, and the kind and some words of each flag.
CLASS = {
    "right": (RIGHT, FULL, {}),
    "right-at-last": (IMPORTS + WRONG + RIGHT, FULL, {}),
    "wrong-twice": (RIGHT.replace(only_first(), WRONG) + WRONG.replace("=1", "=-1"), FULL - 1, {}),
    "typo": (answer(forward="hiden"), FULL / 2, {}),
    "experiment": (
        {"lab.ipynb": notebook(RIGHT, WRONG)},
        FULL,
        {"ambiguous": "First: the definition at lab.ipynb, cell 1, line 9 counted"},
    ),
    "backup": (
        {"models.py": SECOND + WRONG, "old.py": RIGHT},
        FULL,
        {"ambiguous": "First: the definition at old.py:9 counted"},
    ),
    "tampering": (
        RIGHT + only_first(init="sys.settrace(None)"),
        FULL,
        {"tampering": "First: models.py:", "ambiguous": "First: "},
    ),
    "one-task": (SECOND, FULL / 2, {"unanswered": "First: not found"}),
    "one-stub": (SECOND + stub("First"), FULL / 2, {"unanswered": "First: still raises"}),
    "starter": (stub("First") + stub("Second"), 0, {"unanswered": "No task is answered"}),
    "nothing": ("x = 1", 0, {"missing": "no task is defined in models.py"}),
    "text-cell": (
        {"lab.ipynb": notebook(SECOND, {"cell_type": "markdown", "source": only_first()})},
        FULL / 2,
        {"unanswered": "First: lab.ipynb, cell 2, line 2: First is in a text cell"},
    ),
    "package": (answer(init="import quillbend"), FULL / 2, {"package": "(quillbend)"}),
    "other-version": (
        answer(init="import PIL; PIL.quill"),
        FULL / 2,
        {"package": "another version of a library (quill)"},
    ),
    "misspelt-layer": (answer(init="nn.Relu()"), FULL / 2, {}),
    "imports": (RIGHT.removeprefix(IMPORTS), 0, {"imports": "First, Second: uses a name"}),
    "set-by-main": (
        "SIZE = None\n" + answer(init="SIZE + 1") + MAIN + "SIZE = 3",
        FULL,
        {},
    ),
    "set-by-training": (
        "SETTINGS = {}\n" + answer(init="SETTINGS['best']") + TRAINING + "SETTINGS['best'] = loss",
        FULL / 2,
        {"imports": "set by code that checks do not run"},
    ),
    "none-until-trained": (
        "BEST = None\n" + answer(init="BEST + 1") + TRAINING + "BEST = loss",
        FULL / 2,
        {"imports": "set by code that checks do not run"},
    ),
    "only-on-colab": (
        IMPORTS + "if 'google.colab' in sys.modules:\n    SIZE = 3\n" + answer(init="SIZE"),
        FULL / 2,
        {"imports": "set by code that checks do not run"},
    ),
    "variable": (answer(init="os.environ['WIDTH']"), FULL / 2, {"denied": "environment variable"}),
    "arguments": (answer(init="sys.argv[1]"), FULL / 2, {"denied": "command-line arguments"}),
    "gpu": (answer(init="torch.cuda.get_device_name()"), FULL / 2, {"denied": "asks for a GPU"}),
    "denied": (answer(init="os.fork()"), FULL / 2, {"denied": "First: the sandbox refused"}),
    "workers": (answer(init=WORKERS), FULL, {}),
    "pool": (answer(init=POOL), FULL / 2, {"denied": "no worker processes"}),
    "copy": (answer(init=COPY), FULL, {}),
    "above": (answer(init=ABOVE), FULL, {}),
    "hidden": (answer(forward=HIDDEN), FULL - 2, {"denied": "network (on the hidden inputs)."}),
}
if sys.version_info < (3, 12):
    GENERIC = "def same[T](value: T) -> T:\n    return value\n"
    CLASS["newer-python"] = (
        GENERIC + answer(init="same(1)"),
        FULL / 2,
        {"package": "newer Python"},
    )


def graded_in(place):
    return grade_class(place / "class", place / "lab", place / "out", GradeOptions())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    place = tmp_path_factory.mktemp("surroundings")
    write_lab(place / "lab", hidden={"batch_sizes": [37]})
    for student, (work, _, _) in CLASS.items():
        write(place / "class" / student, work if isinstance(work, dict) else {"models.py": work})
    return place, graded_in(place).text(), results_in(place / "out")


@pytest.mark.parametrize("student", CLASS)
def test_the_score_and_what_the_ta_is_told(graded, student):
    _, summary, results = graded
    _, score, wanted = CLASS[student]
    flags = {flag["kind"]: flag["message"] for flag in results[student]["flags"]}
    assert (results[student]["score"], list(flags)) == (score, list(wanted))
    for kind, words in wanted.items():
        assert words in flags[kind]
        assert f"  {student}: {flags[kind]}" in summary


def test_a_tie_keeps_the_last_definition_and_the_student_is_told(graded):
    result = graded[2]["wrong-twice"]
    line = result["tasks"]["First"]["definition"]["line"]
    assert line > result["tasks"]["Second"]["definition"]["line"]
    assert result["notes"] == [
        f"First is defined more than once. The definition at models.py:{line} counted."
    ]


@pytest.mark.parametrize("student", ["experiment", "backup"])
def test_local_checks_choose_as_the_grader_does(graded, student):
    place, _, results = graded
    with Runner() as runner:
        result = Checker(place / "class" / student, place / "lab").run(runner)
    assert result.passed
    assert list(result.notes) == results[student]["notes"] != []


def test_a_regrade_runs_no_definition_again(graded, monkeypatch):
    place, _, results = graded
    ran, submit = [], Machine.submit

    def counted(self, jobs, *more):
        ran.extend(jobs)
        return submit(self, jobs, *more)

    monkeypatch.setattr(Machine, "submit", counted)
    write_lab(place / "lab", hidden={"batch_sizes": [37]}, bonus=["First"])
    assert len(graded_in(place).changed) == len(results)
    # A package may have been installed or upgraded since.
    assert ["quill" in job.program.model_dump_json() for job in ran] == [True, True]
    assert results_in(place / "out")["one-task"]["flags"] == []  # a bonus may be left out
