"""Samples that we draw ourselves, for any input shape and any number of classes.

A class has its own strokes and its own pen (width, brightness, tint). The pen lets a network
that averages position away tell the classes apart too.
"""

from __future__ import annotations

import functools
import math

import numpy as np
import torch
import torch.nn.functional as F

from assignment.learn.data.samples import Samples
from assignment.spec.training import SampleSpec

# One line per digit through a 10 x 10 grid: "31" is column 3, row 1.
DIGITS = (
    "40 22 15 27 49 67 75 62 40",
    "32 50 49",
    "22 40 61 73 19 89",
    "21 50 72 44 76 68 49 18",
    "69 60 15 85",
    "80 30 24 54 76 68 49 18",
    "60 33 27 49 68 76 55 26",
    "10 80 39",
    "40 22 76 68 49 28 26 72 61 40",
    "73 44 23 21 50 71 73 59",
)
SMALLEST_SIDE = 6  # strokes cannot be told apart on less
MOST_CHANNELS = 4  # a longer first axis of two is the rows of an image
VALUES_AT_ONCE = 2**21


def drawn_samples(spec: SampleSpec, count: int, seed: int) -> Samples:
    """`count` float32 samples in [0, 1] and their labels, which run 0, 1, 2, ... and repeat.

    The classes look the same for every seed; the seed varies the samples of each.
    """
    input_shape, classes = spec
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    channels, sides = _channels_and_sides(input_shape)
    draw = _strokes if len(sides) > 1 and min(sides) >= SMALLEST_SIDE else _waves
    tints = _tints(classes, channels)
    samples = np.empty((count, channels, math.prod(sides)), np.float32)
    at_once = max(1, VALUES_AT_ONCE // math.prod(sides))
    for start in range(0, count, at_once):
        some = labels[start : start + at_once]
        ink = draw(sides, classes, some, rng).reshape(len(some), 1, -1)
        pressure = rng.uniform(0.96, 1, (len(some), channels)).astype(np.float32)
        samples[start : start + at_once] = ink * (tints[some] * pressure)[:, :, None]
    values = torch.from_numpy(samples).view(count, *input_shape)
    return Samples(values, torch.from_numpy(labels).long())


def _channels_and_sides(shape: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    if len(shape) == 1 or (len(shape) == 2 and shape[0] > MOST_CHANNELS):
        return 1, shape
    leading = max(1, len(shape) - 3)
    return math.prod(shape[:leading]), shape[leading:]


def _spread(classes: int) -> np.ndarray:
    """A value from 0 to 1 for each class, evenly spaced, and far apart for neighbours."""
    return np.argsort(np.argsort(np.arange(classes) * 0.29 % 1)) / max(1, classes - 1)


def _tints(classes: int, channels: int) -> np.ndarray:
    if channels == 1:
        return (0.55 + 0.45 * _spread(classes))[:, None].astype(np.float32)
    hue = np.arange(classes)[:, None] / classes + np.arange(channels) / channels
    return (0.65 + 0.35 * np.cos(2 * np.pi * hue)).astype(np.float32)


def _strokes(
    sides: tuple[int, ...], classes: int, labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Images or volumes: each class's line, slanted, scaled and shifted a little."""
    count, axes = len(labels), len(sides)
    warps = np.eye(axes, axes + 1) + rng.uniform(-0.08, 0.08, (count, axes, axes + 1))
    warps[:, 0, 1] += rng.uniform(-0.12, 0.12, count)
    grid = F.affine_grid(torch.from_numpy(warps).float(), [count, 1, *sides], align_corners=False)
    lines = torch.from_numpy(np.stack([_distances(sides, int(label)) for label in labels]))
    distance = F.grid_sample(lines[:, None], grid, padding_mode="border", align_corners=False)

    pixel = 2 / min(sides)
    width = 0.04 + 0.14 * _spread(classes)[labels] + rng.uniform(-0.005, 0.005, count)
    reach = (width * (axes - 1) + pixel * 0.6).astype(np.float32)[:, None]
    return np.clip((reach - distance.numpy().reshape(count, -1)) / pixel, 0, 1)


@functools.lru_cache(maxsize=128)
def _distances(sides: tuple[int, ...], label: int) -> np.ndarray:
    """How far each pixel is from the class's line, where every side runs from -1 to 1."""
    if len(sides) == 2 and label < len(DIGITS):
        cells = np.array([[int(cell[1]), int(cell[0])] for cell in DIGITS[label].split()])
        corners = (cells - 4.5) / 7.5
    else:
        corners = np.random.default_rng(label).uniform(-0.65, 0.65, (6, len(sides)))
    centres = [(np.arange(side) + 0.5) * 2 / side - 1 for side in sides]
    pixels = np.stack(np.meshgrid(*centres, indexing="ij"), axis=-1)
    nearest = np.full(sides, np.inf)
    for start, along in zip(corners[:-1], np.diff(corners, axis=0), strict=True):
        share = np.clip((pixels - start) @ along / (along @ along), 0, 1)
        away = pixels - start - share[..., None] * along
        nearest = np.minimum(nearest, np.linalg.norm(away, axis=-1))
    return nearest.astype(np.float32)


def _waves(
    sides: tuple[int, ...], classes: int, labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Signals, feature vectors and tiny images: each class's own wave, with noise."""
    positions = np.arange(math.prod(sides))
    frequency = 0.2 + 2.4 * _spread(classes)[labels, None]
    phase = 2 * np.pi * labels[:, None] / classes + rng.uniform(-0.15, 0.15, (len(labels), 1))
    noise = rng.normal(0, 0.04, (len(labels), len(positions)))
    return np.clip(0.4 + 0.5 * np.cos(frequency * positions + phase) + noise, 0, 1)
