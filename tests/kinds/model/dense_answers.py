"""Answers to the three dense tasks."""

from tests.kinds.model.spellings import OUTPUT_CHECKS, PAIR, edited, linear, mlp, two

PLAIN = "return self.fc(x.flatten(1))"
SCORES = "z = self.fc(x.flatten(1))\n"
RAW = "self.w = nn.Parameter(torch.zeros(10, 784))\nself.b = nn.Parameter(torch.zeros(10))"
GOOD = linear(PLAIN)

AFFINE_MAPS = {
    "weight on the left": linear("return (self.w @ x.flatten(1).T).T + self.b", init=RAW),
    "tensordot": linear(
        "return torch.tensordot(x[:, 0], self.w.view(10, 28, 28), ([1, 2], [1, 2])) + self.b",
        init=RAW,
    ),
    "einsum on the grid": linear(
        'return torch.einsum("nchw,khw->nk", x, self.w.view(10, 28, 28)) + self.b', init=RAW
    ),
    "loop over samples": linear(
        "return torch.stack([self.w.mv(image.flatten()) + self.b for image in x])", init=RAW
    ),
    "loop over classes": linear(
        "return torch.stack([(x.flatten(1) * w).sum(1) for w in self.w], 1) + self.b", init=RAW
    ),
    "loop over rows": linear(
        """
        total = self.b
        for row in range(28):
            total = total + x[:, 0, row] @ self.w[:, 28 * row : 28 * row + 28].T
        return total
        """,
        init=RAW,
    ),
    "loop over pixels": linear(
        """
        x, total = x.flatten(1), self.b
        for i in range(784):
            total = total + x[:, i : i + 1] * self.w[:, i]
        return total
        """,
        init=RAW,
    ),
    "product summed over the grid": linear(
        "return (x * self.w.view(1, 10, 28, 28)).sum(-1).sum(-1) + self.b", init=RAW
    ),
    "bias as a column of ones": linear(
        "return torch.cat([x.flatten(1), x.new_ones(len(x), 1)], 1) @ self.w",
        init="self.w = nn.Parameter(torch.zeros(785, 10))",
    ),
    "filled column by column": linear(
        """
        out = x.new_empty(len(x), 10)
        for k in range(10):
            out[:, k] = x.flatten(1) @ self.w[k] + self.b[k]
        return out
        """,
        init=RAW,
    ),
    "image cut up and joined": linear("return self.fc(torch.cat(x.chunk(2, 3), 2).flatten(1))"),
    "image in patches": linear("return self.fc(F.unfold(x, 7, stride=7).flatten(1))"),
    "mapped over samples": linear("return torch.vmap(lambda image: self.fc(image.flatten()))(x)"),
    "sparse input": linear(
        "return torch.sparse.mm(x.flatten(1).to_sparse(), self.w.T) + self.b", init=RAW
    ),
    "maximum of one channel": linear("return self.fc(x.amax(1).flatten(1))"),
    "weights squashed": linear("return x.flatten(1) @ self.w.tanh().T + self.b", init=RAW),
    "written into out": linear(
        "y = torch.empty_like(x)\ntorch.sub(x, 0.5, out=y)\nreturn self.fc(y.flatten(1))"
    ),
    "reshaped in place": linear("x = x.clone().squeeze_(1)\n" + PLAIN),
    "called directly": edited(GOOD, "def forward", "def __call__"),
    "layer used twice": linear(
        "return (self.fc(x.flatten(1)) + self.fc(x.flip(3).flatten(1))) / 2"
    ),
    "float64 by choice": linear(PLAIN, init="self.fc = nn.Linear(784, 10, dtype=torch.float64)"),
    "factorised weight in task 2": edited(
        two("pass"),
        "return self.b(h)",
        "w, b = self.b.weight @ self.a.weight, self.b(self.a.bias)\n"
        "        return F.linear(x.flatten(1), w, b)",
    ),
    "input scaled in place": linear("x -= 0.5\nx /= 0.5\n" + PLAIN),
    "scaled only if bytes": linear("if x.max() > 1.5:\n    x = x / 255\n" + PLAIN),
    "range asserted": linear("assert 0 <= x.min() and x.max() <= 1\n" + PLAIN),
    "torchvision scaling": linear(
        "return self.fc(self.scale(x).flatten(1))",
        init="self.scale = Normalize([0.13], [0.31])\nself.fc = nn.Linear(784, 10)",
        before="from torchvision.transforms import Normalize",
    ),
    "frozen scaling constant": linear(
        "x = x - self.mean\n" + PLAIN,
        init="self.fc = nn.Linear(784, 10)\n"
        "self.mean = nn.Parameter(torch.tensor(0.13), requires_grad=False)",
    ),
    "temperature": linear(SCORES + "return z / 200"),
    "1x1 convolution": linear(
        "return self.fc(x.view(-1, 784, 1, 1)).flatten(1)  # <-",
        "layers",
        init="self.fc = nn.Conv2d(784, 10, 1)",
    ),
    "fixed blur in task 1": linear(
        "x = F.conv2d(x, self.blur, padding=1)  # <-\n" + PLAIN,
        "layers",
        init="self.fc = nn.Linear(784, 10)\n"
        'self.register_buffer("blur", torch.ones(1, 1, 3, 3) / 9)',
    ),
    "conv1d in task 3": edited(
        mlp(init="self.a = nn.Conv1d(1, hidden_dim, 784)\nself.b = nn.Linear(hidden_dim, 10)"),
        "self.a(x.flatten(1))",
        "self.a(x.flatten(2))[..., 0]",
        "layers",
    ),
    "three maps in task 2": two(
        "h = self.m(h)", "layers parameters", extra="self.m = nn.Linear(hidden_dim, hidden_dim)"
    ),
    "one map in task 2": two(
        "pass", "layers parameters", init="self.a = nn.Linear(784, 10)", last="return h"
    ),
}

