"""Models that read padded sequences."""

import pytest

from tests.kinds.judging import OneTask
from tests.kinds.model.free_answers import GRU, READER, SENTIMENT, TAGGING, model
from tests.kinds.model.judging import findings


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
