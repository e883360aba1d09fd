import random

import pytest
import torch
from PIL import Image

from assignment.errors import UserError
from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.judge import judge
from assignment.spec.failures import Stop
from tests.kinds.judging import OneTask

TASK = {
    "kind": "accuracy",
    "input_shape": [3, 4, 4],
    "outputs": 3,
    "max_parameters": 200,
    "accuracy": {"floor": 0.5, "target": 0.9},
    "steps": 50,
    "training": {"lr": 0.03, "batch_size": 8, "data": {"source": "folder"}},
}
LINEAR = """
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(3, 3)
    def forward(self, x):
        return self.head(x.mean((2, 3)))
"""


@pytest.fixture(scope="module")
def colours(tmp_path_factory):
    """Invented images in which one colour is the strongest, a folder for each."""
    root, rng = tmp_path_factory.mktemp("colours"), random.Random(0)
    for split in ("train", "test"):
        for channel, name in enumerate(("0 red", "1 green", "2 blue")):
            (root / split / name).mkdir(parents=True)
            for number in range(20):
                pixels = bytes(rng.randrange(100) + 150 * (i % 3 == channel) for i in range(48))
                Image.frombytes("RGB", (4, 4), pixels).save(root / split / name / f"{number}.png")
    return root


@pytest.fixture
def task(colours, tmp_path):
    return OneTask(TASK, data=colours, folder=tmp_path)


def test_a_model_that_learns_gets_full_credit_and_the_same_every_time(task):
    result = task.judged(LINEAR)
    assert result.passed
    assert result.metrics == {"accuracy": 1, "parameters": 12}
    assert len(result.loss_curve) == 2
    assert task.judged(LINEAR) == result


@pytest.mark.parametrize("step", ["z = z.detach()", "z = z.tanh(); z += 1; z = self.head(z)"])
def test_a_broken_backward_pass_is_told_at_its_line(task, step):
    forward = f"z = self.head(x.mean((2, 3)))\n        {step}\n        return z"
    result = task.judged(LINEAR.replace("return self.head(x.mean((2, 3)))", forward))
    [finding] = result.checks["accuracy"].findings
    assert step in result.source_line(finding.at)


def test_a_model_in_double_precision_is_trained_in_it(task):
    assert task.judged(LINEAR.replace("(3, 3)", "(3, 3).double()")).metrics["accuracy"] == 1


@pytest.mark.parametrize(("right", "credit"), [(0, 0), (30, 0), (42, 0.5), (54, 1), (60, 1)])
def test_credit_rises_in_a_line(task, right, credit):
    job, evidence = task.observed(LINEAR)
    predictions = task.reference.labels[:right] + (-1,) * (60 - right)
    training = evidence.find(Training).replace(predictions=predictions)
    result = judge(job, evidence.merged(Evidence.of(training)), task.reference)
    check = result.checks["accuracy"]
    assert (check.credit, check.status == "passed") == (pytest.approx(credit), credit == 1)


def test_the_verifier_gets_no_held_out_label_and_no_exact_image(task, colours, tmp_path):
    [file] = tmp_path.iterdir()
    tensors = {name: t for name, t in torch.load(file).items() if t is not None}
    assert set(tensors) == {"values", "labels", "held_out"}
    assert all(t.untyped_storage().nbytes() == t.nbytes for t in tensors.values())
    labels = torch.tensor(task.reference.labels)
    for guess in (labels.sort().values, torch.arange(60) % 3):
        assert (guess == labels).float().mean() < 0.55
    files = [list(Image.open(path).tobytes()) for path in colours.glob("test/*/*")]
    held_out = tensors["held_out"].permute(0, 2, 3, 1).flatten(1).float()
    nearest = torch.cdist(held_out, torch.tensor(files).float(), float("inf")).amin(1)
    assert nearest.tolist() == [1] * 60


def test_the_classes_are_numbered_by_the_rubrics_seed(colours, tmp_path):
    def number_of_red(seed):
        task = OneTask(TASK, hidden={"seed": seed}, data=colours, folder=tmp_path / str(seed))
        [file] = (tmp_path / str(seed)).iterdir()
        reddest = torch.load(file)["held_out"][:, 0].float().mean((1, 2)).argmax()
        return task.reference.labels[reddest]

    assert set(map(number_of_red, range(8))) == {0, 1, 2}


def test_a_limit_in_training_costs_only_the_accuracy(task):
    job, evidence = task.observed(LINEAR)
    stop = Stop(limit="cpu_time", message="too slow")
    before = {name: each for name, each in evidence.sections.items() if name != "Training"}
    stopped = Evidence(sections=before, stop=stop)
    checks = judge(job, stopped, task.reference).checks
    assert [name for name, check in checks.items() if check.status != "passed"] == ["accuracy"]
    assert checks["accuracy"].findings[0].found == "too slow"


@pytest.mark.parametrize("source", ["folder", "cifar10"])
def test_missing_data_is_the_graders_error(tmp_path, source):
    needy = TASK | {"input_shape": [3, 32, 32], "training": {"data": {"source": source}}}
    with pytest.raises(UserError, match=r"answer is graded by training it.*--data"):
        OneTask(needy, folder=tmp_path)


def test_a_dry_run_needs_no_data_and_says_what_it_left_out():
    dry_run = OneTask(TASK, measure=False)
    result = dry_run.judged(LINEAR)
    assert (result.passed, result.metrics) == (True, {})
    assert "only the grader measures" in result.checks["accuracy"].title
    assert "not measured" in dry_run.lab.local_notes(["answer"])[0]
