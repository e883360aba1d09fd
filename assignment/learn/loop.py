"""The training loop and the evaluation pass. They know nothing of files or terminals."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import nn

from assignment.learn.data.samples import Samples
from assignment.learn.optimizers import OPTIMIZERS
from assignment.learn.seeding import torch_random_state_kept
from assignment.spec.training import Hyperparameters


class Update(NamedTuple):
    """One update, with the scores and loss that its batch had before it."""

    number: int  # from 1, over the whole run
    ends_epoch: bool
    loss: torch.Tensor
    scores: torch.Tensor
    labels: torch.Tensor


def batch_sizes(samples: int, batch_size: int) -> list[int]:
    """One epoch's batches. A lone last sample joins the batch before, or batch norm would fail."""
    full, rest = divmod(samples, batch_size)
    if rest == 1 and full:
        return [batch_size] * (full - 1) + [batch_size + 1]
    return [batch_size] * full + [rest] * (rest > 0)


def shuffled_batches(
    samples: Samples, batch_size: int, seed: int
) -> Iterator[tuple[torch.Tensor, ...]]:
    """Epoch after epoch, the rows of each batch. The order depends on the seed alone."""
    generator = torch.Generator().manual_seed(seed)
    sizes = batch_sizes(len(samples), batch_size)
    while True:
        order = torch.randperm(len(samples), generator=generator, device="cpu")
        yield order.to(samples.pixels.device).split(sizes)


def fit(
    model: nn.Module,
    samples: Samples,
    recipe: Hyperparameters,
    *,
    seed: int = 0,
    steps: int | None = None,
    on_step: Callable[[Update], object] | None = None,
) -> None:
    """Train for `steps` updates or, without them, for the recipe's epochs.

    `seed` orders the batches. Dropout draws from torch's global generator, which the caller
    seeds along with the model's first weights. The callback may stop the run by raising.
    """
    per_epoch = len(batch_sizes(len(samples), recipe.batch_size))
    steps = recipe.epochs * per_epoch if steps is None else steps
    optimizer = OPTIMIZERS[recipe.optimizer](model.parameters(), recipe.lr, recipe.weight_decay)
    batches = itertools.chain.from_iterable(shuffled_batches(samples, recipe.batch_size, seed))
    model.train()
    with torch.enable_grad():
        for number, rows in enumerate(itertools.islice(batches, steps), start=1):
            if recipe.schedule == "cosine":
                optimizer.lr = recipe.lr * (1 + math.cos(math.pi * (number - 1) / steps)) / 2
            labels = samples.labels.index_select(0, rows)
            scores = model(samples.inputs(rows))
            # Log-softmax leaves log-probabilities as they are, so this is also their NLL.
            loss = F.cross_entropy(scores, labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if on_step is not None:
                ends_epoch = number % per_epoch == 0
                on_step(Update(number, ends_epoch, loss.detach(), scores.detach(), labels))


def predict(
    model: nn.Module, samples: Samples, beat: Callable[[], object] = lambda: None
) -> torch.Tensor:
    """Every sample's scores in eval mode. Training goes on afterwards as if it had not run."""
    training, scores = model.training, []
    model.eval()
    try:
        with torch.no_grad(), torch_random_state_kept(samples.pixels.device):
            for rows in samples.chunks():
                beat()
                scores.append(model(samples.inputs(rows)))
    finally:
        model.train(training)
    return torch.cat(scores)
