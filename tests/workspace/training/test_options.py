import pytest
import torch

from assignment.errors import UserError
from assignment.spec.training import Recipe
from assignment.workspace.training.options import TrainOptions

CLEAN = "lr: 0.001\nbatch_size: 32\noptimizer: sgd\nhidden_dim: [16, 32]\n"


def asked(tmp_path=None, content=None, **flags):
    options = TrainOptions(["hidden_dim", "kernel"])
    if content is not None:
        path = tmp_path / "réglages 1.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        options.add_file(path)
    options.add(flags)
    return options


def trials(*file, **flags):
    return asked(*file, **flags).planned_runs(Recipe(epochs=7))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("0.001", "1e-3"),
        CLEAN.replace("0.001", '"1E-3"  # small'),
        CLEAN.replace("_", "-"),
        CLEAN.replace("_", " ").title(),
        CLEAN.replace("lr", "learning_rate").replace("optimizer: sgd", "optimiser: SGD"),
        CLEAN.replace("[16, 32]", "16, 32"),
        CLEAN.replace("[16, 32]", "16,32"),
        CLEAN.replace("[16, 32]", "\n  - 16\n  - 32"),
        CLEAN.replace("hidden_dim", "arguments:\n  hidden-dim"),
        CLEAN.replace("32\n", "32.0\n"),
        f"---\nformat: 1\n\n{CLEAN}eval_every: epoch\nseed:\n",
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
    ],
)
def test_a_file_as_people_type_it_equals_a_clean_one(tmp_path, content):
    assert trials(tmp_path, content) == trials(tmp_path, CLEAN)


def test_flags_override_the_file_which_overrides_the_lab(tmp_path):
    (trial,) = trials(tmp_path, CLEAN, lr="0.5", batch_size=None, arguments={"hidden_dim": "9"})
    settings = trial.settings
    assert (settings.lr, settings.batch_size, settings.epochs) == (0.5, 32, 7)
    assert trial.arguments == {"hidden_dim": 9}


def test_data_in_a_file_is_relative_to_the_file(tmp_path):
    assert asked(tmp_path, "data: my data").data == tmp_path / "my data"
    assert asked(tmp_path, "data: synthetic").data == "synthetic"


def test_lists_give_every_combination():
    found = trials(seed=range(2), weight_decay="0,0.01", kernel="(3,3),(1,5)", dtype=torch.float64)
    assert [(t.settings.seed, t.settings.weight_decay, t.arguments["kernel"]) for t in found] == [
        (seed, decay, kernel)
        for seed in (0, 1)
        for decay in (0, 0.01)
        for kernel in [(3, 3), (1, 5)]
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("epoch: 3", "unknown setting 'epoch' .did you mean `epochs`"),
        ("epochs: yes", "epochs should be a valid integer"),
        ("epochs: 0", "epochs should be greater than 0"),
        ("lr: nan", "lr should be a finite number"),
        ("lr: 0,001", "write 0.001"),
        ("weight_decay: 0,1", "write 0.1"),
        ("batch_size: 1,024", "thousands"),
        ("optimizer: rmsprop", "'adam' or 'sgd'"),
        ("lr: 0.1\nlearning-rate: 0.2", "the same setting"),
        ("seed: []", "seed needs a value"),
        ("data: [a, b]", "one folder"),
        ("format: 2", "format: 1"),
        ("lr = 0.1", "keys with values"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=f"réglages 1.yaml.*{message}"):
        trials(tmp_path, content)


def test_a_sweep_has_a_limit():
    with pytest.raises(UserError, match="a sweep may have 200"):
        trials(seed=range(10**9))
