"""Answers that are already in memory: in this process, and in a real kernel."""

import copy
import logging
import os
import random
import warnings

import nbformat
import numpy as np
import pytest
import torch
from nbclient import NotebookClient
from torch import nn

import assignment
from assignment.errors import UserError
from assignment.kinds.lab import built_in_labs, read_lab
from assignment.kinds.model.contract import ModelContract
from tests.workspace.desk import IMPORTS, linear, solution, started

SHARED = nn.Linear(784, 10)


class LinearModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = SHARED

    def forward(self, x):
        print("chatter")
        warnings.warn("a warning", stacklevel=1)
        logging.getLogger("student").error("a log line")
        os.write(2, b"as C++ code writes")
        return self.fc(x.flatten(1))

    @staticmethod
    def parameter_count():
        return 7850


def failures(report):
    (task,) = report.result.tasks.values()
    return {name: check for name, check in task.checks.items() if check.status != "passed"}


def session():
    return (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        torch.get_rng_state().tolist(),
        torch.is_grad_enabled(),
        torch.get_default_dtype(),
        torch.get_num_threads(),
    )


def test_a_check_leaves_the_session_and_the_models_alone_and_is_silent(capfd, caplog):
    model = LinearModel().eval()
    weights = copy.deepcopy(model.state_dict())
    threads = torch.get_num_threads()
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(3)
    try:
        with torch.no_grad():
            before = session()
            report = assignment.check(model, show=False)
            assert session() == before
    finally:
        torch.set_default_dtype(torch.float32)
        torch.set_num_threads(threads)
    assert report.passed, str(report)
    assert model.fc is SHARED is LinearModel().fc
    assert not SHARED.training and SHARED.weight.grad is None
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert capfd.readouterr() == ("", "") and not caplog.records


PICKED = "cuda" if torch.cuda.is_available() else "cpu"


def test_a_device_picked_on_a_gpu_machine_gets_the_graders_verdict(monkeypatch):
    class Moved(LinearModel):
        def __init__(self):
            super().__init__()
            self.to(PICKED)

    monkeypatch.setitem(globals(), "PICKED", "cuda")
    assert assignment.check(Moved, show=False).passed
    assert PICKED == "cuda"


def test_a_subclass_is_checked_as_its_parents_task_at_its_own_line(capsys):
    class SecondTry(LinearModel):
        def forward(self, x):
            return super().forward(x).softmax(1)

    report = assignment.check(SecondTry)
    assert not report and set(failures(report)) == {"logits"}
    assert "return super().forward(x).softmax(1)" in capsys.readouterr().out
    assert failures(report)["logits"].findings[0].file == "test_live.py"


def test_a_helper_module_is_quoted_and_its_layer_is_not_trained(tmp_path, monkeypatch):
    helpers = IMPORTS + "FC = nn.Linear(784, 10)\ndef head(x):\n    return x.softmax(1)\n"
    (tmp_path / "invented_helpers.py").write_text(helpers)
    monkeypatch.syspath_prepend(tmp_path)
    scope = {}
    answer = linear("helpers.head(self.fc(x.flatten(1)))", layer="helpers.FC")
    exec(f"import invented_helpers as helpers\n{IMPORTS}{answer}", scope)
    layer = scope["helpers"].FC
    weight = layer.weight.clone()
    report = assignment.check(scope["LinearModel"], show=False)
    assert "invented_helpers.py:6    return x.softmax(1)" in str(report)
    assert scope["helpers"].FC is layer and layer.weight.equal(weight)


def test_a_class_with_no_source_and_another_name_needs_its_task_named():
    scope = {}
    exec(IMPORTS + linear("self.fc(x)", name="Mine"), scope)
    with pytest.raises(UserError, match=r"no task 'Mine'.*task=\"NAME\""):
        assignment.check(scope["Mine"])
    report = assignment.check(scope["Mine"], task="LinearModel", show=False)
    assert failures(report)["shape"].findings[0].line == 10


def test_a_device_that_is_not_there_is_a_clear_error():
    with pytest.raises(UserError, match="'cuda:99' is not available"):
        assignment.check(LinearModel, device="cuda:99")


def test_summary_builds_at_the_given_width_else_the_students_default():
    class TwoLinearModel(nn.Sequential):
        def __init__(self, hidden_dim=5):
            super().__init__(nn.Flatten(), nn.Linear(784, hidden_dim), nn.Linear(hidden_dim, 10))

    assert assignment.summary(TwoLinearModel, show=False).stages[-2].shape[1] == 5
    assert assignment.summary(TwoLinearModel, hidden_dim=9, show=False).stages[-2].shape[1] == 9
    with pytest.raises(UserError, match="does not take hidden_dim"):
        assignment.summary(LinearModel, hidden_dim=9)