NONLINEARITIES = {
    "slope of one": two("h = F.leaky_relu(h, 1.0)"),
    "two halves": two("h = h.relu() - (-h).relu()"),
    "softplus halves": two("h = F.softplus(h) - F.softplus(-h)"),
    "same either way": two("h = torch.where(h > 0, h, h)"),
    "first power": two("h = h**1"),
    "no nans": two("h = torch.nan_to_num(h)"),
    "cancelled": two("r = h.tanh()\nh = h + r - r"),
    "on a copy": two("h.clone().relu_()"),
    "reordered": two("h = h.flip(1).cumsum(1) / 8"),
    "unlisted linear operator": two("h = torch.fft.ifft(torch.fft.fft(h)).real.lerp(h, 0.5)"),
    "noise in training": two("if self.training:\n    h = h + 0.01 * torch.randn_like(h)"),
    "identity in task 3": mlp("h = F.leaky_relu(h, 1.0)", "layers"),
    "halves in task 3": mlp("h = h.clamp(min=0) + h.clamp(max=0)", "layers"),
    "dropout is no activation": mlp("h = F.dropout(h, 0.2, self.training)", "layers"),
    "batch norm is no activation": mlp(
        "h = self.n(h)", "layers", extra="self.n = nn.BatchNorm1d(hidden_dim, affine=False)"
    ),
    "active in training only": mlp("h = h.relu() if self.training else h", "layers"),
    "activation after both": mlp("pass", "layers logits", last="return self.b(h).relu()"),
    "distant clip": two("h = h.clamp(-1e6, 1e6)  # <-", "layers"),
    "distant clip in task 3": mlp("h = F.hardtanh(h, -50, 50)"),
    "slight bend": two("h = h + 1e-6 * h.abs()", "layers"),
    "through a view": two("h.view(-1).relu_()", "layers"),
    "through a slice": two("h[:, :3].clamp_(min=0)", "layers"),
    "through a slice in task 3": mlp("h[:, ::2].relu_()"),
    "masked assignment": mlp("h = h.clone()\nh[h < 0] = 0"),
    "masked assignment in task 2": two("h[h < 0] = 0  # <-", "layers"),
    "masked fill": mlp("h = h.masked_fill(h < 0, 0.0)"),
    "float mask": mlp("h = h * (h > 0).float()"),
    "by abs": mlp("h = (h + h.abs()) / 2"),
    "sine": mlp("h = torch.sin(h)"),
    "rare operator": mlp("h = torch.special.erf(h)"),
    "rare operator in task 2": two("h = torch.asinh(h)  # <-", "layers"),
    "tanh by hand": mlp("h = (h.exp() - (-h).exp()) / (h.exp() + (-h).exp())"),
    "softplus by hand": mlp("h = torch.log(1 + torch.exp(h))"),
    "softplus by logsumexp": mlp("h = torch.stack([h, torch.zeros_like(h)]).logsumexp(0)"),
    "log-sigmoid": mlp("h = F.logsigmoid(h)"),
    "sorted": two("h = h.sort(1).values  # <-", "layers"),
    "shrunk": two("h = F.hardshrink(h, 1e-3)  # <-", "layers"),
    "narrow dead zone": two("h = h * (h.abs() > 1e-6)  # <-", "layers"),
    "narrow clip from below": two("h = F.threshold(h, -40.0, -40.0)  # <-", "layers"),
    "chosen by python": two("h = torch.stack([r if r.sum() > 0 else -r for r in h])", "layers"),
    "element by element": mlp("h = torch.stack([column.relu() for column in h.T], 1)"),
    "random slope": mlp("h = self.r(h)", extra="self.r = nn.RReLU()"),
    "binarised input": linear("x = (x > 0.5).to(x.dtype)  # <-\n" + PLAIN, "layers"),
    "clipped input": linear("x = x.clamp(0, 1)  # <-\n" + PLAIN, "layers"),
    "rounded input": linear("x = (x * 255).to(torch.uint8).to(x.dtype) / 255\n" + PLAIN, "layers"),
    "prelu": mlp("h = self.p(h)", "parameters", extra="self.p = nn.PReLU()  # <-"),
    "layer norm with weights": mlp(
        "h = self.n(h).relu()", "parameters", extra="self.n = nn.LayerNorm(hidden_dim)  # <-"
    ),
    "layer norm in task 2": two("h = F.layer_norm(h, h.shape[1:])  # <-", "layers"),
    "unit length in task 2": two("h = F.normalize(h)  # <-", "layers"),
    "standardised image": linear(
        "x = x.flatten(1)\nx = (x - x.mean(1, keepdim=True)) / x.std(1, keepdim=True)  # <-\n"
        "return self.fc(x)",
        "layers",
    ),
    "standardised through item": linear(
        "x = torch.stack([image / image.std().item() for image in x])\n" + PLAIN, "layers"
    ),
    "scaled by its own maximum": linear(
        "x = x / x.amax((1, 2, 3), keepdim=True)  # <-\n" + PLAIN, "layers"
    ),
    "standardised image in task 3": edited(
        mlp(),
        "x.flatten(1)",
        "((x - x.mean((2, 3), True)) / x.std((2, 3), keepdim=True)).flatten(1)",
    ),
    "instance norm": linear("x = F.instance_norm(x)  # <-\n" + PLAIN, "layers"),
    "batch norm on the scores": linear(
        SCORES + "return self.n(z)",
        "layers",
        init="self.fc = nn.Linear(784, 10)\nself.n = nn.BatchNorm1d(10, affine=False)",
    ),
    "relu in numpy": mlp(
        "h = torch.from_numpy(np.maximum(h.detach().numpy(), 0))", "overfit device"
    ),
}

