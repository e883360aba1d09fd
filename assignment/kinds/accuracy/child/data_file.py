"""The one file of samples that a student's process may read. It has no held-out label."""

from __future__ import annotations

from pathlib import Path

import torch

from assignment.learn.data.samples import Samples


def write_samples(path: Path, train: Samples, held_out_pixels: torch.Tensor) -> None:
    tensors = {
        "pixels": train.pixels,
        "labels": train.labels,
        "mean": train.mean,
        "deviation": train.deviation,
        "held_out": held_out_pixels,
    }
    # A view would be saved with all that it is a view of, so each is cut loose first.
    torch.save({name: _alone(tensor) for name, tensor in tensors.items()}, path)


def read_samples(path: Path) -> tuple[Samples, Samples]:
    """The training samples, and the held-out ones with labels of zero."""
    tensors = torch.load(path, mmap=True, weights_only=True)
    held_out = tensors.pop("held_out")
    blanks = torch.zeros(len(held_out), dtype=torch.long)
    return Samples(**tensors), Samples(held_out, blanks, tensors["mean"], tensors["deviation"])


def _alone(tensor: torch.Tensor | None) -> torch.Tensor | None:
    if tensor is None or tensor.untyped_storage().nbytes() == tensor.nbytes:
        return tensor
    return tensor.clone()
