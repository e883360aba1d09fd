# Invented answers with model-labelled verdicts. Each is a right answer, or one with an edit.
# An edit is [old text, new text, the checks that fail]. With no checks, it is still right.
affine_backward:
  source: |
    def affine_backward(upstream, cache):
        x, w, b = cache
        return upstream @ w.T, x.T @ upstream, upstream.sum(0)
  edits:
    a list: ["return upstream @ w.T, x.T @ upstream, upstream.sum(0)", "return [upstream @ w.T, x.T @ upstream, upstream.sum(0)]"]
    through autograd:
      - "return upstream @ w.T, x.T @ upstream, upstream.sum(0)"
      - "t = [torch.tensor(a, requires_grad=True) for a in cache]; (t[0] @ t[1] + t[2]).backward(torch.tensor(upstream)); return tuple(a.grad.numpy() for a in t)"
    kept axis: ["sum(0)", "sum(0, keepdims=True)", values]
    squeezed: ["upstream @ w.T", "(upstream @ w.T).squeeze()", values]
    float32: ["x.T @ upstream", "(x.T @ upstream).astype(np.float32)", values]
    a tensor: ["upstream.sum(0)", "torch.tensor(upstream).sum(0)", values]
    writes into the cache: ["return upstream @ w.T, x.T @ upstream, upstream.sum(0)", "b[:] = upstream.sum(0); return upstream @ w.T, x.T @ upstream, b", arguments]
