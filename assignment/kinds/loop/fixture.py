"""The model, data and optimiser that a loop is given. They note what is done to them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from assignment.kinds.common.job import JobFor
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.evidence import Batch
from assignment.learn.seeding import seed_everything
from assignment.trace.tensors import default_dtype
from assignment.trace.torch_private import untracked

BATCH_SIZES = (8, 5)
EPOCHS = 2
HIDDEN = 8
LR = 0.3
MOMENTUM = 0.5  # so that updates by hand, or by another optimiser, end elsewhere
SMOOTHING = 0.1  # likewise for another loss function
FULL_BATCHES = 3


class Classifier(nn.Module):
    """The model that a loop is given. Its gradients are too small for clipping to change."""

    def __init__(self, task: LoopContract) -> None:
        super().__init__()
        self.hidden = nn.Linear(math.prod(task.input_shape), HIDDEN)
        self.scores = nn.Linear(HIDDEN, task.outputs)

    def on_forward(self, scores: Tensor) -> None:
        """A recorder replaces this in the class, so that a model can be copied and saved."""

    def forward(self, x: Tensor) -> Tensor:
        scores = scores_with(list(self.parameters()), x)
        self.on_forward(scores)  # a hook would miss `model.forward(x)`
        return scores


def scores_with(weights: Sequence[Tensor], x: Tensor) -> Tensor:
    x = x.flatten(1)
    with torch.autocast("cpu", enabled=False):  # a loop's autocast would only round the gradients
        hidden = F.linear(x / math.sqrt(x.shape[1]), *weights[:2]).tanh()
        return F.linear(hidden, *weights[2:]) / 2


class RecordingSGD(torch.optim.Optimizer):
    """SGD with momentum that reports each call.

    The `step` of `torch.optim.SGD` imports torch's compiler. That takes 0.9 s of CPU time, where
    `import torch` takes 1.1 s, so it is written out here.
    """

    def __init__(self, parameters: Iterable[Tensor], note: Callable[[str], None]) -> None:
        super().__init__(parameters, {"lr": LR, "momentum": MOMENTUM})
        self.note = note

    def zero_grad(self, set_to_none: bool = True) -> None:
        self.note("zero_grad")
        with untracked():
            super().zero_grad(set_to_none)

    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        self.note("step")
        group = self.param_groups[0]
        with untracked(), torch.no_grad():
            for weight in group["params"]:
                if weight.grad is not None:
                    state = self.state[weight]
                    state["velocity"] = weight.grad + group["momentum"] * state.get("velocity", 0)
                    weight.sub_(group["lr"] * state["velocity"])
        return loss


class LoopFixture:
    """A model and its data: a few full batches, and a short one on which it does far worse."""

    def __init__(self, task: LoopContract, batch_size: int) -> None:
        self.task, self.model = task, Classifier(task)
        self.loss_function = nn.CrossEntropyLoss(label_smoothing=SMOOTHING)
        with torch.no_grad():
            self.model.hidden.weight.normal_()
        self.first_weights = [weight.detach().clone() for weight in self.model.parameters()]

        full, short = FULL_BATCHES * batch_size, max(1, batch_size // 2 - 1)
        inputs = torch.randn(full + short, *task.input_shape)
        labels = scores_with(self.first_weights, inputs).argmax(1)
        # One sample of the first batch is wrong, and all but the first of the last.
        wrong = [0, *range(full + (short > 1), full + short)]
        labels[wrong] = (labels[wrong] + 1) % task.outputs
        self.dataset = TensorDataset(inputs.clone(), labels.clone())
        self.loader = DataLoader(self.dataset, batch_size)
        self.batches = list(zip(inputs.split(batch_size), labels.split(batch_size), strict=True))
        self.due = len(self.batches) * (EPOCHS if "epochs" in task.takes else 1)  # updates

    def arguments(self, device: torch.device, note: Callable[[str], None]) -> list[object]:
        """What a loop is called with. The model arrives in the mode that the loop must change."""
        given = {
            "model": self.model.train(not self.task.trains),
            "loader": self.loader,
            "loss_function": self.loss_function,
            "optimizer": RecordingSGD(self.model.parameters(), note),
            "epochs": EPOCHS,
            "device": device,
        }
        return [given[name] for name in self.task.takes]

    def use_dtype(self, dtype: torch.dtype) -> None:
        """Give a loop the same weights and data, in the dtype that its student works in."""
        self.model.to(dtype)
        inputs, labels = self.dataset.tensors
        self.dataset.tensors = inputs.to(dtype), labels

    def shaped(self, numbers: Tensor) -> list[Tensor]:
        """The model's weights, from `flat` ones."""
        parts = numbers.float().split([weight.numel() for weight in self.first_weights])
        return [part.view_as(like) for part, like in zip(parts, self.first_weights, strict=True)]

    def measure(self, weights: Sequence[Tensor], number: int) -> tuple[Batch, list[Tensor]]:
        """How the model does on a batch with these weights, and their gradients."""
        inputs, labels = self.batches[number % len(self.batches)]
        with torch.inference_mode(False), torch.enable_grad():
            leaves = [weight.detach().float().clone().requires_grad_() for weight in weights]
            scores = scores_with(leaves, inputs)
            loss = F.cross_entropy(scores, labels, label_smoothing=SMOOTHING)
            gradients = list(torch.autograd.grad(loss, leaves))
        share = (scores.argmax(1) == labels).double().mean().item()
        return Batch(size=len(labels), loss=loss.item(), accuracy=share), gradients

    def trained(self, updates: int) -> list[Tensor]:
        """The weights after one update for each batch in turn."""
        weights = self.first_weights
        velocities = [torch.zeros_like(weight) for weight in weights]
        for number in range(updates):
            gradients = self.measure(weights, number)[1]
            velocities = [g + MOMENTUM * v for g, v in zip(gradients, velocities, strict=True)]
            weights = [w - LR * v for w, v in zip(weights, velocities, strict=True)]
        return weights


def fixtures_for(job: JobFor[LoopContract]) -> Iterator[LoopFixture]:
    """One for each batch size. The child and the verifier both make the same ones, in float32."""
    for batch_size in dict.fromkeys(BATCH_SIZES + job.plan.batch_sizes):
        seed_everything(job.plan.seed + batch_size)
        with default_dtype(torch.float32):
            fixture = LoopFixture(job.task, batch_size)
        yield fixture


def flat(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.detach().flatten().float() for tensor in tensors])
