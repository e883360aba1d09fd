"""torchvision's MNIST and CIFAR-10, filled with samples that the kit draws.

An answer may take a constant, such as a mean, from its data set. A check must not download, and
the exact value matters to no check.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from assignment.learn.data.synthetic import drawn_samples
from assignment.load.program import Program
from assignment.spec.training import SampleSpec
from assignment.trace.harness import replaced

NAMED = re.compile(r"\btorchvision\b"), re.compile(r"MNIST|CIFAR10")
SAMPLES = 1000
CIFAR_CLASSES = "airplane automobile bird cat deer dog frog horse ship truck"


@contextmanager
def stand_in_data(program: Program) -> Iterator[None]:
    """Importing torchvision is slow, so it is patched only for a program that names a data set."""
    if not all(map(program.mentions, NAMED)):
        yield
        return
    from torchvision.datasets import CIFAR10, MNIST, VisionDataset

    def fill(
        dataset: Any,
        root: str,
        train: bool = True,
        transform: Any = None,
        target_transform: Any = None,
        download: bool = False,
    ) -> None:
        VisionDataset.__init__(dataset, root, None, transform, target_transform)
        dataset.train = train
        shape = (1, 28, 28) if isinstance(dataset, MNIST) else (3, 32, 32)
        samples = drawn_samples(SampleSpec(shape, 10), SAMPLES, seed=int(train))
        pixels = (255 * samples.values).to(torch.uint8)
        if isinstance(dataset, MNIST):
            dataset.data, dataset.targets = pixels[:, 0], samples.labels
        else:
            dataset.data = pixels.permute(0, 2, 3, 1).contiguous().numpy()
            dataset.targets = samples.labels.tolist()
            dataset.classes = CIFAR_CLASSES.split()
            dataset.class_to_idx = {name: at for at, name in enumerate(dataset.classes)}

    with replaced(MNIST, "__init__", fill), replaced(CIFAR10, "__init__", fill):
        yield
