"""Helpers for the conventional tests. Copied beside the notebook, which knows them as `lab`."""

import inspect
import itertools
import warnings

import torch
import torch.nn.functional as F
from torch import nn

warnings.simplefilter("ignore")  # nbgrader gives 0 to a test cell that writes to stderr

CONV = (nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.ConvTranspose2d)
NORM = (nn.BatchNorm1d, nn.BatchNorm2d, nn.LayerNorm, nn.GroupNorm, nn.InstanceNorm2d)
SOFTMAX = (nn.Softmax, nn.LogSoftmax)
ACTIVATION = (
    nn.ReLU,
    nn.ReLU6,
    nn.LeakyReLU,
    nn.PReLU,
    nn.ELU,
    nn.SELU,
    nn.GELU,
    nn.SiLU,
    nn.Mish,
    nn.Tanh,
    nn.Hardtanh,
    nn.Sigmoid,
    nn.Softplus,
    nn.Softsign,
)
POOL = (nn.MaxPool2d, nn.AvgPool2d, nn.LPPool2d)
SHRINK = (nn.AdaptiveMaxPool2d, nn.AdaptiveAvgPool2d, nn.PixelUnshuffle)


def images(n, seed=0):
    return torch.rand(n, 1, 28, 28, generator=torch.Generator().manual_seed(seed))


def build(cls, hidden_dim=None):
    torch.manual_seed(0)
    takes_width = hidden_dim and inspect.signature(cls).parameters
    return cls(hidden_dim) if takes_width else cls()


def find(model, kinds):
    return [m for m in model.modules() if isinstance(m, kinds)]


@torch.no_grad()
def predict(model, x):
    return model.eval()(x)


def trainable(model):
    predict(model, images(2))  # lazy layers get their shapes here
    return sum(p.numel() for p in model.parameters() if p.requires_grad)


def is_affine(model):
    """Does f((a + b) / 2) equal (f(a) + f(b)) / 2, on inputs of both signs?"""
    a, b = 8 * images(16, 1) - 4, 8 * images(16, 2) - 4
    middle, mean = predict(model, (a + b) / 2), (predict(model, a) + predict(model, b)) / 2
    return bool((middle - mean).abs().max() <= 1e-4 * mean.abs().max())


def downsamples(model):
    strided = [m for m in find(model, CONV + POOL) if torch.tensor(m.stride).max() > 1]
    if strided or find(model, SHRINK):
        return True
    sizes = []  # pooling by a function: a convolution's output shrinks before the next layer
    for m in find(model, (*CONV, nn.Linear)):
        m.register_forward_hook(lambda m, x, y: sizes.append((m, x[0].numel(), y.numel())))
    predict(model, images(2))
    return any(
        isinstance(m, CONV) and 2 * taken <= given
        for (m, _, given), (_, taken, _) in itertools.pairwise(sizes)
    )


def layer_formula(model):
    """The parameter count that the model's own layers call for."""
    total = 0
    for m in model.modules():
        if isinstance(m, nn.Linear):
            total += (m.in_features + (m.bias is not None)) * m.out_features
        elif isinstance(m, nn.Conv2d):
            fan_in = m.in_channels // m.groups * m.kernel_size[0] * m.kernel_size[1]
            total += (fan_in + (m.bias is not None)) * m.out_channels
        elif isinstance(m, (*NORM, nn.PReLU)):
            total += sum(p.numel() for p in m.parameters())
    return total


def halves_loss(model, max_steps=100):
    """Train on 128 noisy copies of ten blocky patterns; stop once the loss has halved."""
    y = torch.arange(128) % 10
    blocks = torch.rand(10, 1, 7, 7, generator=torch.Generator().manual_seed(3))
    ink = torch.linspace(0.1, 0.6, 10).view(10, 1, 1, 1)
    x = 0.8 * F.interpolate((blocks < ink).float(), scale_factor=4)[y] + 0.2 * images(128, 4)
    first = F.cross_entropy(model.train()(x), y).item()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
    for step in range(max_steps):
        loss = F.cross_entropy(model(x), y)
        if step and loss.item() <= first / 2:
            return True
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return False