OUTPUTS = {
    "stable softmax by hand": linear(
        SCORES + "e = (z - z.max(1, keepdim=True).values).exp()\n"
        "return e / e.sum(1, keepdim=True)  # <-",
        "logits",
    ),
    "log of softmax": linear(SCORES + "return z.softmax(1).log()  # <-", "logits"),
    "log-softmax by hand": linear(
        SCORES + "return z - z.exp().sum(1, keepdim=True).log()", "logits"
    ),
    "scaled softmax": linear(SCORES + "return 5 * z.softmax(-1) - 1", "logits"),
    "softmin": linear(SCORES + "return F.softmin(z, 1)", "logits"),
    "softmax in eval only": linear(
        SCORES + "return z if self.training else z.softmax(1)", "logits"
    ),
    "softmax over the batch": linear(SCORES + "return z.softmax(0)  # <-", "logits shape"),
    "softmax in a hook": linear(
        PLAIN,
        "logits",
        init="self.fc = nn.Linear(784, 10)\n"
        "self.fc.register_forward_hook(lambda m, i, o: o.softmax(1))  # <-",
    ),
    "softmax as the activation": mlp("h = h.softmax(1)  # <-", "logits"),
    "hidden softmax by hand": mlp(
        "e = h.exp()\nh = e / (e.sum(-1, keepdim=True) + 1e-9)", "logits"
    ),
    "softmax between in task 2": two("h = h.softmax(1)", "layers logits"),
    "tanh on the scores": two("pass", "logits", last="return self.b(h).tanh()  # <-"),
    "clipped scores": mlp(fails="logits", last="return self.b(h).clamp(-30, 30)  # <-"),
    "in-place relu on the scores": mlp(fails="logits", last="z = self.b(h)\nz.relu_()\nreturn z"),
    "sigmoid by hand on the scores": mlp(
        fails="logits", last="return 1 / (1 + (-self.b(h)).exp())"
    ),
    "relu then softmax": mlp(fails="logits", last="return self.b(h).relu().softmax(1)"),
    "unit scores": mlp(fails="logits", last="return F.normalize(self.b(h))  # <-"),
    "unit scores by hand": mlp(
        fails="logits", last="z = self.b(h)\nreturn z / z.norm(dim=1, keepdim=True)  # <-"
    ),
    "centred scores": mlp(last="z = self.b(h)\nreturn z - z.mean(1, keepdim=True)"),
    "dropout by hand": two("if self.training:\n    h = h * (torch.rand_like(h) > 0.3) / 0.7"),
    "dropout by bernoulli": two(
        "if self.training:\n    h = h * torch.bernoulli(torch.full_like(h, 0.8)) / 0.8"
    ),
    "dropout by selection": two(
        "if self.training:\n    h = torch.where(torch.rand_like(h) < 0.2, 0.0, h / 0.8)"
    ),
    "alpha dropout": two("h = F.alpha_dropout(h, 0.1, self.training)"),
    "very heavy dropout": mlp("h = F.dropout(h.relu(), 0.9, self.training)"),
    "dropout of nothing": two("h = F.dropout(h, 0.0)"),
    "hand dropout left on": two("h = h * (torch.rand_like(h) > 0.3)  # <-", "logits"),
    "slight dropout left on": mlp("h = F.dropout(h.relu(), 0.01)  # <-", "logits"),
    "python noise": mlp("h = h.relu() * random.uniform(0.9, 1.1)", "logits"),
    "drifts with each call": mlp(
        "self.calls += 1\nh = h.relu() + 1e-3 * self.calls", "logits", extra="self.calls = 0"
    ),
}

