"""Models that are not plain classifiers: their inputs, outputs, objectives and contracts."""

import pytest
import yaml
from pydantic import ValidationError

import assignment
from assignment.errors import UserError
from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.judge import judge
from assignment.kinds.lab import read_lab
from assignment.kinds.model.contract import ModelTask
from assignment.kinds.model.evidence import Construction, OwnGradients
from autograder.spec.staff_lab import SOLUTIONS
from tests.kinds.cases import CASES
from tests.kinds.judging import OneTask
from tests.kinds.model.free_answers import (
    ANSWERS,
    FORECAST,
    GRU,
    PAIR,
    READER,
    REGRESSION,
    SENTIMENT,
    TAGGING,
    model,
)
from tests.kinds.model.judging import findings, judged, not_passed, observed

TASKS = {
    name: read_lab(lab).task(name).replace(staff={})
    for lab, name in [("layers", "Autoencoder"), ("attention", "LanguageModel")]
}
LABELLED = {
    case["id"]: case
    for file in ("layers/autoencoder.yaml", "attention/language_model.yaml")
    for case in yaml.safe_load((CASES / file).read_bytes())
}


def failed(result):
    return {name for name, check in result.checks.items() if check.status == "failed"}


@pytest.mark.parametrize("name", LABELLED)
def test_a_labelled_answer_gets_its_verdict_and_its_line(name):
    case = LABELLED[name]
    result = judged(case["source"], case["task"], TASKS[case["task"]])
    assert failed(result) == set(case.get("must_fail", ())), findings(result)
    assert result.passed == (case["verdict"] == "right")
    if "line" in case:
        assert findings(result)[0].line == case["line"]


@pytest.mark.parametrize(
    "name", ["lm-bigram", "lm-leak-in-train-mode", "lm-batch-norm", "autoencoder-detached-input"]
)
def test_a_child_that_hides_a_fault_gains_nothing(name):
    case = LABELLED[name]
    job, evidence = observed(case["source"], case["task"], TASKS[case["task"]])
    for section in [evidence.find(Construction).replace(dependences=()), OwnGradients()]:
        evidence = evidence.merged(evidence.of(section))
    assert not_passed(judge(job, evidence)) == set(case["must_fail"])


@pytest.mark.parametrize("name", ANSWERS)
def test_other_sorts_of_model(name):
    task, *code, mistake = ANSWERS[name]
    result = OneTask({"kind": "model"} | task).judged(model(*code))
    assert [finding.mistake for finding in findings(result)] == [mistake] * bool(mistake)
    assert len(not_passed(result)) == bool(mistake)


@pytest.mark.parametrize(
    ("step", "passes"),
    [
        ("(h - h.mean(-1, True)) / (h.var(-1, keepdim=True) + 1e-5).sqrt() * self.gain", True),
        ("h * (h.square().mean(-1, True) + 1e-5).rsqrt()", True),
        ("h * h.mean(-1, True)", False),
    ],
)
def test_a_normalisation_by_hand_is_seen_between_a_sum_and_a_skip(step, passes):
    init = READER + "self.f, self.gain = nn.Linear(8, 8), nn.Parameter(torch.ones(8))"
    forward = f"h = self.e(x) + self.e.weight[: x.shape[1]]\nreturn self.head(h + self.f({step}))"
    rules = {"checks": ["layers"], "layers": {"require": {"normalisation": {"min": 1}}}}
    task = OneTask({"kind": "model"} | TAGGING | rules)
    assert task.judged(model(init, "x, m", forward)).passed == passes


