"""A right model keeps its marks, whatever else its notebook holds. The answers are invented."""

import pytest

from assignment.kinds.lab import read_lab
from tests.kinds.model.judging import findings, judged

IMPORTS = """\
import matplotlib.pyplot as plt
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader
from torchvision import datasets, transforms
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WIDTH = 784
"""
MODEL = """
class LinearModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.map = nn.Linear(WIDTH, 10)

    def forward(self, x):
        return F.linear(((x - MEAN) / STD).flatten(1), self.map.weight, self.map.bias)

    @staticmethod
    def parameter_count():
        return (WIDTH + 1) * 10
"""
MNIST = 'data = datasets.MNIST("data", download=True, transform=transforms.ToTensor())\n'
BEFORE = {
    "plain": "MEAN, STD = 0.13, 0.31",
    "of the data": MNIST + "MEAN = data.data.float().mean() / 255\nSTD = data.data.float().std()",
    "of a loader": MNIST
    + """
total, count = 0, 0
for images, _ in DataLoader(data, batch_size=250):
    total += images.mean().item()
    count += 1
MEAN, STD = total / count, 0.31
""",
    "of colour images": """
data = datasets.CIFAR10(root="data", train=False, download=True)
MEAN, STD = data.data.mean().item() / 255, len(data.classes) / data[0][0].width
""",
    "fitted": """
class Scaler:
    def fit(self, values):
        self.mean, self.deviation = float(np.mean(values)), float(np.std(values))
scaler = Scaler()
scaler.fit([0.0, 0.1, 0.9])
MEAN, STD = scaler.mean, scaler.deviation
""",
    "from a lost file": "MEAN, STD = 0.13, 0.31\nMEAN, STD = torch.load('/content/statistics.pt')",
}
AFTER = {
    "nothing": "",
    "a sweep that never ends": """
def train(model):
    while True:
        model(torch.rand(2, 1, 28, 28)).sum().backward()
for WIDTH in (16, 32):
    STD = train(LinearModel().to(device))
""",
    "training and a plot": """
model = LinearModel().to(device)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
for epoch in range(10**9):
    loss = model(torch.rand(2, 1, 28, 28)).sum()
    loss.backward()
    optimizer.step()
    MEAN = [loss.item()]
F = plt.figure()
WIDTH = 12
plt.bar([0], MEAN, WIDTH)
""",
}


@pytest.mark.parametrize("after", AFTER)
@pytest.mark.parametrize("before", BEFORE)
def test_a_right_model_passes(before, after):
    source = "\n".join([IMPORTS, BEFORE[before], MODEL, AFTER[after]])
    result = judged(source, "LinearModel", read_lab("mnist").task("LinearModel"))
    assert result.passed, findings(result)