SHAPES = {
    "global standardising": mlp("h = ((h - h.mean()) / h.std()).relu()  # <-", "shape"),
    "divided by the batch maximum": mlp("h = h.relu()\nh = h / h.max()  # <-", "shape"),
    "batch statistics in eval": mlp(
        "h = self.n(h).relu()",
        "shape",
        extra="self.n = nn.BatchNorm1d(hidden_dim, affine=False, track_running_stats=False)",
    ),
    "samples interleaved": linear("return self.fc(x.view(784, -1).t())", "shape"),
    "scaled by the batch size": linear(SCORES + "return z / len(x)", "shape"),
    "batch of one written in": linear("return self.fc(x.view(1, 784))  # <-", "shape"),
    "batch of 32 written in": linear("return self.fc(x.reshape(32, 784))  # <-", "shape"),
    "at most 64 samples": linear("return self.fc(x[:64].flatten(1))", "shape"),
    "first sample repeated": linear(
        "return self.fc(x[0].flatten()).expand(len(x), 10)", "shape overfit"
    ),
    "running mean in eval": linear(
        "self.mean = 0.9 * self.mean + 0.1 * x.mean().item()\nx = x - self.mean\n" + PLAIN,
        "logits",
        init="self.fc = nn.Linear(784, 10)\nself.mean = 0.0",
    ),
    "squeezed input": linear("return self.fc(x.squeeze().flatten(1))", "shape"),
    "labels in eval": linear(SCORES + "return z if self.training else z.argmax(1)", "shape"),
    "labels": linear(SCORES + "return z.argmax(1)  # <-", OUTPUT_CHECKS, mistake="returns labels"),
    "channel axis left": linear("return self.fc(x.flatten(2))  # <-", "shape"),
    "nine classes": linear(
        PLAIN,
        "shape parameters",
        init="self.fc = nn.Linear(784, 9)",
        mistake="wrong number of classes",
    ),
    "dictionary": linear('return {"z": self.fc(x.flatten(1))}  # <-', "shape"),
    "sparse scores": linear(PLAIN + ".to_sparse()  # <-", OUTPUT_CHECKS),
    "list that holds itself": linear("z = []\nz.append(z)\nreturn z  # <-", OUTPUT_CHECKS),
    "no return": linear("self.fc(x.flatten(1))  # <-", OUTPUT_CHECKS, mistake="no return"),
    "bias alone": linear("return self.fc(torch.zeros_like(x).flatten(1))", OUTPUT_CHECKS),
    "input times zero": linear("return self.fc(0 * x.flatten(1))", OUTPUT_CHECKS),
    "wrong width": linear(
        PLAIN, OUTPUT_CHECKS, init="self.fc = nn.Linear(748, 10)  # <-", mistake="wrong width"
    ),
    "no flatten": linear("return self.fc(x)  # <-", OUTPUT_CHECKS, mistake="missing flatten"),
    "batch swallowed": linear(
        "x = x.view(-1, 28)  # <-\nreturn self.fc(x)", OUTPUT_CHECKS, mistake="batch axis lost"
    ),
    "layer class on a tensor": mlp(
        "h = nn.ReLU(h)  # <-", OUTPUT_CHECKS, mistake="layer class called on a tensor"
    ),
    "tanh class on a tensor": mlp(
        "h = nn.Tanh(h)  # <-", OUTPUT_CHECKS, mistake="layer class called on a tensor"
    ),
    "layer class returned": linear(
        SCORES + "return nn.Softmax(z)  # <-",
        OUTPUT_CHECKS,
        mistake="layer class called on a tensor",
    ),
    "local layer": linear(
        PLAIN,
        OUTPUT_CHECKS,
        init="fc = nn.Linear(784, 10)  # <-",
        mistake="kept in a local variable",
    ),
    "one underscore": edited(
        GOOD, "def __init__(self, ):", "def _init_(self):  # <-", OUTPUT_CHECKS, "misspelt __init__"
    ),
    "one underscore with a width": edited(
        mlp(), "def __init__(", "def _init_(", OUTPUT_CHECKS, "misspelt __init__"
    ),
    "super not called": edited(
        GOOD, "super().__init__()", "super().__init__", OUTPUT_CHECKS, "missing super().__init__()"
    ),
    "foward": edited(
        GOOD, "forward(self, x):", "foward(self, x):  # <-", OUTPUT_CHECKS, "no forward"
    ),
    "forward inside init": edited(
        GOOD,
        "    def forward(self, x):\n",
        "        def forward(self, x):  # <-\n    ",
        OUTPUT_CHECKS,
        "forward outside the class",
    ),
    "forward dedented": edited(
        GOOD,
        "    def forward(self, x):\n        " + PLAIN,
        "def forward(self, x):  # <-\n    " + PLAIN,
        OUTPUT_CHECKS + " derivation",
        "forward outside the class",
    ),
    "not a module": edited(GOOD, "(nn.Module)", "", OUTPUT_CHECKS, "not a module"),
    "required argument": linear(PLAIN, OUTPUT_CHECKS, arguments="size"),
    "raises a base exception": linear("raise KeyboardInterrupt  # <-", OUTPUT_CHECKS),
    "exits": linear("raise SystemExit(0)  # <-", OUTPUT_CHECKS),
}

