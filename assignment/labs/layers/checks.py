"""The checks of this lab that are written in Python.

What a check gives with `yield` is compared with what it gives for the staff's solution.
A check that names another one among its parameters is skipped until that one passes.
"""

import copy
from collections.abc import Container, Iterator
from typing import Any

import torch
from torch import nn


def parameters(*shapes: tuple[int, ...]) -> list[nn.Parameter]:
    return [nn.Parameter(torch.randn(shape, dtype=torch.float64)) for shape in shapes]


def changes_in_step(
    optimizer: Any, weights: list[nn.Parameter], *, skipped: Container[int] = (), size: float = 1
) -> dict[str, torch.Tensor]:
    """Give random gradients to the weights that are not skipped, and make one step."""
    for number, weight in enumerate(weights):
        gradient = size * torch.randn_like(weight)
        if number in skipped:
            weight.grad = None
        elif weight.grad is None:
            weight.grad = gradient
        else:
            weight.grad.copy_(gradient)
    before = copy.deepcopy([(weight.detach(), weight.grad) for weight in weights])
    optimizer.step()
    assert torch.is_grad_enabled(), "gradients are still turned off after `step`"
    is_trainable = all(weight.requires_grad for weight in weights)
    assert is_trainable, "`step` froze a parameter, so the next `backward` gives it no gradient"
    changes = {}
    for number, (weight, (values, kept)) in enumerate(zip(weights, before, strict=True)):
        changes[f"change in parameters[{number}]"] = weight.detach() - values
        is_kept = kept is None or (weight.grad is not None and weight.grad.equal(kept))
        assert is_kept, "`step` changed a `.grad`. It must only read the gradients"
    return changes


def check_steps(AdamW: Any) -> Iterator[dict]:
    """With the default settings, each step is right.

    compare your step with each formula of the handout: the two averages, their corrections,
    the place of `eps`, and the weight decay
    """
    assert issubclass(AdamW, torch.optim.Optimizer), "it is no subclass of `Optimizer`"
    weights = parameters((2, 3), (3,))
    optimizer = AdamW(weight for weight in weights)
    for size in [1e-7, 1.0, 0.1, 3.0, 1.0]:
        yield changes_in_step(optimizer, weights, size=size)


def check_groups(AdamW: Any, steps: None) -> Iterator[dict]:
    """Each parameter group is updated with its own settings.

    read all four settings from the group, on every step. A scheduler changes `group["lr"]`
    """
    weights = parameters((3,), (2, 2), (2,))
    own = {"lr": 0.2, "betas": (0.5, 0.7), "eps": 0.3, "weight_decay": 0.4}
    groups = [
        {"params": weights[:1]},
        {"params": weights[1:2], **own},
        {"params": weights[2:], "weight_decay": 0.0},
    ]
    optimizer = AdamW(groups, lr=0.05, betas=(0.8, 0.95), eps=0.01, weight_decay=0.1)
    for _ in range(3):
        yield changes_in_step(optimizer, weights)
        optimizer.param_groups[0]["lr"] /= 2


def check_skipping(AdamW: Any, steps: None) -> Iterator[dict]:
    """A parameter with no gradient is skipped.

    a skipped parameter gets no weight decay, and its own count of steps does not go up.
    A gradient of zero is still a gradient
    """
    weights = parameters((2,), (3,), (2,))
    optimizer = AdamW(weights, lr=0.1)
    for skipped in [[0], [], [1], [0, 1, 2], []]:
        yield changes_in_step(optimizer, weights, skipped=skipped)
    yield changes_in_step(optimizer, weights, size=0.0)


class Trained(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.scale = nn.Parameter(torch.ones(5))
        self.body = nn.Sequential(nn.Linear(5, 8), nn.BatchNorm1d(8), nn.Linear(8, width))
        self.head = nn.Linear(width, classes)
        self.other_head = nn.Linear(width, 2)


def check_head(replace_head_: Any) -> Iterator[dict]:
    """The model gets a new, trainable head of the right size.

    change the model that you are given. In which order must you freeze and replace?
    """
    for width, old_classes, classes in [(6, 4, 3), (9, 7, 7)]:
        model = Trained(width, old_classes)
        old_weight = model.head.weight.detach().clone()
        replace_head_(model, classes)
        assert isinstance(model.head, nn.Linear), "`model.head` is not an `nn.Linear`"
        shape = tuple(model.head.weight.shape)
        assert not model.head.weight.equal(old_weight), "`model.head` is still the old layer"
        assert shape == (classes, width), f"its weight has the shape {shape}, not {classes, width}"
        assert model.head.bias is not None, "the new head has no bias"
        assert model.head.bias.shape == (classes,), "its bias has the wrong shape"
        yield {
            f"head.{name}.requires_grad": weight.requires_grad
            for name, weight in model.head.named_parameters()
        }


def check_frozen(replace_head_: Any, head: None) -> Iterator[dict]:
    """All the other parameters are frozen, and keep their values.

    a parameter is frozen when its `requires_grad` is False. Check the spelling: Python lets you
    set any other name too
    """
    model = Trained(6, 4)
    before = copy.deepcopy(model.state_dict())
    replace_head_(model, 3)
    for name, weight in model.named_parameters():
        assert name.startswith("head.") or not weight.requires_grad, f"`{name}` is not frozen"
    after = model.state_dict()
    for name in (name for name in before if not name.startswith("head.")):
        assert name in after and after[name].equal(before[name]), f"`{name}` has changed"
    yield {"trainable parameters": sum(it.numel() for it in model.parameters() if it.requires_grad)}


def check_placement(replace_head_: Any, head: None, device: torch.device) -> None:
    """The new head has the device and dtype of the old one.

    a new layer starts on the CPU, in float32. The weight of the old head knows where it must be
    """
    for place, dtype in [(device, torch.float64), (torch.device("cpu"), torch.float32)]:
        model = Trained(6, 4).to(place, dtype)
        replace_head_(model, 3)
        for name, weight in model.head.named_parameters():
            assert weight.device == place, f"`head.{name}` is on {weight.device}, not on {place}"
            assert weight.dtype == dtype, f"`head.{name}` has {weight.dtype}, not {dtype}"


@torch.no_grad()
def check_code(Autoencoder: Any, shape: None) -> None:
    """`encode` gives at most 32 numbers, and `forward` decodes those alone.

    `forward` must be `encode` and then `decode`. All that `decode` knows about an image must be in
    its code
    """
    model = Autoencoder().eval()
    for count in (3, 1):
        images, others = torch.rand(count, 1, 28, 28), torch.rand(count + 1, 1, 28, 28)
        torch.manual_seed(count)
        output = model(images.clone())
        twin = copy.deepcopy(model)
        torch.manual_seed(count)
        code = model.encode(images.clone())
        assert isinstance(code, torch.Tensor), "`encode` does not return one tensor"
        found = f"for {count} images, the code has the shape {tuple(code.shape)}"
        assert code.dim() == 2 and len(code) == count and code.size(1) <= 32, found
        # The twin has the same weights, but the last images that it saw were other ones.
        twin.encode(others)
        decoded = twin.decode(code.clone())
        assert decoded.shape == images.shape, f"`decode` gives the shape {tuple(decoded.shape)}"
        is_same = torch.allclose(decoded, output, rtol=1e-4, atol=1e-6)
        assert is_same, "`forward(x)` is different from `decode(encode(x))` in a copy of the model"
