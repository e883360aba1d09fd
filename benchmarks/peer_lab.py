"""Lab 1 as a careful TA would write it for nbgrader: 24 checks, each with a hidden part.

The tests use what a TA would reach for: `isinstance`, forward hooks and numeric probes.
"""

from __future__ import annotations

import textwrap

TASKS = ("LinearModel", "TwoLinearModel", "NeuralNetworkModel", "ConvNetworkModel")
CHECKS = ("shape", "layers", "logits", "parameters", "overfit", "device")

IMPORTS = "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F"

# task -> (contract, constructor arguments, reference layers, reference parameter count)
REFERENCE = {
    "LinearModel": (
        "One affine map from the flattened image to 10 logits. No convolution.",
        "",
        "nn.Flatten(), nn.Linear(784, 10)",
        "(784 + 1) * 10",
    ),
    "TwoLinearModel": (
        "Exactly two affine maps with no activation between them.",
        "hidden_dim",
        "nn.Flatten(), nn.Linear(784, hidden_dim), nn.Linear(hidden_dim, 10)",
        "(784 + 1) * hidden_dim + (hidden_dim + 1) * 10",
    ),
    "NeuralNetworkModel": (
        "Two affine maps with a nonlinearity between them.",
        "hidden_dim",
        "nn.Flatten(), nn.Linear(784, hidden_dim), nn.ReLU(), nn.Linear(hidden_dim, 10)",
        "(784 + 1) * hidden_dim + (hidden_dim + 1) * 10",
    ),
    "ConvNetworkModel": (
        "At least one convolution and one spatial downsampling step before the head.",
        "",
        "nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), "
        "nn.Linear(8 * 14 * 14, 10)",
        "(9 + 1) * 8 + (8 * 14 * 14 + 1) * 10",
    ),
}

SOLUTION = """\
class {task}(nn.Module):
    def __init__({init_args}):
        super().__init__()
        ### BEGIN SOLUTION
        self.net = nn.Sequential({layers})
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        return self.net(x)
        ### END SOLUTION

    @staticmethod
    def parameter_count({args}):
        ### BEGIN SOLUTION
        return {count}
        ### END SOLUTION"""

AFFINE_ONLY = """\
assert not lab.find(model, lab.ACTIVATION + lab.NORM), "no activation or normalisation allowed"
assert lab.is_affine(model), "the model must be affine in its input"
"""
NO_CONV = 'assert not lab.find(model, lab.CONV), "no convolution allowed"\n'

# task -> (visible, hidden)
LAYER_TESTS = {
    "LinearModel": (
        NO_CONV + 'assert len(lab.find(model, lab.nn.Linear)) == 1, "use one affine map"',
        AFFINE_ONLY,
    ),
    "TwoLinearModel": (
        NO_CONV + 'assert len(lab.find(model, lab.nn.Linear)) == 2, "use two affine maps"',
        AFFINE_ONLY,
    ),
    "NeuralNetworkModel": (
        NO_CONV + 'assert len(lab.find(model, lab.nn.Linear)) >= 2, "use two affine maps"',
        'assert not lab.is_affine(model), "add a nonlinearity"',
    ),
    "ConvNetworkModel": (
        'assert lab.find(model, lab.CONV), "use a convolution"',
        'assert lab.downsamples(model), "add a spatial downsampling step"',
    ),
}

# check -> (visible, hidden). The hidden part goes on with the visible part's `model`.
COMMON_TESTS = {
    "shape": (
        'assert lab.predict(model, lab.images(4)).shape == (4, 10), "the output must be N x 10"',
        """\
for n in (1, 2, 10, 33):
    out = lab.predict(model, lab.images(n))
    assert out.shape == (n, 10) and out.is_floating_point(), f"wrong output for batch size {n}"
x = lab.images(6)
alone, together = lab.predict(model, x[:2]), lab.predict(model, x)[:2]
assert alone.allclose(together, atol=1e-4), "samples in a batch affect each other"
assert model.train()(x).shape == (6, 10), "wrong shape in train mode"
""",
    ),
    "logits": (
        'assert not lab.find(model, lab.SOFTMAX), "return logits, not probabilities"',
        """\
x = 200 * lab.images(32) - 100
out = lab.predict(model, x)
assert (out.sum(-1) - 1).abs().max() > 1e-3, "the output is a softmax"
assert out.logsumexp(-1).abs().max() > 1e-3, "the output is a log-softmax"
assert out.min() < 0, "the output is never negative: is there an activation at the end?"
assert out.allclose(lab.predict(model, x)), "the output is random in eval mode"
""",
    ),
    "overfit": (
        'assert lab.halves_loss(model), "the loss on 128 samples did not halve in 100 steps"',
        """\
for name, p in model.named_parameters():
    assert p.grad is not None or not p.requires_grad, f"{name} gets no gradient"
""",
    ),
    "device": (
        """\
device = "cuda" if lab.torch.cuda.is_available() else "cpu"
out = model.to(device)(lab.images(4).to(device))
assert out.device.type == device, "the output left the input's device"
out.sum().backward()
""",
        """\
out = model.double()(lab.images(4).to(device).double())
assert out.dtype == lab.torch.float64, "the output lost the input's dtype"
out.sum().backward()
""",
    ),
}


def parameter_test(task: str) -> tuple[str, str]:
    _, args, _, count = REFERENCE[task]
    visible = 'assert lab.trainable(model) > 0, "the model has no trainable parameters"'
    if task == "ConvNetworkModel":
        count = "lab.layer_formula(model)"
    hidden = f'assert lab.trainable(model) == {count}, "wrong number of trainable parameters"'
    if args:
        body = f"model = lab.build({task}, hidden_dim)\n{hidden}"
        hidden = "for hidden_dim in (16, 37, 128):\n" + textwrap.indent(body, "    ")
    return visible, hidden


def check_source(task: str, check: str) -> tuple[str, str]:
    """The visible and the hidden code of one check."""
    tests = {**COMMON_TESTS, "layers": LAYER_TESTS[task], "parameters": parameter_test(task)}
    visible, hidden = tests[check]
    width = ", 64" if REFERENCE[task][1] else ""
    setup = f"import peer_helpers as lab\nmodel = lab.build({task}{width})"
    return f"{setup}\n{visible.strip()}", hidden.strip()


def solution_source(task: str) -> str:
    _, args, layers, count = REFERENCE[task]
    init_args = f"self, {args}" if args else "self"
    return SOLUTION.format(task=task, init_args=init_args, args=args, layers=layers, count=count)