LISTED = "self.all = [nn.Linear(784, hidden_dim), nn.Dropout(), nn.Linear(hidden_dim, 10)]  # <-"
PARAMETERS = {
    "width by another name": edited(mlp(), "hidden_dim", "width"),
    "width among other arguments": mlp(arguments="pixels=784, hidden_dim=20, classes=10"),
    "width by keyword only": mlp(arguments="*, hidden_dim=20"),
    "no width argument": mlp(fails="parameters", arguments="*_", before="hidden_dim = 20"),
    "width in the wrong place": edited(
        mlp(
            init=PAIR.replace("784", "pixels").replace("hidden_dim", "h"),
            arguments="pixels=784, h=20",
        ),
        "import math",
        "",
        "parameters",
    ),
    "width doubled": mlp(fails="parameters", init=PAIR.replace("hidden_dim", "2 * hidden_dim")),
    "width half followed": mlp(
        fails="shape parameters",
        init="self.a = nn.Linear(784, hidden_dim)\nself.b = nn.Linear(20, 10)",
        arguments="hidden_dim=20",
    ),
    "second bias missing": mlp(
        fails="parameters",
        init="self.a = nn.Linear(784, hidden_dim)\nself.b = nn.Linear(hidden_dim, 10, False)  # <-",
        mistake="missing bias",
    ),
    "spare weights make up the count": linear(
        PLAIN,
        "parameters",
        init="self.fc = nn.Linear(784, 10, False)\nself.b = nn.Parameter(torch.zeros(10))  # <-",
    ),
    "layer called and dropped": mlp(
        "self.m(h)\nh = h.relu()", "parameters", extra="self.m = nn.Linear(hidden_dim, 4)  # <-"
    ),
    "unused lazy layer": mlp(fails="parameters", extra="self.m = nn.LazyLinear(4)"),
    "plain list with dropout": edited(
        two("h = self.all[1](h)", init=LISTED, last="return self.all[2](h)"),
        "self.a(",
        "self.all[0](",
        "parameters",
    ),
    "layer in a dictionary": linear(
        'return self.d["fc"](x.flatten(1))',
        "parameters",
        init='self.d = {"fc": nn.Linear(784, 10)}  # <-',
    ),
    "global layer": linear(
        "return FC(x.flatten(1))", "parameters", init="pass", before="FC = nn.Linear(784, 10)  # <-"
    ),
    "made on the first call": linear(
        "if self.fc is None:\n    self.fc = nn.Linear(784, 10).to(x)  # <-\n" + PLAIN,
        "parameters",
        init="self.fc = None",
    ),
    "tensors that are not parameters": linear(
        "return x.flatten(1) @ self.w + self.b",
        "parameters device",
        init="self.w = torch.zeros(784, 10, requires_grad=True)  # <-\n"
        "self.b = torch.zeros(10, requires_grad=True)",
    ),
    "all frozen": linear(
        PLAIN,
        "parameters",
        init="self.fc = nn.Linear(784, 10)\nfor p in self.parameters():\n"
        "    p.requires_grad = False  # <-",
    ),
    "frozen bias": mlp(fails="parameters", extra="self.b.bias.requires_grad_(False)  # <-"),
    "count as a float": linear(PLAIN, count="15700 / 2"),
    "count by numpy": linear(PLAIN, count="np.prod([28, 28, 10]) + 10"),
    "count as a class method": edited(
        GOOD,
        "@staticmethod\n    def parameter_count()",
        "@classmethod\n    def parameter_count(cls)",
    ),
    "count from a tensor": linear(PLAIN, "derivation", count="torch.empty(785, 10).numel()  # <-"),
    "count without gradients": edited(GOOD, "@staticmethod", "@staticmethod\n    @torch.no_grad()"),
    "count as text": linear(PLAIN, "derivation", count='"7850"  # <-'),
    "count looked up": linear(
        PLAIN,
        "derivation",
        count="COUNT",
        before="COUNT = sum(p.numel() for p in nn.Linear(784, 10).parameters())",
    ),
    "count never ends": linear(PLAIN, "derivation", count="sum(1 for _ in iter(int, 1))"),
    "count needs self": edited(
        GOOD,
        "@staticmethod\n    def parameter_count()",
        "def parameter_count(self)",
        "derivation",
        "parameter_count needs a model",
    ),
    "count missing": edited(GOOD, "parameter_count", "count", "derivation"),
}