Swish:
  source: |
    class Swish(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * torch.sigmoid(x)

        @staticmethod
        def backward(ctx, g):
            (x,) = ctx.saved_tensors
            s = torch.sigmoid(x)
            return g * (s + x * s * (1 - s))
  edits:
    tanh: ["s = torch.sigmoid(x)", "s = (1 + torch.tanh(x / 2)) / 2"]
    clamped: ["s = torch.sigmoid(x)", "s = 1 / (1 + torch.exp(-x.clamp(-60, 60)))"]
    once differentiable: ["    def backward", "    @torch.autograd.function.once_differentiable\n    def backward"]
    in float32: ["s = torch.sigmoid(x)", "s = torch.sigmoid(x.float()).to(x.dtype)"]
    through numpy: ["x * torch.sigmoid(x)", "x * torch.from_numpy(0.5 + np.tanh(x.detach().numpy() / 2) / 2)"]
    overflows forward: ["x * torch.sigmoid(x)", "x * x.exp() / (1 + x.exp())", extremes]
    overflows backward: ["x * s * (1 - s)", "x * (-x).exp() / (1 + (-x).exp()) ** 2", extremes]
    divides by x: ["s = torch.sigmoid(x)", "s = x * torch.sigmoid(x) / x", gradients]
    ignores upstream: ["g * (s", "(s", gradients]
    changes upstream: ["g * (s + x * s * (1 - s))", "g.mul_(s + x * s * (1 - s))", arguments]
    silu: ["x * torch.sigmoid(x)", "nn.SiLU()(x)", values]
    silu backward: ["g * (s + x * s * (1 - s))", "torch.ops.aten.silu_backward(g, x)", values]
    autograd inside:
      - "return g * (s + x * s * (1 - s))"
      - "return torch.autograd.functional.vjp(lambda z: z * z.sigmoid(), x, g)[1]"
      - values
    backward inside:
      - "return g * (s + x * s * (1 - s))"
      - "z = x.detach().requires_grad_(); torch.enable_grad()(lambda: (z * z.sigmoid()).backward(g))(); return z.grad"
      - values
    a module: ["torch.autograd.Function", "nn.Module", values]
    no backward: ["def backward", "def backwards", gradients]
kaiming_normal_:
  source: |
    def kaiming_normal_(weight):
        std = (2 / weight[0].numel()) ** 0.5
        weight.data.normal_(0, std)
  edits:
    rebinds data: ["weight.data.normal_(0, std)", "weight.data = torch.randn(weight.shape) * std"]
    own generator: ["weight.data.normal_(0, std)", "weight.data[...] = torch.tensor(np.random.default_rng().normal(0, std, weight.shape))"]
    inverse of the distribution function: ["normal_(0, std)", "uniform_(-1 + 1e-7, 1 - 1e-7).erfinv_().mul_(std * 2**0.5)"]
    returns it: ["weight.data.normal_(0, std)", "weight.data.normal_(0, std); return weight"]
    variance as deviation: ["** 0.5", "", values]
    no factor of two: ["2 /", "1 /", values]
    one more input: ["weight[0].numel()", "(weight[0].numel() + 1)", values]
    uniform: ["normal_(0, std)", "uniform_(-std * 3**0.5, std * 3**0.5)", variety]
    cut at two deviations: ["normal_(0, std)", "normal_(0, std).clamp_(-2 * std, 2 * std)", values]
    equal rows: ["normal_(0, std)", "copy_(torch.randn(weight.shape[1:]) * std)", values]
    adds: ["normal_(0, std)", "add_(torch.randn_like(weight) * std)", values]
    seeds itself: ["weight.data.n", "torch.manual_seed(0); weight.data.n", values]
    rebinds the name: ["weight.data.normal_(0, std)", "return torch.randn_like(weight) * std", values]
    refused for a parameter: ["weight.data", "weight", values]
    leaves it frozen: ["weight.data", "weight.requires_grad_(False)", values]
    makes it float64: ["weight.data.normal_(0, std)", "weight.data = torch.from_numpy(np.random.randn(*weight.shape) * std)", values]
    the library's fan: ["weight[0].numel()", "nn.init._calculate_fan_in_and_fan_out(weight)[0]", values]
BatchNorm:
  source: |
    class BatchNorm(nn.Module):
        def __init__(self, features, momentum=0.1, eps=1e-5):
            super().__init__()
            self.m, self.eps = momentum, eps
            self.weight = nn.Parameter(torch.ones(features))
            self.bias = nn.Parameter(torch.zeros(features))
            self.register_buffer("running_mean", torch.zeros(features))
            self.register_buffer("running_var", torch.ones(features))

        def forward(self, x):
            mean, var = self.running_mean, self.running_var
            if self.training:
                mean, var = x.mean(0), x.var(0, unbiased=False)
                self.running_mean.data = (1 - self.m) * self.running_mean + self.m * mean.detach()
                self.running_var = (1 - self.m) * self.running_var + self.m * x.var(0).detach()
            return (x - mean) / (var + self.eps).sqrt() * self.weight + self.bias
  edits:
    mean of squares: ["x.var(0, unbiased=False)", "(x * x).mean(0) - x.mean(0) ** 2"]
    another name for its width: ["features", "num_features"]
    a diagonal matrix: ["/ (var + self.eps).sqrt() * self.weight", "@ torch.diag(self.weight / (var + self.eps).sqrt())"]
    eps outside the root: ["(var + self.eps).sqrt()", "(var.sqrt() + self.eps)", values]
    fixed eps: ["momentum, eps\n", "momentum, 1e-5\n", values]
    another default eps: ["eps=1e-5", "eps=1e-6", values]
    fixed momentum: ["= momentum,", "= 0.1,", buffers]
    momentum reversed: ["= momentum,", "= 1 - momentum,", buffers]
    always training: ["if self.training", "if True", values]
    random first weights: ["Parameter(torch.ones", "Parameter(torch.rand", values]
    variance starts at zero: ['var", torch.ones', 'var", torch.zeros', values]
    statistics without gradient: ["x.mean(0), x", "x.mean(0).detach(), x", gradients]
    buffer keeps its graph: ["x.var(0).detach()", "x.var(0)", buffers]
    never updated: ["self.running_var = ", "running_var = ", buffers]
    a plain attribute: ['self.register_buffer("running_mean", torch.zeros(features))', "self.running_mean = torch.zeros(features)", "buffers device"]
    a frozen parameter for a buffer: ['self.register_buffer("running_mean", torch.zeros(features))', "self.running_mean = nn.Parameter(torch.zeros(features), False)", buffers]
    a buffer with two names: ['"running_mean", torch.zeros(features))', '"m1", torch.zeros(features)); self.register_buffer("running_mean", self.m1)']
    a plain weight: ["nn.Parameter(torch.ones(features))", "torch.ones(features, requires_grad=True)", values]
    frozen bias: ["torch.zeros(features))\n        self.register_buffer(\"running_m", "torch.zeros(features), False)\n        self.register_buffer(\"running_m", gradients]
    built in: ["(x - mean) / (var + self.eps).sqrt()", "F.batch_norm(x, mean.detach(), var.detach(), eps=self.eps)", values]
    layer norm turned round: ["(x - mean) / (var + self.eps).sqrt()", "(F.layer_norm(x.T, x.shape[:1], eps=self.eps).T if self.training else (x - mean) / (var + self.eps).sqrt())", values]
ResidualBlock:
  source: |
    class ResidualBlock(nn.Module):
        def __init__(self, channels):
            super().__init__()
            self.conv1 = nn.Conv2d(channels, channels, 3, padding=1)
            self.conv2 = nn.Conv2d(channels, channels, 3, padding="same")

        def forward(self, x):
            h = self.conv2(F.relu(self.conv1(x)))
            return F.relu(h + x)
  edits:
    lazy: ["nn.Conv2d(channels, channels, 3, padding=1)", "nn.LazyConv2d(channels, 3, padding=1)"]
    functional: ["self.conv1(x)", "F.conv2d(F.pad(x, [1] * 4), self.conv1.weight, self.conv1.bias)"]
    a mask for relu: ["F.relu(h + x)", "(h + x) * (h + x > 0).float()"]
    compiled: ["    def forward", "    @torch.compile\n    def forward"]
    no skip: ["h + x", "h", values]
    one layer twice: ["self.conv2(F", "self.conv1(F", values]
    one layer with two names: ['nn.Conv2d(channels, channels, 3, padding="same")', "self.conv1", values]
    reflects: ['padding="same"', 'padding=1, padding_mode="reflect"', values]
    leaky: ["F.relu(self", "F.leaky_relu(self", values]
    a larger kernel: ['3, padding="same"', '5, padding="same"', values]
    adds in place: ["F.relu(h + x)", "F.relu(x.add_(h))", "gradients arguments"]
    an unused layer: ["super().__init__()", "super().__init__(); self.bn = nn.BatchNorm2d(channels)", gradients]
    to float32: ["F.relu(h + x)", "F.relu(h + x).float()", device]
    to the GPU: ["h + x", "h + x.cuda()", device]
AdamW:
  source: |
    class AdamW(torch.optim.Optimizer):
        def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
            super().__init__(params, dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))
            self.t = 0

        @torch.no_grad()
        def step(self):
            self.t += 1
            for group in self.param_groups:
                lr, (a, b) = group["lr"], group["betas"]
                for p in group["params"]:
                    if p.grad is None:
                        continue
                    s = self.state[p]
                    t = s["t"] = s.get("t", 0) + 1
                    s["m"] = a * s.get("m", 0) + (1 - a) * p.grad
                    s["v"] = b * s.get("v", 0) + (1 - b) * p.grad**2
                    p *= 1 - lr * group["weight_decay"]
                    p -= lr * s["m"] / (1 - a**t) / ((s["v"] / (1 - b**t)).sqrt() + group["eps"])
  edits:
    a float32 step count: ['s.get("t", 0)', 's.get("t", torch.tensor(0.0))']
    state by id: ["self.state[p]", "self.__dict__.setdefault('own', {}).setdefault(id(p), {})"]
    rebinds data: ["p -= lr", "p.data = p.data - lr"]
    freezes the weights: ["p *= 1", "p.requires_grad = False; p *= 1", steps]
    leaves gradients off: ["@torch.no_grad()\n    def step(self):\n", "def step(self):\n        torch.set_grad_enabled(False)\n", steps]
    no decay: ['1 - lr * group["weight_decay"]', "1", steps]
    decay after the step: ['p *= 1 - lr * group["weight_decay"]', 'p *= 1 - lr * group["weight_decay"]; lr = group["lr"] * (1 - 1e-3 * group["weight_decay"])', steps]
    eps under the root: [').sqrt() + group["eps"])', ' + group["eps"]).sqrt())', steps]
    no correction: ["/ (1 - a**t)", "", steps]
    another default eps: ["eps=1e-8", "eps=1e-6", steps]
    one count for all: ['s.get("t", 0) + 1', "self.t", skipping]
    stops at a missing gradient: [continue, break, skipping]
    skips a zero gradient: ["p.grad is None", "p.grad is None or not p.grad.any()", skipping]
    first group only: ["in self.param_groups", "in self.param_groups[:1]", groups]
    remembers its first rate: ['group["lr"], group', 'group.setdefault("first", group["lr"]), group', groups]
    squares the gradient in place: ["p.grad**2", "p.grad.square_()", steps]
    extends torch's: ["(torch.optim.Optimizer):", "(torch.optim.AdamW): pass\nclass Unused(torch.optim.Optimizer):", steps]
    wraps torch's: ["self.t += 1", "self.t = self.t or torch.optim.AdamW(self.param_groups); return self.t.step()", steps]
