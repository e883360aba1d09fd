"""Invented tasks that are no plain classifiers, and answers with model-labelled verdicts."""

import textwrap


def model(init, inputs, forward):
    body = f"def __init__(self):\n    super().__init__()\n{textwrap.indent(init, '    ')}\n"
    body += f"def forward(self, {inputs}):\n{textwrap.indent(forward, '    ')}\n"
    return "class answer(nn.Module):\n" + textwrap.indent(body, "    ")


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
