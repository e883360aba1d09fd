"""The checks of this lab that are written in Python.

What a check gives with `yield` is compared with what it gives for the staff's solution.
A check that names another one among its parameters is skipped until that one passes.
"""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn


def outputs_at_other_sizes(layer: nn.Module, features: int, load: Callable) -> Iterator[dict]:
    """Call one layer on a small batch, then on a larger one, and then on the smallest."""
    layer(torch.randn(2, 3, features))  # a lazy layer makes its weights in its first call
    load(layer)
    for count, length in [(2, 3), (3, 6), (1, 1)]:
        x = torch.randn(count, length, features)
        yield {f"output for x of shape {tuple(x.shape)}": layer(x)}


def check_sizes(LSTM: Any, values: None, load_weights: Callable) -> Iterator[dict]:
    """One layer works on batches of different sizes and lengths.

    `N` and `T` change from call to call. Do you keep a tensor with the sizes of an earlier call?
    """
    yield from outputs_at_other_sizes(LSTM(3, 2), 3, load_weights)


def check_lengths(CausalSelfAttention: Any, values: None, load_weights: Callable) -> Iterator[dict]:
    """One layer works on batches of different sizes and lengths.

    `N` and `T` change from call to call. Do you keep a mask with the sizes of an earlier call?
    """
    yield from outputs_at_other_sizes(CausalSelfAttention(4, 2), 4, load_weights)
