"""Sum up many draws of a random result as the quantiles of a few statistics of each draw."""

from __future__ import annotations

import numbers
import random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from assignment.kinds.comparison.evidence import OF_TWO_DRAWS, QUANTILES, REPETITION, SCALE, SIZE
from assignment.trace.tensors import comparable, is_dense

MOST_NUMBERS = 4096  # of one draw
SINGLE_NUMBERS = 12
SUMS = 6
LARGEST = 1e30  # what stands for NaN and infinity


def numbers_in(value: Any, depth: int = 8) -> Tensor:
    """All the numbers of a result, flat. Of a large one, a part that is spread over all of it."""
    flat = torch.zeros(0, dtype=torch.float64)
    if isinstance(value, Tensor) and is_dense(value):
        flat = comparable(value).flatten()
    elif isinstance(value, np.ndarray | np.generic | numbers.Real):
        if (array := np.asarray(value)).dtype.kind in "biuf":
            flat = torch.from_numpy(array.astype(float).ravel())
    elif isinstance(value, dict) and depth:
        flat = numbers_in([value[key] for key in sorted(value, key=str)], depth - 1)
    elif isinstance(value, list | tuple) and depth:
        flat = torch.cat([flat, *(numbers_in(part, depth - 1) for part in value[:MOST_NUMBERS])])
    return flat[:: len(flat) // MOST_NUMBERS + 1].clone()


def distribution_of(draws: list[Tensor], count: int) -> dict[str, tuple[float, ...]]:
    """A draw in which the result did not come counts as an empty one."""
    draws = [*draws, *[torch.zeros(0, dtype=torch.float64)] * count][:count]
    sizes = torch.tensor([len(draw) for draw in draws], dtype=torch.float64)
    statistics = {SIZE: sizes}
    if sizes.any():
        rows = pad_sequence(draws, batch_first=True).nan_to_num(LARGEST).clamp(-LARGEST, LARGEST)
        statistics |= _statistics(rows, sizes.clamp(min=1))
    return {name: _quantiles(values) for name, values in statistics.items()}


def _quantiles(values: Tensor) -> tuple[float, ...]:
    places = torch.linspace(0, len(values) - 1, QUANTILES, dtype=torch.float64).round().long()
    return tuple(float(f"{value:.7g}") for value in values.sort()[0][places].tolist())


def _statistics(rows: Tensor, sizes: Tensor) -> dict[str, Tensor]:
    """The most telling come first. Each value depends on one draw, or on one pair of draws."""
    mean, squares = rows.sum(1) / sizes, rows.square()
    root = (squares.sum(1) / sizes).sqrt()
    is_used = torch.arange(rows.shape[1]) < sizes[:, None]
    zeros = (rows.abs() <= 1e-6 * root[:, None]) & is_used
    # The difference of two draws is all noise, however large their fixed part is.
    noise, pairs = rows[1::2] - rows[:-1:2], torch.maximum(sizes[1::2], sizes[:-1:2])
    power = noise.square().sum(1)
    is_new = (noise != 0).double()  # this shows a mask, whatever values it lets through
    is_new = (is_new - is_new.sum(1, True) / pairs[:, None]) * (is_used[1::2] | is_used[:-1:2])
    statistics = {
        "the share of zeros": zeros.sum(1) / sizes,
        SCALE: root,
        "the mean": mean,
        f"{OF_TWO_DRAWS}root of the mean square": (power / pairs).sqrt(),
        "the largest value": rows.where(is_used, -LARGEST).amax(1),
        "the smallest value": rows.where(is_used, LARGEST).amin(1),
        f"{OF_TWO_DRAWS}{REPETITION} its values": _repetition(noise),
        f"{OF_TWO_DRAWS}{REPETITION} its zeros": _repetition(is_new),
        f"{OF_TWO_DRAWS}mean absolute value, as a share of the root of the mean square": (
            noise.abs().sum(1) / (power * pairs).sqrt().clamp(min=1e-30)
        ),
        "the mean absolute value, as a share of the root of the mean square": (
            rows.abs().sum(1) / sizes / root.clamp(min=1e-30)
        ),
        "the mean distance between neighbouring values": (
            (rows.diff().abs() * is_used[:, 1:]).sum(1) / sizes
        ),
    }
    # Each draw counts its own places, and has the same signs, whatever the length of the others.
    for number in range(min(SINGLE_NUMBERS, rows.shape[1])):
        places = (sizes * (number * 0.618 % 1)).long()
        statistics[f"one of the values (test {number + 1})"] = rows.gather(1, places[:, None])[:, 0]
    for number in range(SUMS):
        stream = random.Random(number)
        signs = rows.new_tensor([1 if stream.random() < 0.5 else -1 for _ in rows[0]])
        statistics[f"a sum of the values with mixed signs (test {number + 1})"] = (
            rows @ signs / sizes.sqrt()
        )
    return statistics


def _repetition(rows: Tensor) -> Tensor:
    """The largest correlation of each row with itself, shifted by any number of places."""
    spectrum = torch.fft.rfft(rows, 2 * rows.shape[1]).abs().square()
    return torch.fft.irfft(spectrum)[:, 1:].abs().amax(1) / rows.square().sum(1).clamp(min=1e-30)
