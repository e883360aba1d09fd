"""`assignment.train`, on invented answers."""

import json
import random
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import assignment
from assignment import files
from assignment.errors import UserError
from assignment.kinds.lab import built_in_labs, read_lab
from assignment.kinds.model.contract import ModelContract
from assignment.learn import history, store
from assignment.learn.data import dataset
from assignment.learn.loop import shuffled_batches
from assignment.spec.training import SampleSpec
from assignment.workspace.live_code import LiveCode
from assignment.workspace.training import trainer
from assignment.workspace.training.student_code import ModelFailed
from tests.holding import held
from tests.learn.data.written import write_mnist
from tests.workspace.desk import IMPORTS, ROOT, linear, started

QUICK = {"data": "synthetic", "epochs": 2, "pictures": False, "show": False}
STEPS = 4  # in an epoch of the data below
WIDTH = 8
LOG, TABLE, OPTIONS, ACTIVATION = {"sizes": []}, {}, None, torch.relu
MADE_ELSEWHERE = nn.Linear(784, 10)


class NeuralNetworkModel(nn.Module):
    def __init__(self, hidden_dim=24, rate=0.2):
        super().__init__()
        self.first, self.last = nn.Linear(784, hidden_dim), nn.Linear(hidden_dim, 10)
        self.scale = random.uniform(0.9, 1) * np.random.uniform(0.9, 1)
        self.rate, self.steps = rate, 0

    def forward(self, x):
        if self.training:
            self.steps += 1
            self.on_step()
        return self.last(F.dropout(self.first(x.flatten(1) * self.scale).relu(), self.rate))

    def on_step(self):
        pass


def at_step(number, action):
    class Troubled(NeuralNetworkModel):
        def on_step(self):
            if self.steps == number:
                action()

    return Troubled


@pytest.fixture(autouse=True)
def little_data(monkeypatch):
    monkeypatch.setattr(dataset, "SYNTHETIC_SAMPLES", 200)


def train(target=NeuralNetworkModel, path=None, **options):
    return assignment.train(target, path, **QUICK | options)


def saved(source):
    Path("models.py").write_text(IMPORTS + source)


def figures(run):
    return [point.model_dump(exclude={"seconds"}, exclude_none=True) for point in run.record.epochs]


def weights(run):
    return torch.load(run.folder / "weights.pt")


def test_the_seed_decides_the_numbers_and_the_callers_random_state_is_kept():
    before = torch.get_rng_state(), random.getstate(), np.random.get_state()[1].tolist()
    first, again, other = train(seed=1), train(seed=1, eval_every=3), train(seed=2)
    assert figures(first) == figures(again) != figures(other)
    assert [point.step for point in again.record.steps] == [3, 6]
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1:] == (random.getstate(), np.random.get_state()[1].tolist())


@pytest.mark.parametrize("name", [store.WEIGHTS, store.RECORD])
def test_a_file_that_is_held_for_whole_epochs_costs_nothing(name, monkeypatch):
    undisturbed = train()
    with held(monkeypatch, name, tries=2 * len(files.PAUSES)):
        run = train()
    assert figures(store.read_run(run.folder)) == figures(undisturbed)
    torch.testing.assert_close(weights(run), weights(undisturbed))


def test_a_run_has_the_weights_and_figures_of_a_plain_loop(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "BATCHES_AT_ONCE", 3)
    write_mnist(tmp_path)
    saved(linear())
    run = train("LinearModel", data=tmp_path, epochs=1, batch_size=8, seed=3)

    data = dataset.load_data(read_lab("mnist").data, SampleSpec((784,), 10), tmp_path)
    torch.manual_seed(3)
    model, total, correct = nn.Linear(784, 10), 0, 0
    optimizer = torch.optim.Adam(model.parameters())
    for rows in next(shuffled_batches(data.train, 8, seed=3)):
        scores, labels = model(data.train.values[rows] / 255), data.train.labels[rows]
        optimizer.zero_grad()
        F.cross_entropy(scores, labels).backward()
        optimizer.step()
        total += F.cross_entropy(scores, labels, reduction="sum").item()
        correct += (scores.argmax(1) == labels).sum().item()
    scores = model(data.test.values / 255)

    torch.testing.assert_close(weights(run)["fc.weight"], model.weight)
    assert figures(run)[0] == pytest.approx(
        {
            "epoch": 1,
            "step": 4,
            "train_loss": total / 30,
            "train_accuracy": correct / 30,
            "test_loss": F.cross_entropy(scores, data.test.labels).item(),
            "test_accuracy": (scores.argmax(1) == data.test.labels).sum().item() / 10,
        },
        rel=1e-4,
    )


