"""Time an epoch of `lab train` against the usual DataLoader and ToTensor loop.

Run from the repository's root: python benchmarks/training.py [--data DIR] [--repeats N]

An epoch is a training pass over 60,000 images and a test pass over 10,000. Ours also tracks the
training accuracy. Without --data, both sides read digits that the kit draws, in MNIST's files.
"""

from __future__ import annotations

import argparse
import struct
import tempfile
import time
from pathlib import Path
from statistics import median

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader
from torchvision.datasets import MNIST
from torchvision.transforms import ToTensor

import assignment
from assignment.learn.data.synthetic import drawn_samples
from assignment.spec.training import SampleSpec
from assignment.workspace.answer import find_saved

SOLUTION = Path(__file__).parents[1] / "solutions" / "mnist" / "models.py"
BATCH_SIZE = 64
MODELS = {  # constructor arguments, and the speed-up that is the target
    "LinearModel": ({}, 5),
    "TwoLinearModel": ({"hidden_dim": 128}, 5),
    "NeuralNetworkModel": ({"hidden_dim": 128}, 5),
    "ConvNetworkModel": ({}, 1.5),
}


def write_drawn_digits(root: Path) -> Path:
    (raw := root / "MNIST" / "raw").mkdir(parents=True)
    for prefix, count in (("train", 60_000), ("t10k", 10_000)):
        drawn = drawn_samples(SampleSpec((28, 28), 10), count, seed=count)
        for name, values in (("images-idx3", drawn.values * 255), ("labels-idx1", drawn.labels)):
            header = struct.pack(f">{values.dim() + 1}I", 0x800 + values.dim(), *values.shape)
            (raw / f"{prefix}-{name}-ubyte").write_bytes(header + values.byte().numpy().tobytes())
    return root


def usual_epoch(model: nn.Module, root: Path) -> float:
    train = DataLoader(MNIST(root, transform=ToTensor()), BATCH_SIZE, shuffle=True)
    test = DataLoader(MNIST(root, train=False, transform=ToTensor()), 1000)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    start, total_loss, correct = time.perf_counter(), 0.0, 0
    model.train()
    for images, labels in train:
        loss = F.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total_loss += loss.item()
    model.eval()
    with torch.no_grad():
        for images, labels in test:
            correct += int((model(images).argmax(1) == labels).sum())
    return time.perf_counter() - start


def our_epoch(task: str, arguments: dict[str, int], root: Path, runs: str) -> float:
    settings = {"epochs": 1, "batch_size": BATCH_SIZE, "data": root, **arguments}
    run = assignment.train(task, SOLUTION, runs=runs, pictures=False, show=False, **settings)
    return run.record.epochs[0].seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds MNIST/raw")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads; medians of seconds")
    print(f"{'model':20} {'usual':>7} {'ours':>7} {'speed-up':>9} {'target':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        root = options.data or write_drawn_digits(Path(scratch))
        for task, (arguments, target) in MODELS.items():
            build = find_saved(task, SOLUTION, "mnist").load()
            pairs = [
                (usual_epoch(build(**arguments), root), our_epoch(task, arguments, root, scratch))
                for _ in range(options.repeats)
            ]
            usual, ours = map(median, zip(*pairs, strict=True))
            print(f"{task:20} {usual:7.2f} {ours:7.2f} {usual / ours:8.1f}x {target:6}x")


if __name__ == "__main__":
    main()