LEARNING = {
    "data attribute": mlp("h = h.relu().data  # <-", "overfit"),
    "copied by torch.tensor": mlp("h = torch.tensor(h.relu())  # <-", "overfit"),
    "detached weight": linear(
        "return F.linear(x.flatten(1), self.fc.weight.detach(), self.fc.bias)  # <-", "overfit"
    ),
    "detached scores": linear(PLAIN + ".detach()  # <-", "overfit"),
    "inference mode": linear("with torch.inference_mode():\n    " + PLAIN, "overfit"),
    "step function": mlp("h = (h > 0).to(h.dtype)  # <-", "overfit"),
    "sign has a zero gradient": mlp("h = h.sign()"),
    "straight through": mlp("h = h + (h.relu() - h).detach()"),
    "detached input": linear("return self.fc(x.detach().flatten(1))"),
    "overwrites what backward needs": mlp("h = h.sigmoid()\nh *= 2  # <-", "overfit"),
    "dead units": mlp("h = (h - 1e6).relu()", "overfit"),
    "not a number": mlp("h = (h - 100).log()", "overfit"),
    "gradients switched off in the constructor": mlp(extra="torch.set_grad_enabled(False)"),
    "huge starting weights": mlp(
        extra="nn.init.normal_(self.a.weight)\nnn.init.normal_(self.b.weight)"
    ),
    "weights clipped each call": mlp(
        "with torch.no_grad():\n    self.b.weight.clamp_(-5, 5)\nh = h.relu()"
    ),
    "tiny starting weights": two("pass", extra="for p in self.parameters():\n    p.data *= 1e-4"),
    "last layer at zero": mlp(extra="nn.init.zeros_(self.b.weight)"),
    "checkpointed": mlp(
        "h = checkpoint(torch.tanh, h, use_reentrant=False)",
        before="from torch.utils.checkpoint import checkpoint",
    ),
}

