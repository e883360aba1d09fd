"""Write an invented class of distinct Lab 1 submissions; about one answer in seven has a slip."""

from __future__ import annotations

import argparse
import random
from pathlib import Path

MODEL = """

class {name}(nn.Module):
    def __init__(self{default}):
        super().__init__()
        self.seed = {seed}  # no two answers are alike, so each one has to run
        self.net = nn.Sequential({layers})

    def forward(self, x):
        return {output}

    @staticmethod
    def parameter_count({argument}):
        return {count}
"""
SLIPS = ("F.softmax(self.net(x), dim=1)", "F.relu(self.net(x))", "self.net(x).squeeze()")
ACTIVATIONS = ("nn.ReLU()", "nn.ReLU()", "nn.ReLU()", "nn.Tanh()", "nn.GELU()", "nn.LeakyReLU()")


def conv_design(rng: random.Random) -> tuple[str, int]:
    layers, count, channels, side = [], 0, 1, 28
    for width in rng.choice([(8,), (16,), (32,), (6, 16), (8, 16), (16, 32), (32, 64)]):
        kernel = rng.choice([3, 3, 5])
        layers.append(f"nn.Conv2d({channels}, {width}, {kernel}, padding={kernel // 2})")
        layers += [rng.choice(ACTIVATIONS), "nn.MaxPool2d(2)"]
        count += (channels * kernel * kernel + 1) * width
        channels, side = width, side // 2
    layers.append("nn.Flatten()")
    features = channels * side * side
    if hidden := rng.choice([0, 0, 64, 128]):
        layers += [f"nn.Linear({features}, {hidden})", "nn.ReLU()"]
        count, features = count + (features + 1) * hidden, hidden
    layers.append(f"nn.Linear({features}, 10)")
    return ", ".join(layers), count + (features + 1) * 10


def submission(rng: random.Random) -> str:
    def model(name: str, layers: str, count: object, has_width: bool = False) -> str:
        return MODEL.format(
            seed=rng.getrandbits(48),
            name=name,
            layers=layers,
            count=count,
            default=f", hidden_dim={rng.randrange(32, 257)}" if has_width else "",
            argument="hidden_dim" if has_width else "",
            output=rng.choice(SLIPS) if rng.random() < 0.15 else "self.net(x)",
        )

    first, last = "nn.Flatten(), nn.Linear(784, hidden_dim)", "nn.Linear(hidden_dim, 10)"
    two_maps = "785 * hidden_dim + (hidden_dim + 1) * 10"
    return (
        "import torch.nn as nn\nimport torch.nn.functional as F\n"
        + model("LinearModel", "nn.Flatten(), nn.Linear(784, 10)", "785 * 10")
        + model("TwoLinearModel", f"{first}, {last}", two_maps, True)
        + model("NeuralNetworkModel", f"{first}, {rng.choice(ACTIVATIONS)}, {last}", two_maps, True)
        + model("ConvNetworkModel", *conv_design(rng))
    )


def write_class(folder: Path, size: int, seed: int) -> None:
    rng = random.Random(seed)
    for number in range(size):
        student = folder / f"s{number:05}"
        student.mkdir(parents=True)
        (student / "models.py").write_text(submission(rng), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write_class(args.folder, args.size, args.seed)
