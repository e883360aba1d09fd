"""Samples in `{train,test}/<class>/` folders: images, or `.npy` arrays for other shapes.

torchvision's `ImageFolder` is not used, for the cost of its import (see `standard.py`).
"""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import torch

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.learn.data.cache import cache_folder
from assignment.learn.data.samples import DataSplits, Samples

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".tif", ".tiff", ".webp", ".npy")
MODES = {1: "L", 3: "RGB", 4: "RGBA"}
LITTER = (".", "__MACOSX")
MANY_FILES = 2000


def has_splits(root: Path) -> bool:
    return {"train", "test"} <= _subfolders(root).keys()


def class_names(root: Path) -> tuple[str, ...]:
    """The classes in the order of their labels, which is that of torchvision's `ImageFolder`."""
    return tuple(sorted(path.name for path in _subfolders(_subfolders(root)["train"]).values()))


def read_folders(root: Path, classes: tuple[str, ...], shape: tuple[int, ...]) -> DataSplits:
    def split(name: str) -> Samples:
        parent = _subfolders(root)[name]
        folders = _subfolders(parent)
        if missing := [name for name in classes if name.casefold() not in folders]:
            raise UserError(f"{parent} has no folder for the class {missing[0]!r}")
        parts = [_read_class(folders[name.casefold()], shape) for name in classes]
        labels = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return Samples(torch.from_numpy(_joined(parts)), torch.from_numpy(labels).long())

    return DataSplits(root.resolve().name, classes, split("train"), split("test"))


def _subfolders(folder: Path) -> dict[str, Path]:
    found = [
        path for path in folder.iterdir() if path.is_dir() and not path.name.startswith(LITTER)
    ]
    by_name = {path.name.casefold(): path for path in found}
    if len(by_name) < len(found):
        raise UserError(f"{folder} holds folders whose names differ only in letter case")
    return by_name


def _sample_files(folder: Path) -> list[str]:
    files = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(LITTER)]
        files += [
            f"{parent}{os.sep}{name}"  # a Path for each of 60,000 files would take a second
            for name in names
            if name.lower().endswith(SUFFIXES) and not name.startswith(LITTER)
        ]
    return sorted(files)


def _read_class(folder: Path, shape: tuple[int, ...]) -> np.ndarray:
    """Decode one class, or take it from the cache if none of its files has changed."""
    folder = folder.resolve()
    files = _sample_files(folder)
    if not files:
        raise UserError(f"{folder} holds no samples ({', '.join(SUFFIXES)})")
    states = zip(files, map(os.stat, files), strict=True)
    stamp = _digest([(file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in states])
    cached = cache_folder() / "decoded" / f"{_digest((str(folder), shape))}.npz"
    unusable = contextlib.suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile)
    with unusable, cached.open("rb") as stored:
        return np.load(stored)[stamp]

    if len(files) >= MANY_FILES:
        print(f"Decoding {len(files):,} files in {str(folder)!r}, once", file=sys.stderr)
    samples = _joined([_decode(file, shape)[None] for file in files])
    content = io.BytesIO()
    np.savez(content, **{stamp: samples})  # type: ignore[arg-type]
    with contextlib.suppress(OSError):  # without a cache, the next run decodes again
        write_atomically(cached, content.getvalue())
    return samples


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    """Bytes stay bytes unless they are mixed with floats."""
    if any(part.dtype != np.uint8 for part in parts):
        parts = [part / np.float32(255) if part.dtype == np.uint8 else part for part in parts]
    return np.ascontiguousarray(np.concatenate(parts))


def _decode(file: str, shape: tuple[int, ...]) -> np.ndarray:
    try:
        return (_decode_array if file.lower().endswith(".npy") else _decode_image)(file, shape)
    except Exception as error:  # each of Pillow's decoders has errors of its own
        raise UserError(f"cannot use {file}: {error}") from error


def _decode_array(file: str, shape: tuple[int, ...]) -> np.ndarray:
    array = np.load(file)
    if shape not in (array.shape, (1, *array.shape)):
        raise ValueError(f"its shape is {array.shape}, and the task takes {shape}")
    array = array if array.dtype == np.uint8 else array.astype(np.float32)
    if not np.isfinite(array).all():
        raise ValueError("it holds values that are not finite")
    return array.reshape(shape)


def _decode_image(file: str, shape: tuple[int, ...]) -> np.ndarray:
    from PIL import Image, ImageOps

    channels, *sides = shape if len(shape) != 2 else (1, *shape)
    if len(sides) != 2 or channels not in MODES:
        raise ValueError(f"an image cannot give a sample of shape {shape}; use .npy files")
    with Image.open(file) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert(MODES[channels]).resize((sides[1], sides[0]))
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1).reshape(shape)