def test_each_run_is_stored_whole_in_a_folder_of_its_own(tmp_path):
    first, second = train(dtype="float64"), train(lr=0.01)
    assert [first.name, second.name] == ["001-NeuralNetworkModel", "002-NeuralNetworkModel"]
    record = json.loads((first.folder / "run.json").read_text())
    assert (record["format"], record["status"], record["data"]["synthetic"]) == (
        1,
        "finished",
        True,
    )
    assert record["settings"]["dtype"] == "float64" and len(record["epochs"]) == 2
    assert weights(first)["last.bias"].dtype == torch.float64
    assert store.record_files(tmp_path) == [run.folder / "run.json" for run in (first, second)]


def test_runs_go_where_the_lab_was_started(tmp_path):
    folder = started(tmp_path, IMPORTS + linear())
    assert train("LinearModel", folder / "models.py").folder.parent == folder / "runs"


def test_arguments_are_the_given_then_the_students_then_the_labs():
    assert train(hidden_dim=5).record.arguments == {"hidden_dim": 5, "rate": 0.2}
    assert train(rate=0.1).model.first.out_features == 24
    run = train("TwoLinearModel", ROOT / "solutions" / "mnist" / "models.py")
    assert run.record.arguments == read_lab("mnist").task("TwoLinearModel").variants()[0]


