"""The one file of samples that a student's process may read. It has no held-out label."""

from __future__ import annotations

import hashlib
from pathlib import Path

import torch

from assignment.errors import UserError
from assignment.kinds.accuracy.evidence import HeldOutLabels
from assignment.kinds.common.contract import NeededData
from assignment.kinds.common.job import TrainingData
from assignment.learn.data.samples import Samples


def prepare_data(
    name: str, needed: NeededData, source: Path | str | None, folder: Path
) -> tuple[TrainingData, HeldOutLabels]:
    """Write the file into `folder`. Return where it is, and the labels that were kept back."""
    from assignment.learn.data.dataset import load_data  # a child does without it

    try:
        data = load_data(*needed, source, download=False)
    except UserError as error:
        raise UserError(f"{name} is graded by training it, which needs data: {error}") from error
    # In an order that follows from the inputs alone, position says nothing of the label.
    keys = [hashlib.sha256(sample.tobytes()).digest() for sample in data.test.values.numpy()]
    held_out = data.test.take(torch.tensor(sorted(range(len(keys)), key=keys.__getitem__)))
    tensors = {
        "values": data.train.values,
        "labels": data.train.labels,
        "mean": data.train.mean,
        "deviation": data.train.deviation,
        "held_out": held_out.values,
    }
    file = f"{data.digest}.pt"
    folder.mkdir(parents=True, exist_ok=True)
    torch.save({name: _with_own_storage(each) for name, each in tensors.items()}, folder / file)
    written = TrainingData(folder=str(folder), file=file, synthetic=data.synthetic)
    return written, HeldOutLabels(labels=tuple(held_out.labels.tolist()))


def read_samples(path: Path) -> tuple[Samples, Samples]:
    """The training samples, and the held-out ones with labels of zero."""
    tensors = torch.load(path, mmap=True, weights_only=True)
    held_out = tensors.pop("held_out")
    blanks = torch.zeros(len(held_out), dtype=torch.long)
    return Samples(**tensors), Samples(held_out, blanks, tensors["mean"], tensors["deviation"])


def _with_own_storage(tensor: torch.Tensor | None) -> torch.Tensor | None:
    """A view is copied, or it would be saved with all of the tensor that it is a view of."""
    if tensor is None or tensor.untyped_storage().nbytes() == tensor.nbytes:
        return tensor
    return tensor.clone()
