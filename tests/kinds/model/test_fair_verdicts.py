"""Attention, wrongly wrapped scores, downsampling by rank, and CPU tensors beside a GPU."""

import pytest
import torch

from assignment.kinds.common.job import Plan
from assignment.kinds.judge import judge
from assignment.kinds.lab import read_lab
from assignment.kinds.model.evidence import Construction, Output
from assignment.trace.tensors import default_dtype
from tests.kinds.model.judging import findings, judged, not_passed, observed
from tests.kinds.model.spellings import PAIR, conv, design, edited, linear, mlp, two

MNIST = read_lab("mnist")
PLAN = Plan(batch_sizes=(5,), arguments={"hidden_dim": (21,)})
TOKENS = "h = F.max_pool2d(h, 4).flatten(2).mT\n"  # 49 positions with 4 values each
POOL = "h = F.max_pool2d(h, 4)"
TEN_MAPS = "self.a = nn.Conv2d(1, 10, 5, stride=2)\nself.b = nn.Conv2d(1, 1, 5, stride=2)"

ATTENTION = {
    "a layer": conv(
        TOKENS + "h = h + self.m(h, h, h)[0]",
        196,
        extra="self.m = nn.MultiheadAttention(4, 2, 0.1, batch_first=True)",
    ),
    "by hand": conv(TOKENS + "e = (h @ h.mT).exp()\nh = e / e.sum(-1, keepdim=True) @ h", 196),
    "by logarithms": conv(
        TOKENS + "h = torch.einsum('nij,njc->nic', (h @ h.mT).log_softmax(2).exp(), h)", 196
    ),
    "pooling": conv(TOKENS + "h = (h.softmax(1) * h).sum(1)", 4),
    "a gate on the channels": conv(POOL + "\nh = h * h.mean((2, 3), True).softmax(1)", 196),
    "pooling of the scores": design(
        TEN_MAPS,
        "w = self.b(x).tanh().flatten(2).softmax(2)\nreturn (self.a(x).flatten(2) * w).sum(2)",
        286,
    ),
    "weights that are also passed on": conv(
        TOKENS + "w = h.softmax(1)\nh = w * h + w", 196, "logits"
    ),
    "a softmax that is added": conv(POOL + "\nh = h + h.softmax(1)", 196, "logits"),
    "a softmax times itself": conv(POOL + "\nw = h.softmax(1)\nh = w * w", 196, "logits"),
    "scores times their softmax": mlp(
        last="z = self.b(h)\nreturn z * z.softmax(1)", fails="logits"
    ),
}
PATCHES = """
p = x.new_zeros({shape})
for i in range({count}):
    for j in range({count}):
        {write}
h = {product}
return self.fc({pool}.flatten(1))
"""
KERNELS = "self.k = nn.Parameter(torch.randn(4, 9) / 3)\nself.fc = nn.Linear({}, 10)"
GEOMETRY = {
    "patches assigned by shift": design(
        KERNELS.format(676),
        PATCHES.format(
            shape="len(x), 9, 26, 26",
            count=3,
            write="p[:, 3 * i + j] = x[:, 0, i : i + 26, j : j + 26]",
            product="(self.k @ p.flatten(2)).view(-1, 4, 26, 26)",
            pool="F.max_pool2d(h, 2)",
        ),
        0,
    ),
    "strided patches assigned by position": design(
        KERNELS.format(100),
        PATCHES.format(
            shape="len(x), 5, 5, 9",
            count=5,
            write="p[:, i, j] = x[:, 0, 6 * i : 6 * i + 3, 6 * j : 6 * j + 3].flatten(1)",
            product="p @ self.k.T",
            pool="h",
        ),
        0,
    ),
    "halves assigned": linear(
        "p = torch.empty_like(x)\np[..., :14] = x[..., 14:]\np[..., 14:] = x[..., :14]\n"
        "return self.fc(p.flatten(1))"
    ),
    "the largest values": conv("h = h.flatten(2).topk(5).values", 20),
    "the largest by their indices": conv("h = h.flatten(2)\nh = h.gather(2, h.topk(5)[1])", 20),
    "sorted and cut": conv("h = h.flatten(2).sort(descending=True)[0][..., :5]", 20),
    "attention pooling": conv("h = h.flatten(2)\nh = h @ h[:, :1].softmax(2).mT", 4),
    "attention alone": conv(
        "h = h[..., :7, :7].flatten(2).mT\nh = (h @ h.mT).softmax(2) @ h", 196, "layers"
    ),
    "only sorted": conv("h = h.flatten(2).sort()[0]", 4 * 784, "layers"),
    "the largest channels": conv("h = h.topk(2, dim=1).values", 2 * 784, "layers"),
}
PACK = "p = nn.utils.rnn.pack_padded_sequence(x[:, 0], {}, True, False)\n"
UNPACK = "return self.fc(nn.utils.rnn.pad_packed_sequence(p, True)[0].flatten(1))"
WRITE = "x = x.flatten(1).clone()\n{}\nreturn self.fc(x)"
COUNTS = "n = 1 + (h[:, :3] > 0).sum(1)\n"
DEVICES = {
    "a range up to a number on the gpu": mlp(
        COUNTS + "k = torch.arange(n.max()) < n[:, None]\nh = h.relu() * k[:, :1]", "device"
    ),
    "such a range that follows": mlp(
        COUNTS + "k = torch.arange(n.max(), device=n.device) < n[:, None]\nh = h.relu() * k[:, :1]"
    ),
    "a size on the gpu": mlp(COUNTS + "h = h.relu() * torch.ones(n.max(), 1)[:1]", "device"),
    "a filling on the gpu": mlp(COUNTS + "h = h.relu() * torch.full((1,), n[0] > 0)", "device"),
    "a list of numbers on the gpu": mlp(
        COUNTS + "h = h.relu() * torch.tensor([n.min() > 0])", "device"
    ),
    "a cpu tensor that is sized from the gpu and moved": mlp(
        COUNTS + "h = h.relu() * torch.ones(1).repeat(n.max())[:1].to(h)"
    ),
    "a number on the gpu times a cpu vector": mlp(
        COUNTS + "h = h.relu() * (n.max() * torch.ones(1)).sign().to(h)", "device"
    ),
    "lengths in a list": linear(PACK.format("[28] * len(x)") + UNPACK),
    "lengths from the data": linear(PACK.format("(x[:, 0, 0] > -1).sum(1).cpu()") + UNPACK),
    "lengths on the GPU": linear(PACK.format("(x[:, 0, 0] > -1).sum(1)") + UNPACK, "device"),
    "a packed GRU": linear(
        PACK.format("[28] * len(x)") + "p = self.m(p)[0]\n" + UNPACK,
        init="self.m = nn.GRU(28, 2)\nself.fc = nn.Linear(56, 10)",
    ),
    "split points": linear(WRITE.format("x = torch.cat(x.tensor_split(torch.tensor([9]), 1), 1)")),
    "indices": linear(WRITE.format("x[:, torch.arange(2)] = x[:, torch.arange(2, 4)]")),
    "a vector assigned to a slice": linear(WRITE.format("x[:, :2] = torch.zeros(2).double()")),
    "a vector assigned to a list": linear(
        WRITE.format("x[:, [0, 1]] = torch.zeros(2, dtype=x.dtype)"), "device"
    ),
}
OWN_WIDTH = "self.a = nn.Linear(784, 32)\nself.b = nn.Linear(32, n)\n"
WRAPPED = {
    "after their softmax": mlp(last="z = self.b(h)\nreturn [z.softmax(1), z]", fails="shape"),
    "in train mode only": mlp(
        last="return (self.b(h), h) if self.training else self.b(h)", fails="shape"
    ),
    "an axis in front": mlp(last="return self.b(h)[None]", fails="shape"),
    "with a softmax": mlp(last="return self.b(h).softmax(1)[..., None]", fails="shape logits"),
    "sixteen classes": edited(conv(POOL, 196, more_weights=6 * 197), "196, 10", "196, 16", "shape"),
    "one class": mlp(init=PAIR.replace("10", "1"), fails="shape parameters"),
    "a batch in a view": mlp("h = h.view(200, -1).relu()", "shape"),
    "a batch in a loop": mlp("h = torch.stack([h[i] for i in range(12)]).relu()", "shape"),
    "a batch in a buffer": two(
        "h = h + self.zero", "shape", extra="self.register_buffer('zero', torch.zeros(50, 1))"
    ),
    "a first argument that is not the width": mlp(
        init=OWN_WIDTH, arguments="n=10", fails="parameters"
    ),
}
SURROUNDINGS = {
    "float64 by default": mlp(before="torch.set_default_dtype(torch.float64)"),
    "compiled in place": mlp(extra="self.compile()"),
}
AUGMENTED = {
    name: linear(
        f"{step}\nreturn self.fc(x.flatten(1))",
        fails,
        init="self.t = T.Compose([T.GaussianBlur(3), T.ColorJitter(0.2)])\n"
        "self.fc = nn.Linear(784, 10)",
        before="from torchvision import transforms as T",
    )
    for name, step, fails in [
        ("blurred in train mode", "x = self.t(x) if self.training else x", ""),
        ("always blurred", "x = self.t(x)", "layers"),
        ("also bent by hand", "if self.training:\n    x = self.t(x)\n    x = x.tanh()", "layers"),
    ]
}
FEW_CHECKS = [(ATTENTION, "logits"), (GEOMETRY | AUGMENTED, "layers"), (DEVICES, "device")]