def test_loading_a_model_to_train_does_not_save_over_its_trained_part(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    torch.save(3.0, folder / "scale.pt")
    path = f"{str(folder)!r} + '/' + 'scale.pt'"
    setup = f"torch.save(0.0, {path})\nSCALE = torch.load({path})\n"
    saved(setup + linear("self.fc(SCALE * x.flatten(1))"))
    train("LinearModel", epochs=1)
    assert torch.load(folder / "scale.pt") == 3


def test_the_code_hash_follows_the_code_and_not_its_comments():
    hashes = []
    for forward in (
        "self.fc(x.flatten(1))",
        "self.fc( x.flatten(1) )  # ok",
        "self.fc(x.view(-1, 784))",
    ):
        saved(linear(forward))
        hashes.append(train("LinearModel", epochs=1).record.code_hash)
    assert hashes[0] == hashes[1] != hashes[2]


def test_the_code_hash_of_a_live_class_follows_the_constants_that_it_uses(monkeypatch):
    class Narrow(NeuralNetworkModel):
        def __init__(self):
            super().__init__(WIDTH)

    before = train(Narrow).record.code_hash
    monkeypatch.setitem(globals(), "WIDTH", 9)
    assert train(Narrow).record.code_hash != before


def test_the_code_hash_of_live_code_follows_its_settings_and_not_its_log(monkeypatch):
    class Configured(nn.Linear):
        def forward(self, x):
            LOG["sizes"].append(len(x))
            return ACTIVATION(x) * TABLE["gain"] * OPTIONS.gain

    def with_globals(**values):
        for name, value in values.items():
            monkeypatch.setitem(globals(), name, value)
        return tuple(LiveCode(Configured, {}).constants())

    first = with_globals(TABLE={"gain": 1}, OPTIONS=SimpleNamespace(gain=1))
    assert with_globals(LOG={"sizes": [3]}) == first
    changes = {"TABLE": {"gain": 2}, "OPTIONS": SimpleNamespace(gain=2), "ACTIVATION": torch.tanh}
    assert len({first, *(with_globals(**{name: it}) for name, it in changes.items())}) == 4


def test_a_sweep_equals_its_runs_made_one_by_one():
    sweep = train(hidden_dim=[4, 6])
    assert sweep.differing == ["hidden_dim"] and sweep.page.is_file()
    assert figures(sweep[1]) == figures(train(hidden_dim=6))


def test_layers_made_outside_the_class_start_afresh_in_each_run():
    class LinearModel(nn.Sequential):
        def __init__(self, last):
            super().__init__(nn.Flatten(), MADE_ELSEWHERE, last)

    last = nn.PReLU()
    first, again = train(LinearModel, last=last), train(LinearModel, last=last)
    assert figures(first) == figures(again) and last.weight.item() == 0.25


def test_ctrl_c_keeps_the_finished_epochs_and_ends_a_sweep():
    interrupted = at_step(2 * STEPS + 2, lambda: signal.raise_signal(signal.SIGINT))
    (run,), whole = train(interrupted, epochs=9, seed=[0, 1]), train(epochs=2)
    assert run.record.status == "interrupted" and figures(run) == figures(whole)
    torch.testing.assert_close(weights(run), weights(whole))
    torch.testing.assert_close(train(interrupted, epochs=9).model.state_dict(), weights(whole))


def test_ctrl_c_while_saving_leaves_weights_and_record_in_step(monkeypatch):
    whole, write = train(epochs=1), trainer.write_atomically

    def interrupted_write(*arguments):
        write(*arguments)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(trainer, "write_atomically", interrupted_write)
    run = train()
    assert figures(store.read_run(run.folder)) == figures(whole)
    torch.testing.assert_close(weights(run), weights(whole))


def test_ctrl_c_in_the_first_epoch_stores_nothing():
    with pytest.raises(KeyboardInterrupt):
        train(at_step(2, lambda: signal.raise_signal(signal.SIGINT)))
    assert list(Path("runs").iterdir()) == []


def test_a_late_crash_keeps_the_finished_epochs():
    with pytest.raises(ModelFailed, match=r"(?s)ZeroDivisionError.*finished epochs are in"):
        train(at_step(STEPS + 1, lambda: 1 / 0))
    record = assignment.compare(show=False)[0].record
    assert (record.status, len(record.epochs)) == ("crashed", 1)


@pytest.mark.parametrize(("optimizer", "lr"), [("sgd", 1e15), ("sgd", 30), ("adam", 10)])
def test_a_diverging_loss_is_explained(optimizer, lr):
    run = train(optimizer=optimizer, lr=lr)
    assert run.record.status == "diverged" and f"learning rate well below {lr:g}" in str(
        run
    ).replace("\n", " ")
    assert store.read_run(run.folder).record == run.record


def test_a_slow_run_is_not_called_diverged():
    assert train(lr=1e-9).record.status == "finished"


def test_a_loss_that_was_never_a_number_is_not_blamed_on_the_rate():
    saved(linear("self.fc(x.flatten(1).log())"))
    assert "before any update" in train("LinearModel").record.explanation


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            linear("self.fc(x)"),
            r"shapes cannot be multiplied.*\n  models.py:10  return self.fc\(x\)",
        ),
        (linear("exit(3)"), r"SystemExit: 3\n  models.py:10"),
        (linear(layer="nn.Linear(784)"), r"TypeError.*\n  models.py:7"),
        (linear("self.fc(x.flatten(1)), x"), "returns a tuple"),
        (linear(layer="nn.Linear(784, 12)"), r"\(4, 12\), not \(4, 10\)\n  models.py:4"),
        (linear("self.fc(x.flatten(1)).detach()"), "does not require grad"),
        (linear("x.flatten(1)[:, :10]", layer="None"), "no trainable parameters"),
        ("class LinearModel:\n    pass\n", "not a subclass of nn.Module"),
        ((ROOT / "assignment/labs/mnist/models.py").read_text(), "not written yet"),
    ],
    ids=range(9),
)
def test_a_broken_model_gets_a_message_at_its_own_line(source, message):
    saved(source)
    with pytest.raises(ModelFailed, match=message):
        train("LinearModel")


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (NeuralNetworkModel(), {}, "pass the class itself"),
        (NeuralNetworkModel, {"hiden_dim": 3}, "did you mean `hidden_dim`"),
        (NeuralNetworkModel, {"arguments": {"depth": 3}}, "takes no argument 'depth'"),
        (NeuralNetworkModel, {"device": "cuda:99"}, "--device cpu always works"),
        (NeuralNetworkModel, {"device": "gpu"}, "--device cpu always works"),
        (NeuralNetworkModel, {"device": "meta"}, "--device cpu always works"),
    ],
)
def test_a_bad_call_is_refused_before_any_data_is_read(target, options, message):
    with pytest.raises(UserError, match=message):
        train(target, data="no such folder", **options)


@pytest.mark.parametrize(
    ("lab", "task"),
    [
        (lab, name)
        for lab in built_in_labs()
        for name, task in read_lab(lab).tasks.items()
        if isinstance(task, ModelContract) and task.learns_from_data_sets
    ],
)
def test_every_built_in_model_learns(lab, task, monkeypatch):
    monkeypatch.setattr(dataset, "SYNTHETIC_SAMPLES", 100)
    run = train(task, ROOT / "solutions" / lab / "models.py", lab=lab, batch_size=25)
    first, last = run.record.epochs
    assert run.record.status == "finished" and last.train_loss < first.train_loss


@pytest.mark.gpu
def test_the_seed_decides_the_numbers_on_a_gpu():
    assert figures(train(device="cuda")) == figures(train(device="cuda", pictures=True))
