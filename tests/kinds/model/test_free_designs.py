"""Models that are not plain classifiers: their inputs, outputs, objectives and contracts."""

import textwrap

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


def model(init, inputs, forward):
    body = f"def __init__(self):\n    super().__init__()\n{textwrap.indent(init, '    ')}\n"
    body += f"def forward(self, {inputs}):\n{textwrap.indent(forward, '    ')}\n"
    return "class answer(nn.Module):\n" + textwrap.indent(body, "    ")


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


REGRESSION = {"input_shape": [5], "outputs": 1, "objective": "squared_error"}
MLP = "self.net = nn.Sequential(nn.Linear(5, 16), nn.ReLU(), nn.Linear(16, 1))"
PAIR = {
    "inputs": {"image": {"shape": [1, 8, 8]}, "word": {"shape": [], "tokens": 7}},
    "outputs": 4,
    "layers": {"require": {"embedding": {}}},
}
TWO_ARMS = "self.a, self.b, self.head = nn.Linear(64, 8), nn.Embedding(7, 8), nn.Linear(8, 4)"
VAE = {
    "input_shape": [1, 8, 8],
    "outputs": [1, 8, 8],
    "also_returns": {"mean": [3], "log_variance": [3]},
    "objective": "reconstruction",
}
CODER = "self.a, self.b = nn.Linear(64, 6), nn.Linear(3, 64)"
DRAW = """m, v = self.a(x.flatten(1)).chunk(2, 1)
y = self.b(m + torch.randn_like(m) * (v / 2).exp()).sigmoid().view_as(x)
"""
PADDED = {"tokens": {"shape": ["T"], "tokens": 20}, "mask": {"shape": ["T"], "mask": True}}
SENTIMENT = {"lengths": {"T": {"max": 6}}, "inputs": PADDED, "outputs": 2}
TAGGING = SENTIMENT | {"outputs": ["T", 2], "objective": "per_token"}
READER = "self.e, self.head = nn.Embedding(20, 8), nn.Linear(8, 2)\n"
GRU = READER + "self.rnn = nn.GRU(8, 8, batch_first=True)"
ENCODER = READER + "self.mix = nn.TransformerEncoderLayer(8, 2, 8, batch_first=True)"
PACK = "h = nn.utils.rnn.pack_padded_sequence(self.e(x), m.sum(1).cpu(), True, False)\n"
TRANSLATION = {
    "lengths": {"S": {"max": 7}, "T": {"max": 5}},
    "inputs": {"source": {"shape": ["S"], "tokens": 20}, "target": {"shape": ["T"], "tokens": 20}},
    "outputs": ["T", 20],
    "objective": "next_token",
    "causal": "T",
}
TRANSLATOR = GRU.replace("(8, 2)", "(8, 20)")
FORECAST = {
    "lengths": {"T": {"max": 12}},
    "input_shape": [2, "T"],
    "outputs": [1, "T"],
    "objective": "squared_error",
    "causal": "T",
}
TRANSFER = {
    "input_shape": [1, 8, 8],
    "outputs": 3,
    "frozen": ["backbone"],
    "parameters": "affine(32, 3)",
    "checks": ["shape", "logits", "parameters", "overfit", "device"],
}
BACKBONE = """self.backbone = nn.Sequential(nn.Flatten(), nn.Linear(64, 32), nn.ReLU())
self.head = nn.Linear(32, 3)
"""
FREEZE, THROUGH = "self.backbone.requires_grad_(False)", "return self.head(self.backbone(x))"
ANSWERS = {
    "regression": (REGRESSION, MLP, "x", "return self.net(x)", None),
    "regression, no axis": (
        REGRESSION | {"outputs": []},
        MLP,
        "x",
        "return self.net(x)[:, 0]",
        None,
    ),
    "regression, axis lost": (
        REGRESSION,
        MLP,
        "x",
        "return self.net(x)[:, 0]",
        "wrong output shape",
    ),
    "regression, softmax": (
        REGRESSION,
        MLP,
        "x",
        "return self.net(x).softmax(1)",
        "does not learn",
    ),
    "regression, bounded": (
        REGRESSION | {"checks": ["shape", "logits"]},
        MLP,
        "x",
        "return self.net(x).relu()",
        "activation on the output",
    ),
    "two inputs": (
        PAIR,
        TWO_ARMS,
        "x, w",
        "return self.head(self.a(x.flatten(1)) * self.b(w))",
        None,
    ),
    "two inputs, one unused": (
        PAIR,
        TWO_ARMS.replace("nn.Linear(64, 8)", "None"),
        "x, w",
        "return self.head(self.b(w))",
        "output ignores an input",
    ),
    "two inputs, no embedding": (
        PAIR,
        "self.a = nn.Linear(64, 4)",
        "x, w",
        "return self.a(x.flatten(1)) + w[:, None]",
        "missing embedding",
    ),
    "tuple": (VAE, CODER, "x", DRAW + "return y, m, v", None),
    "tuple, noise from NumPy": (
        VAE,
        CODER,
        "x",
        DRAW.replace("torch.randn_like(m)", "m.new_tensor(np.random.randn(*m.shape))")
        + "return y, m, v",
        None,
    ),
    "tuple, not reparameterised": (
        VAE,
        CODER,
        "x",
        DRAW.replace("m + torch.randn_like(m) * (v / 2).exp()", "torch.normal(m, v.exp())")
        + "return y, m, v",
        "gradient cut off",
    ),
    "tuple, other order": (VAE, CODER, "x", DRAW + "return m, v, y", "wrong output shape"),
    "tuple, one tensor": (VAE, CODER, "x", DRAW + "return y", "wrong output shape"),
    "masked mean": (
        SENTIMENT,
        READER,
        "x, m",
        "return self.head((self.e(x) * m[..., None]).sum(1) / m.sum(1, True))",
        None,
    ),
    "packed": (SENTIMENT, GRU, "x, m", PACK + "return self.head(self.rnn(h)[1][0])", None),
    "mask ignored": (
        SENTIMENT,
        READER,
        "x, m",
        "return self.head(self.e(x).mean(1))",
        "padding affects the output",
    ),
    "tagger": (TAGGING, ENCODER, "x, m", "return self.head(self.mix(self.e(x), None, ~m))", None),
    "tagger, mask ignored": (
        TAGGING,
        ENCODER,
        "x, m",
        "return self.head(self.mix(self.e(x)))",
        "padding affects the output",
    ),
    "translator": (
        TRANSLATION,
        TRANSLATOR,
        "s, t",
        "return self.head(self.rnn(self.e(t), self.rnn(self.e(s))[1])[0])",
        None,
    ),
    "translator, peeks": (
        TRANSLATION,
        TRANSLATOR,
        "s, t",
        "return self.head(self.e(s[:, :1]) + self.e(t) + self.rnn(self.e(t))[0][:, -1:])",
        "sees later positions",
    ),
    "forecast": (
        FORECAST,
        "self.c = nn.Conv1d(2, 1, 3)",
        "x",
        "return self.c(F.pad(x, (2, 0)))",
        None,
    ),
    "forecast, centred": (
        FORECAST,
        "self.c = nn.Conv1d(2, 1, 3)",
        "x",
        "return self.c(F.pad(x, (1, 1)))",
        "sees later positions",
    ),
    "frozen": (TRANSFER, BACKBONE + FREEZE, "x", THROUGH, None),
    "never frozen": (TRANSFER, BACKBONE + "self.backbone.eval()", "x", THROUGH, "not frozen"),
    "only under no_grad": (
        TRANSFER,
        BACKBONE,
        "x",
        "with torch.no_grad():\n    h = self.backbone(x)\nreturn self.head(h)",
        "not frozen",
    ),
    "frozen under its second name": (
        TRANSFER,
        "self.net = nn.Sequential(nn.Flatten(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 3))\n"
        "self.backbone = self.net[:3]\n" + FREEZE,
        "x",
        "return self.net(x)",
        None,
    ),
    "all frozen": (TRANSFER, BACKBONE + "self.requires_grad_(False)", "x", THROUGH, "frozen layer"),
    "no backbone": (
        TRANSFER,
        "self.head = nn.Linear(64, 3)",
        "x",
        "return self.head(x.flatten(1))",
        "no frozen part",
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_other_sorts_of_model(name):
    task, *code, mistake = ANSWERS[name]
    result = OneTask({"kind": "model"} | task).judged(model(*code))
    assert [finding.mistake for finding in findings(result)] == [mistake] * bool(mistake)
    assert len(not_passed(result)) == bool(mistake)


@pytest.mark.parametrize(
    ("pooled", "blamed"),
    [
        ("h = h.mean(1)", "h.mean(1)"),
        ("h = (h.softmax(1) * m[..., None]).sum(1)", "softmax"),
        ("h = F.pad(h, (0, 0, 1, 0))\nh = h.sum(1)", "def forward"),  # the padding is innocent
    ],
)
def test_padding_is_blamed_on_the_step_that_lets_it_in(pooled, blamed):
    task = OneTask({"kind": "model", "checks": ["padding"]} | SENTIMENT)
    result = task.judged(model(READER, "x, m", f"h = self.e(x)\n{pooled}\nreturn self.head(h)"))
    [finding] = findings(result)
    assert blamed in result.source_line(finding.at)


@pytest.mark.parametrize(
    ("lengths", "state", "end", "mistakes"),
    [
        ("m.cpu().sum(1)", "None", "", []),
        ("m.sum(1).tolist()", "None", "", []),
        ("m.sum(1)", "None", "", ["lengths on the GPU"]),
        ("m.sum(1).cpu()", "torch.zeros(1, len(x), 8, dtype=h.dtype)", "", ["tensor left behind"]),
        ("m.sum(1).cpu()", "None", ".float()", ["hard-coded dtype"]),
    ],
)
def test_a_recurrent_layer_runs_on_the_pretend_gpu(lengths, state, end, mistakes):
    forward = f"""h = self.e(x)
packed = nn.utils.rnn.pack_padded_sequence(h, {lengths}, True, False)
return self.head(self.rnn(packed, {state})[1][0]){end}"""
    task = OneTask({"kind": "model", "checks": ["device"]} | SENTIMENT)
    assert task.mistakes(model(GRU, "x, m", forward)) == mistakes


def test_a_tagger_may_give_its_lengths_as_a_list():
    forward = """rnn = nn.utils.rnn
packed = rnn.pack_padded_sequence(self.e(x), m.sum(1).tolist(), True, False)
return self.head(rnn.pad_packed_sequence(self.rnn(packed)[0], True, 0, x.shape[1])[0])"""
    task = OneTask({"kind": "model", "checks": ["padding", "device"]} | TAGGING)
    assert task.mistakes(model(GRU, "x, m", forward)) == []


@pytest.mark.parametrize(
    ("task", "scores", "passes"),
    [
        (SENTIMENT, "h.sum(1) / m.sum(1, keepdim=True)", True),
        (SENTIMENT, "self.conv(h.mT).relu().amax(2)", True),
        (SENTIMENT, "self.rnn(h)[0][torch.arange(len(x)), m.sum(1) - 1, :8]", True),
        (TAGGING, "self.rnn(h)[0][..., :8]", True),
        (SENTIMENT, "h.mean(1)", False),
        (SENTIMENT, "self.rnn(h)[0][:, -1, :8]", False),
        (TAGGING, "self.rnn(h)[0][..., 8:]", False),
    ],
)
@pytest.mark.parametrize("longest", [16, 128])
def test_the_amount_of_padding_may_not_change_the_output(task, scores, passes, longest):
    init = (
        GRU.replace("True", "True, bidirectional=True") + "\nself.conv = nn.Conv1d(8, 8, 3, 1, 1)"
    )
    forward = f"h = self.e(x) * m[..., None]\nreturn self.head({scores})"
    contract = task | {"kind": "model", "checks": ["padding"], "lengths": {"T": {"max": longest}}}
    found = [
        each.found for each in findings(OneTask(contract).judged(model(init, "x, m", forward)))
    ]
    assert ["more padding" in each for each in found] == ([] if passes else [True])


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
