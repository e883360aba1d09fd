import pytest

from assignment.kinds.model.contract import ModelTask
from tests.kinds.model.judging import findings, judged, not_passed
from tests.kinds.model.spellings import answer

TASK = ModelTask.model_validate(
    {
        "kind": "model",
        "title": "A fixed network on another shape",
        "input_shape": [2, 8, 8],
        "outputs": 3,
        "returns": "log_probabilities",
        "parameters": "conv(2, 4, 3, 3) + affine(64, 3)",
        "checks": ["shape", "layers", "logits", "parameters", "device"],
        "layers": {
            "stages": [
                {"op": "convolution", "shape": [4, 8, 8], "kernel": [3, 3]},
                {"op": "activation", "function": "tanh"},
                {"op": "pooling", "function": "max", "kernel": [2], "shape": [4, 4, 4]},
                {"op": "dropout", "rate": 0.25},
                {"op": "affine", "shape": [3]},
            ]
        },
    }
)
RIGHT = {
    "conv": "h = self.c(x)",
    "activation": "h = h.tanh()",
    "pool": "h = F.max_pool2d(h, 2)",
    "dropout": "h = F.dropout(h, 0.25, self.training)",
    "head": "z = self.fc(h.flatten(1))",
    "end": "return z.log_softmax(1)",
}
INIT = "self.c = nn.Conv2d(2, 4, 3, padding=1)\nself.fc = nn.Linear(64, 3)"
POOLING_LOOP = """whole, h = h, h.new_zeros(len(h), 4, 4, 4)
for i in range(4):
    for j in range(4):
        h[:, :, i, j] = whole[:, :, 2 * i : 2 * i + 2, 2 * j : 2 * j + 2].amax((2, 3))"""
DILATED = "h = F.conv2d(x, self.c.weight, self.c.bias, padding=2, dilation=2)"
VARIANTS = [
    ({}, ""),
    ({"activation": RIGHT["pool"], "pool": RIGHT["activation"]}, ""),
    ({"activation": "h = 2 / (1 + torch.exp(-2 * h)) - 1"}, ""),
    ({"pool": "h = h.view(-1, 4, 4, 2, 4, 2).amax(5).amax(3)"}, ""),
    ({"pool": "h = h.view(-1, 4, 4, 2, 4, 2).amax((3, 5))"}, ""),
    ({"pool": "h = h.view(-1, 4, 4, 4, 4).amax(4)"}, "layers"),
    ({"pool": "h = h.view(-1, 4, 2, 4, 2, 4).amax(4).amax(2)"}, "layers"),
    ({"pool": POOLING_LOOP}, ""),
    ({"pool": "h = F.max_pool2d(F.max_pool2d(h, (2, 1)), (1, 2))"}, ""),
    ({"pool": "h = F.max_pool2d(F.avg_pool2d(h, (2, 1)), (1, 2))"}, "layers"),
    ({"pool": "h = F.max_pool2d(F.max_pool2d(h, 3, 1, 1), 2)"}, "layers"),
    ({"pool": "h = F.max_pool3d(h, (1, 2, 2))"}, ""),
    ({"pool": "h = F.max_pool2d(h, 2, padding=1, dilation=2)"}, "layers"),
    ({"conv": DILATED}, "layers"),
    ({"pool": "h = F.adaptive_max_pool2d(h, 4)"}, ""),
    ({"dropout": "h = h * (torch.rand_like(h) > 0.25) / 0.75 if self.training else h"}, ""),
    ({"end": "return z - z.logsumexp(1, keepdim=True)"}, ""),
    ({"end": "return z.softmax(1).log()"}, ""),
    ({"end": "return (z.exp() / z.exp().sum(1, keepdim=True)).log()"}, ""),
    ({"head": "z = torch.cat([h.flatten(1) @ self.fc.weight.T], 1) + self.fc.bias"}, ""),
    ({"activation": "h = h.relu()"}, "layers"),
    ({"activation": "h = F.hardtanh(h)"}, "layers"),
    ({"activation": "pass"}, "layers"),
    ({"activation": "h = h.tanh().tanh()"}, "layers"),
    ({"activation": "h = h + h.tanh()"}, "layers"),
    ({"pool": "h = F.avg_pool2d(h, 2)"}, "layers"),
    ({"pool": "h = h[..., ::2, ::2]"}, "layers"),
    ({"dropout": "h = F.dropout(h, 0.75, self.training)"}, "layers"),
    ({"dropout": "h = F.dropout2d(h, 0.25, self.training)"}, "layers"),
    ({"dropout": "pass"}, "layers"),
    ({"dropout": "h = F.dropout(h, 0.25)"}, "logits"),
    ({"end": "return z"}, "logits"),
    ({"end": "return z.softmax(1)"}, "logits"),
    ({"end": "return z.tanh().log_softmax(1)"}, "logits"),
    ({"end": "return z.softmax(1).log_softmax(1)"}, "logits"),
    ({"end": "return z.softmax(1).softmax(1).log()"}, "logits"),
    ({"end": "return F.leaky_relu(z).softmax(1).log()"}, "logits"),
    ({"end": "z = z.clamp(min=0)\nreturn z - z.logsumexp(1, keepdim=True)"}, "logits"),
    ({"end": "return (z.softmax(1) + 1e-8).log()"}, ""),
]


@pytest.mark.parametrize(("changes", "fails"), VARIANTS, ids=str)
def test_variant(changes, fails):
    model = answer("Net", INIT, "\n".join((RIGHT | changes).values()), "0", fails)
    result = judged(model.source, "Net", TASK)
    assert not_passed(result) == model.fails
    assert len(findings(result)) == len(model.fails)


@pytest.mark.parametrize(
    ("changes", "line", "words"),
    [
        ({"activation": "pass"}, RIGHT["conv"], "no activation here"),
        ({"dropout": "pass"}, RIGHT["pool"], "no dropout here"),
        ({"activation": "h = h.tan()"}, "h = h.tan()", "another activation"),
        ({"dropout": "h = F.dropout2d(h, 0.25, self.training)"}, "dropout2d", "whole channels"),
        ({"conv": "h = F.pad(self.c(x[..., 2:]), (1, 1))"}, "nn.Conv2d", "padding"),
        ({"conv": DILATED}, "Conv2d", "dilation (2, 2)"),
    ],
    ids=str,
)
def test_a_wrong_stage_is_told_where_it_can_be_mended(changes, line, words):
    model = answer("Net", INIT, "\n".join((RIGHT | changes).values()), "0", "layers")
    result = judged(model.source, "Net", TASK)
    [finding] = findings(result)
    assert line in result.source_line(finding.at)
    assert words in finding.found + finding.hint