def test_summary_of_a_built_model_has_that_models_sizes():
    model = nn.Sequential(nn.Flatten(), nn.Linear(784, 7), nn.BatchNorm1d(7), nn.Linear(7, 10))
    summary = assignment.summary(model, task="TwoLinearModel", show=False)
    assert summary.parameters == sum(each.numel() for each in model.parameters())
    assert model.training and model[2].num_batches_tracked == 0


def test_summary_of_a_built_language_model_has_that_models_vocabulary():
    model = nn.Sequential(nn.Embedding(27, 4), nn.Linear(4, 27))
    summary = assignment.summary(model, task="LanguageModel", lab="attention", show=False)
    assert summary.parameters == 27 * 4 + 5 * 27
    assert summary.result.tasks["LanguageModel"].passed


@pytest.mark.parametrize("name", built_in_labs())
def test_every_kind_of_task_is_checked_live(name):
    scope = {}
    exec(solution(name), scope)
    one_of_each = {task.kind: (each, task) for each, task in read_lab(name).tasks.items()}
    for each, task in one_of_each.values():
        report = assignment.check(scope[each], show=False)
        assert report.passed, str(report)
        assert not assignment.check(getattr(assignment, each), show=False).passed
        if isinstance(task, ModelContract):
            shape = assignment.summary(scope[each], show=False).stages[-1].shape[1:]
            assert (
                shape == (task.outputs,) if task.is_classifier else len(shape) == len(task.outputs)
            )


TRAINING = {
    "trained": "assignment.train(LinearModel, data='synthetic', epochs=1, subset=64)",
    "compared": "assignment.compare()",
    "broken": linear("self.fc(x)"),
    "crashed": "assignment.train(LinearModel, data='synthetic')",
    "mistyped": "assignment.train(LinearModel, epoch=2)",
}


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    """The notebook from `lab start`, with one wrong answer filled in, run from top to bottom."""
    folder = started(tmp_path_factory.mktemp("kernel"))
    notebook = nbformat.read(folder / "mnist.ipynb", 4)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["answer-LinearModel"].source = linear("self.fc(x.flatten(1)).softmax(1)  # <b>")
    cells["imports"].source += "\nimport random\nstate = random.getstate()"
    later = {
        "state": "assert random.getstate() == state",
        "kept": "report = assignment.check(LinearModel, show=False)",
        "again": "report",
        "summary": "assignment.summary(LinearModel)",
        **TRAINING,
    }
    notebook.cells += [nbformat.v4.new_code_cell(text, id=name) for name, text in later.items()]
    (folder / "models.py").unlink()
    (folder / "mnist.ipynb").unlink()
    where = {"metadata": {"path": folder}}
    NotebookClient(notebook, timeout=300, allow_errors=True, resources=where).execute()
    return {cell.id: cell.get("outputs", []) for cell in notebook.cells}


def test_a_kernel_shows_one_rich_report_that_points_into_the_cell(executed):
    (output,) = executed["check-LinearModel"]
    assert "In[3]:7    return self.fc(x.flatten(1)).softmax(1)" in output.data["text/plain"]
    assert "&lt;b&gt;" in output.data["text/html"] and "# <b>" not in output.data["text/html"]


def test_a_kernel_explains_a_stub_and_shows_nothing_but_reports(executed):
    assert "FAIL  TwoLinearModel / shape" in executed["check-TwoLinearModel"][0].data["text/plain"]
    outputs = (each for name in executed.keys() - TRAINING.keys() for each in executed[name])
    assert {each.output_type for each in outputs} == {"display_data"}


def test_a_kept_report_and_a_summary_show_once(executed):
    assert [len(executed[name]) for name in ("kept", "again", "summary")] == [0, 1, 1]
    for shown in executed["summary"][0].data.values():
        assert "7,850 parameters" in shown and "1 of 1" not in shown


def test_a_kernel_shows_runs_once_and_crashes_without_our_frames(executed):
    *progress, shown = executed["trained"]
    assert {each.name for each in progress} == {"stdout"}
    assert "epoch 1/1  train" in "".join(each.text for each in progress)
    assert shown.data["text/html"].count("<img") == 5
    (table,) = executed["compared"]
    assert "<table" in table.data["text/html"] and "SYNTHETIC DATA" in table.data["text/plain"]
    traceback = "\n".join(executed["crashed"][-1].traceback)
    assert "]:7  return self.fc(x)\n" in traceback and "trainer.py" not in traceback
    said = executed["mistyped"][-1].traceback[0]
    assert said.startswith("unknown setting 'epoch' (did you mean `epochs`?)")


def test_a_task_name_in_quotes_is_told_to_drop_them():
    with pytest.raises(UserError, match=r"without quotes: assignment.check\(blur\)"):
        assignment.check("blur")