PICKED = 'device = torch.device("cuda" if torch.cuda.is_available() else "cpu")'
OWN_BACKWARD = """
    class Ramp(torch.autograd.Function):
        @staticmethod
        def forward(ctx, h):
            ctx.save_for_backward(h)
            return h.relu()

        @staticmethod
        def backward(ctx, grad):
            return torch.where(ctx.saved_tensors[0] > 0, grad, torch.zeros(grad.shape))  # <-
"""
DEVICES = {
    "follows by keyword": mlp(
        "h = h.maximum(torch.zeros(h.shape, device=h.device, dtype=h.dtype))"
    ),
    "follows by to": mlp("h = h.maximum(torch.zeros(h.shape).to(h))"),
    "follows by type_as": mlp("h = h.maximum(torch.zeros(h.shape).type_as(h))"),
    "follows and is promoted": mlp("h = h.relu() + torch.tensor([0.5], device=x.device)"),
    "follows if on a gpu": mlp("z = torch.zeros(1)\nh = h.maximum(z.cuda() if h.is_cuda else z)"),
    "input follows the weights": linear("x = x.to(self.fc.weight.device)\n" + PLAIN),
    "attribute moved each call": mlp(
        "h = h.relu() * self.k.to(h.device)", extra="self.k = torch.ones(1)"
    ),
    "legacy constructor": mlp("h = h.relu() * torch.Tensor([2.0])  # <-", "device"),
    "numpy constant follows": mlp("h = h.relu() * torch.from_numpy(np.ones(1)).to(h)"),
    "numpy constant stays": mlp("h = h.relu() * torch.from_numpy(np.ones(1, 'f'))  # <-", "device"),
    "moves its own attribute": edited(
        mlp("h = h.relu() * self.k", extra="self.k = torch.ones(1)"),
        "    def forward",
        "    def _apply(self, fn):\n        self.k = fn(self.k)\n"
        "        return super()._apply(fn)\n\n    def forward",
    ),
    "index on the cpu": mlp("h = h.relu()[:, torch.arange(h.size(1))]"),
    "logged on the cpu": mlp("self.seen = h.detach().cpu().numpy().mean()\nh = h.relu()"),
    "picked device in the constructor": mlp(extra="self.to(device)", before=PICKED),
    "picked device in forward": mlp("h = h.relu().to(device)  # <-", "device", before=PICKED),
    "named gpu": mlp('h = h.relu().to("cuda:0")  # <-', "device"),
    "named mps": mlp('h = h.relu().to("mps")  # <-', "device"),
    "cuda in the constructor": mlp(fails="device", extra="self.cuda()  # <-"),
    "layer made on cuda": linear(
        PLAIN, "device", init='self.fc = nn.Linear(784, 10, device="cuda")  # <-'
    ),
    "cuda tensor type": linear("x = x.type(torch.cuda.FloatTensor)  # <-\n" + PLAIN, "device"),
    "cpu tensor type": linear("x = x.type(torch.FloatTensor)  # <-\n" + PLAIN, "device"),
    "device remembered": mlp(
        "h = h.relu().to(self.d)  # <-", "device", extra="self.d = self.a.weight.device"
    ),
    "round trip": mlp("h = h.cpu().relu().to(x.device)  # <-", "device"),
    "mixed precision on a gpu only": mlp(
        'with torch.autocast("cuda", enabled=x.is_cuda):\n    h = h.relu()'
    ),
    "float scores": linear(PLAIN + ".float()  # <-", "device"),
    "float32 by name": linear("x = x.to(torch.float32)  # <-\n" + PLAIN, "device"),
    "numpy for logging": mlp("self.seen = h.detach().numpy()  # <-\nh = h.relu()", "device"),
    "mask made on the cpu": two(
        "if self.training:\n    h = h * (torch.rand(h.shape) > 0.2)  # <-", "device"
    ),
    "one-element constant": mlp("h = torch.max(h, torch.tensor([0.0]))  # <-", "device"),
    "global constant": mlp("h = h.relu() * ONE", "device", before="ONE = torch.ones(1)  # <-"),
    "output buffer on the cpu": linear(
        "out = torch.zeros(len(x), 10)  # <-\nout[:] = self.fc(x.flatten(1))\nreturn out", "device"
    ),
    "output buffer in float32": linear(
        "out = torch.zeros(len(x), 10, device=x.device)  # <-\nout += self.fc(x.flatten(1))\n"
        "return out",
        "device",
    ),
    "backward on the cpu": mlp("h = Ramp.apply(h)", "device", before=OWN_BACKWARD),
}

ANSWERS = AFFINE_MAPS | NONLINEARITIES | OUTPUTS | SHAPES | PARAMETERS | LEARNING | DEVICES