clip_gradients_:
  source: |
    def clip_gradients_(parameters, max_norm):
        parameters = [p for p in parameters if p.grad is not None]
        norm = torch.cat([p.grad.flatten() for p in parameters]).norm()
        for p in parameters:
            p.grad *= min(1, max_norm / norm)
  edits:
    with eps: ["/ norm", "/ (norm + 1e-6)"]
    always a little smaller: ["min(1, max_norm / norm)", "max_norm / (max(norm, max_norm) + 1e-6)"]
    rebinds: ["p.grad *=", "p.grad = p.grad *"]
    in float32: ["p.grad.flatten()", "p.grad.float().flatten()"]
    the library's norm: ["torch.cat([p.grad.flatten() for p in parameters]).norm()", "nn.utils.get_total_norm([p.grad for p in parameters])"]
    each alone: ["/ norm", "/ p.grad.norm()", values]
    squared norm: [".norm()", ".square().sum()", values]
    sum of norms: ["torch.cat([p.grad.flatten() for p in parameters]).norm()", "sum(p.grad.norm() for p in parameters)", values]
    clamps: ["p.grad *= min(1, max_norm / norm)", "p.grad.clamp_(-max_norm, max_norm)", values]
    scales the weights: ["p.grad *=", "p.data *=", values]
    needs every gradient: [" if p.grad is not None", "", values]
    makes up a gradient: ["parameters = [p for p in parameters if p.grad is not None]", "parameters = list(parameters); [setattr(p, 'grad', 0 * p.data) for p in parameters if p.grad is None]", values]
    built in: ["p.grad *= min(1, max_norm / norm)", "return nn.utils.clip_grad_norm_(parameters, max_norm)", values]
    half built in: ["p.grad *= min(1, max_norm / norm)", "return nn.utils.clip_grads_with_norm_(parameters, max_norm, norm)", values]
replace_head_:
  source: |
    def replace_head_(model, classes):
        old = model.head
        for p in model.parameters():
            p.requires_grad = False
        model.head = nn.Linear(old.in_features, classes).to(old.weight.device, old.weight.dtype)
  edits:
    by the first parameter: ["old.weight.device, old.weight.dtype", "next(model.parameters())"]
    by type: [".to(old.weight.device, old.weight.dtype)", ".to(old.weight.device).type(old.weight.dtype)"]
    by keywords: [").to(old.weight.device, old.weight.dtype)", ", device=old.weight.device, dtype=old.weight.dtype)"]
    stays on the CPU: ["old.weight.device, ", "", placement]
    stays float32: [", old.weight.dtype", "", placement]
    no bias: ["classes).to", "classes, bias=False).to", head]
    old outputs as inputs: [in_features, out_features, head]
    another name: ["model.head = ", "model.fc = ", head]
    freezes only the body: ["model.parameters()", "model.body.parameters()", frozen]
    spares every head: ["p in model.parameters()", "p in (p for n, p in model.named_parameters() if 'head' not in n)", frozen]
    only eval mode: ["p.requires_grad = False", "model.eval()", frozen]