@pytest.mark.parametrize(
    ("answer", "check"),
    [pytest.param(group[name], check, id=name) for group, check in FEW_CHECKS for name in group],
)
def test_one_check(answer, check):
    task = MNIST.task(answer.task).replace(checks=(check,))
    result = judged(answer.source, answer.task, task)
    assert not_passed(result) == answer.fails, findings(result)


@pytest.mark.parametrize("name", WRAPPED | SURROUNDINGS)
def test_every_check(name):
    answer = (WRAPPED | SURROUNDINGS)[name]
    with default_dtype(torch.float32):
        result = judged(answer.source, answer.task, MNIST.task(answer.task), PLAN)
    assert not_passed(result) == answer.fails, findings(result)


@pytest.mark.parametrize("scores", ["self.b(h)[..., None]", "self.b(h)[:, :9]"])
def test_the_recording_fails_shape_whatever_the_child_reports(scores):
    answer = mlp(last=f"return {scores}")
    job, evidence = observed(answer.source, answer.task, MNIST.task(answer.task))
    reported, fits = evidence.find(Construction), (Output(mode="eval", batch=3, fits=True),)
    builds = tuple(build.replace(outputs=fits) for build in reported.builds)
    forged = evidence.merged(evidence.of(reported.replace(builds=builds)))
    assert not_passed(judge(job, forged)) == {"shape"}
