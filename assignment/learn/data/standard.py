"""MNIST and CIFAR-10 in torchvision's layout.

torchvision downloads the files, but we read them. Importing it takes 1.0 s of CPU time, where all
of `lab train` takes 3.7 s for a linear model on MNIST. Its readers also refuse a packed MNIST, and
a CIFAR-10 that staff have made smaller.
"""

from __future__ import annotations

import dataclasses
import gzip
import math
import pickle
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from assignment.errors import UserError
from assignment.learn.data.samples import DataSplits, Samples

Content = TypeVar("Content")


@dataclasses.dataclass(frozen=True)
class StandardDataset:
    name: str
    torchvision_name: str
    shape: tuple[int, ...]
    folder: str  # under torchvision's root
    pattern: str  # matches some of its files
    read: Callable[[Path], DataSplits]

    def find(self, root: Path) -> Path | None:
        """The folder of its files, where `root` is torchvision's root or a folder below it."""
        places = (root / self.folder, root / Path(self.folder).name, root)
        return next((place for place in places if any(place.glob(self.pattern))), None)


def _damaged(path: Path, why: object) -> UserError:
    return UserError(
        f"{path} is damaged or incomplete ({why}). Replace it with a whole copy; if the kit "
        f"downloaded it, delete {path.parent} and run the command again"
    )


def _samples(pixels: np.ndarray, labels: np.ndarray, classes: int, path: Path) -> Samples:
    if not len(labels) or len(pixels) != len(labels):
        raise _damaged(path, f"{len(labels):,} labels for {len(pixels):,} images")
    if not 0 <= labels.min() <= labels.max() < classes:
        raise _damaged(path, f"it has labels outside 0 to {classes - 1}")
    return Samples(torch.from_numpy(pixels), torch.from_numpy(labels).long())


def _read_idx(path: Path, sample_shape: tuple[int, ...]) -> np.ndarray:
    packed = path.with_name(f"{path.name}.gz")
    path = packed if packed.exists() and not path.exists() else path
    axes = len(sample_shape) + 1
    try:
        content = gzip.decompress(path.read_bytes()) if path == packed else path.read_bytes()
        magic, *shape = struct.unpack_from(f">{axes + 1}I", content)
    except (OSError, EOFError, zlib.error, struct.error) as error:
        raise _damaged(path, error) from error
    if magic != 0x800 + axes or tuple(shape[1:]) != sample_shape:
        raise _damaged(path, "it does not start as an MNIST file does")
    values = np.frombuffer(content, np.uint8, offset=4 * (axes + 1))
    if len(values) != math.prod(shape):
        raise _damaged(path, f"it holds {len(values):,} of {math.prod(shape):,} values")
    return values.reshape(shape).copy()


def _read_mnist(folder: Path) -> DataSplits:
    def split(prefix: str) -> Samples:
        pixels = _read_idx(folder / f"{prefix}-images-idx3-ubyte", (28, 28))
        labels = folder / f"{prefix}-labels-idx1-ubyte"
        return _samples(pixels[:, None], _read_idx(labels, ()), 10, labels)

    return DataSplits("MNIST", tuple("0123456789"), split("train"), split("t10k"))


class _ArraysOnly(pickle.Unpickler):
    """CIFAR-10 comes as pickles, and a pickle may name any function to call."""

    def find_class(self, module: str, name: str) -> Any:
        arrays = name in ("ndarray", "dtype", "_reconstruct", "_frombuffer")
        if (module.split(".")[0] == "numpy" and arrays) or (module, name) == ("_codecs", "encode"):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")


def _read_pickle(path: Path, convert: Callable[[dict[str, Any]], Content]) -> Content:
    try:
        with path.open("rb") as file:
            return convert(_ArraysOnly(file, encoding="latin1").load())
    except Exception as error:  # unpickling damaged bytes can raise anything
        raise _damaged(path, error) from error


def _read_cifar10(folder: Path) -> DataSplits:
    classes = _read_pickle(folder / "batches.meta", lambda meta: tuple(meta["label_names"]))

    def arrays(batch: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        pixels = np.array(batch["data"], np.uint8).reshape(-1, 3, 32, 32)
        return pixels, np.array(batch["labels"], np.int64)

    def split(*names: str) -> Samples:
        paths = [folder / name for name in names]
        parts = [_samples(*_read_pickle(path, arrays), len(classes), path) for path in paths]
        return Samples(torch.cat([p.values for p in parts]), torch.cat([p.labels for p in parts]))

    train = split(*(f"data_batch_{number}" for number in range(1, 6)))
    return DataSplits("CIFAR-10", classes, train, split("test_batch"))


STANDARD = {
    "mnist": StandardDataset(
        "MNIST", "MNIST", (1, 28, 28), "MNIST/raw", "*-idx?-ubyte*", _read_mnist
    ),
    "cifar10": StandardDataset(
        "CIFAR-10", "CIFAR10", (3, 32, 32), "cifar-10-batches-py", "data_batch_?", _read_cifar10
    ),
}