def test_a_nan_from_a_mask_is_told_once_and_at_its_line():
    forward = """later = x.new_ones(x.shape[2], x.shape[2]).triu(1)
mask = later * -torch.inf
return self.c(x @ (x.mT @ x + mask).softmax(2).mT)"""
    result = OneTask({"kind": "model"} | FORECAST).judged(
        model("self.c = nn.Conv1d(2, 1, 1)", "x", forward)
    )
    [finding] = findings(result)
    assert finding.mistake == "loss is not finite"
    assert "-torch.inf" in result.source_line(finding.at)


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"outputs": 3}, "either `input_shape` or `inputs`"),
        (PAIR | {"input_shape": [3]}, "either `input_shape` or `inputs`"),
        ({"input_shape": [5], "outputs": 1}, "add `objective: squared_error`"),
        (REGRESSION | {"objective": "reconstruction"}, "shaped like a first input"),
        (REGRESSION | {"returns": "log_probabilities"}, "takes no log-probabilities"),
        (REGRESSION | {"checks": ["causality"]}, "needs the key `causal`"),
        (REGRESSION | {"checks": ["padding"]}, "`mask: true`"),
        (REGRESSION | {"input_shape": [10**5, 10**5]}, "at most 4,194,304 values"),
        (TAGGING | {"objective": "next_token"}, "next_token needs"),
        (SENTIMENT | {"causal": "T"}, "input and output have"),
        (SENTIMENT | {"lengths": {}}, "'T' is not allowed"),
        (SENTIMENT | {"arguments": {"T": [3]}}, "in both"),
        (SENTIMENT | {"lengths": {"T": {"max": 6, "step": 2}}}, "do not lead to 6"),
        (FORECAST | {"outputs": [1, "T - 1"]}, "must be 1 or more"),
        (PAIR | {"inputs": {"m": {"shape": [4], "mask": True}}}, "one of `lengths`"),
        (PAIR | {"layers": {"stages": [{"op": "add"}]}}, "needs `joins`"),
        (PAIR | {"layers": {"stages": [{"op": "add", "joins": ["w"]}]}}, "use image, word"),
        (PAIR | {"layers": {"stages": [{"op": "add", "joins": ["image"]}]}}, "with itself"),
        (
            PAIR | {"layers": {"stages": [{"op": "affine"}, {"op": "affine", "after": "word"}]}},
            "result of stage 1",
        ),
    ],
)
def test_a_contract_that_cannot_be_checked_is_refused(task, message):
    with pytest.raises(ValidationError, match=message):
        ModelTask(kind="model", title="", **task)


def test_only_a_classifier_has_an_accuracy():
    goal = {"max_parameters": 100, "accuracy": {"floor": 0.1, "target": 0.9}}
    with pytest.raises(ValidationError, match="an accuracy task is a classifier"):
        AccuracyTask(kind="accuracy", title="", **REGRESSION, **goal)


def test_a_summary_follows_the_arguments():
    scope = {"__name__": "models"}
    exec(LABELLED["lm-window-of-two"]["source"], scope)
    for arguments, vocabulary in [({}, 64), ({"vocabulary": 9}, 9)]:
        shown = assignment.summary(scope["LanguageModel"], lab="attention", show=False, **arguments)
        assert (shown.stages[0].name, shown.stages[-1].shape) == ("tokens", (3, 32, vocabulary))
    with pytest.raises(UserError, match="2 or more classes"):
        assignment.summary(scope["LanguageModel"], lab="attention", vocabulary=1)


def test_a_recurrent_layer_is_one_row_of_a_summary():
    result = OneTask({"kind": "model", "checks": ["shape"]} | TAGGING).judged(
        model(GRU, "x, m", "return self.head(self.rnn(self.e(x))[0]) * m[..., None]")
    )
    [gru] = [stage for stage in result.stages if stage.name == "gru"]
    assert (gru.shape, gru.parameters) == ((3, 6, 8), 6 * (8 * 8 + 8))


def test_an_autoencoder_trains_on_the_images_and_a_language_model_is_refused(tmp_path):
    given = {"runs": tmp_path, "show": False, "data": "synthetic"}
    run = assignment.train("Autoencoder", path=SOLUTIONS / "layers", epochs=2, subset=2000, **given)
    first, last = run.record.epochs
    assert last.test_loss < first.test_loss < 0.25 and last.test_accuracy is None
    assert run.record.best == last and "Reconstructions" in run.pictures
    assert f"{last.test_loss:.4f} @2" in str(assignment.compare(run, runs=tmp_path, show=False))
    with pytest.raises(UserError, match="no data to train LanguageModel"):
        assignment.train("LanguageModel", path=SOLUTIONS / "attention", **given)
