"""Plain PyTorch is the oracle."""

import copy
import itertools
import random

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from assignment.learn.data.samples import Samples
from assignment.learn.data.synthetic import drawn_samples
from assignment.learn.layout import channels_last, channels_last_if_safe, kernels_among
from assignment.learn.loop import (
    NoGradient,
    batch_sizes,
    predict,
    recipe_updates,
    shuffled_batches,
    updates,
)
from assignment.learn.objectives import OBJECTIVES, Objective
from assignment.learn.optimizers import OPTIMIZERS, SGD
from assignment.spec.training import Recipe, SampleSpec

THEIRS = {"adam": torch.optim.Adam, "sgd": torch.optim.SGD}
CROSS_ENTROPY = OBJECTIVES["cross_entropy"]
DRAWN = drawn_samples(SampleSpec((3, 10, 10), 4), 41, seed=0)
IMAGES, LABELS = DRAWN.values, DRAWN.labels
SAMPLES = Samples(IMAGES.double(), LABELS, dtype=torch.float64)


class Cnn(nn.Module):
    def __init__(self, collapse):
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(3, 4, 3, bias=False), nn.BatchNorm2d(4), nn.Tanh(), nn.MaxPool2d(2)
        )
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(64, 4))
        self.collapse = collapse

    def forward(self, x):
        return self.head(self.collapse(self.features(x.mul_(2))))


def written_through_a_view(x):
    x = x.clone()
    x.view(len(x), -1)[:, :20] = 0
    return x.flatten(1)


def dense(*last):
    layers = nn.Linear(300, 8, bias=False), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 4)
    return nn.Sequential(nn.Flatten(), *layers, *last)


MODELS = {
    "dense": dense,
    "log-probabilities": lambda: dense(nn.LogSoftmax(1)),
    "flatten": lambda: Cnn(lambda x: x.flatten(1)),
    "view": lambda: Cnn(lambda x: x.view(len(x), -1)),
    "written through a view": lambda: Cnn(written_through_a_view),
    "reads memory": lambda: Cnn(lambda x: x.as_strided((len(x), 64), (64, 1))),
}
RECIPES = [
    Recipe(epochs=3, batch_size=8, weight_decay=0.01),
    Recipe(epochs=3, batch_size=16, optimizer="sgd", lr=0.1, weight_decay=0.01, schedule="cosine"),
]


def plain_loop(model, recipe, loss_of):
    epochs = itertools.islice(shuffled_batches(SAMPLES, recipe.batch_size, seed=5), recipe.epochs)
    batches = [rows for epoch in epochs for rows in epoch]
    optimizer = THEIRS[recipe.optimizer](
        model.parameters(), lr=recipe.lr, weight_decay=recipe.weight_decay
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(batches))
    for rows in batches:
        loss = loss_of(model(IMAGES[rows].double()), LABELS[rows])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if recipe.schedule == "cosine":
            schedule.step()


@pytest.mark.parametrize("recipe", RECIPES, ids=["adam", "sgd"])
@pytest.mark.parametrize("name", MODELS)
def test_our_loop_gives_the_weights_of_a_plain_loop(name, recipe):
    torch.manual_seed(0)
    ours = MODELS[name]().double()
    theirs = copy.deepcopy(ours)
    torch.manual_seed(1)
    with channels_last_if_safe(ours, SAMPLES.inputs()) as fast:
        for _ in recipe_updates(fast, SAMPLES, CROSS_ENTROPY, recipe, seed=5):
            predict(fast, SAMPLES)
    torch.manual_seed(1)
    plain_loop(theirs, recipe, F.nll_loss if name == "log-probabilities" else F.cross_entropy)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), check_stride=True)
    assert torch.equal(SAMPLES.values, IMAGES.double())


def test_the_loop_trains_a_plain_function_on_any_objective_and_stops_when_asked():
    slope = torch.zeros((), requires_grad=True)
    x, offset = torch.tensor([1.0, -1.0]), torch.tensor(5.0)
    batches = iter([((x, offset), 3 * x + offset)] * 9)
    loop = updates(
        lambda p: slope * p[0] + p[1],
        batches,
        Objective(F.mse_loss, torch.round),
        SGD([slope], 0.25),
    )
    with torch.no_grad():
        losses = [update.loss.item() for update in itertools.islice(loop, 3)]
        assert not torch.is_grad_enabled()
    assert losses == [9, 2.25, 0.5625] and slope.item() == 2.625
    assert len(list(batches)) == 6


def test_a_loss_that_reaches_no_weight_has_an_error_of_its_own():
    model = dense()
    optimizer = SGD(model.parameters(), 0.1)
    with pytest.raises(NoGradient):
        next(updates(lambda x: model(x).detach(), [(IMAGES, LABELS)], CROSS_ENTROPY, optimizer))


def test_the_bare_layout_switch_is_undone_when_the_model_crashes():
    model = MODELS["view"]()
    before = copy.deepcopy(model.features[0].weight)
    with (
        pytest.raises(RuntimeError, match="view"),
        channels_last(kernels_among(model.parameters())),
    ):
        model(IMAGES.clone())
    torch.testing.assert_close(model.features[0].weight, before, check_stride=True)


@pytest.mark.parametrize(
    ("name", "quick"),
    [("flatten", True), ("view", True), ("written through a view", False), ("reads memory", False)],
)
def test_channels_last_is_used_where_it_changes_nothing(name, quick):
    model = MODELS[name]()
    with channels_last_if_safe(model, IMAGES):
        assert model.features[0].weight.is_contiguous(memory_format=torch.channels_last) == quick


def test_a_view_that_is_wrong_in_any_layout_still_fails():
    model = Cnn(lambda x: x.transpose(2, 3).view(len(x), -1))
    with channels_last_if_safe(model, IMAGES) as fast, pytest.raises(RuntimeError, match="view"):
        fast(IMAGES.clone())


def test_a_kernel_whose_entries_share_memory_comes_back_from_channels_last():
    kernel = nn.Parameter(torch.ones(1).expand(4, 2, 3, 3))
    with channels_last([kernel]):
        kernel.data[0] = 2
    assert kernel.sum((1, 2, 3)).tolist() == [36, 18, 18, 18]


def test_lazy_layers_train():
    model = nn.Sequential(nn.LazyConv2d(4, 3), nn.LazyBatchNorm2d(), nn.Flatten(), nn.LazyLinear(4))
    with channels_last_if_safe(model, IMAGES) as fast:
        losses = [u.loss for u in recipe_updates(fast, DRAWN, CROSS_ENTROPY, Recipe(), steps=30)]
    assert len(losses) == 30 and losses[-1] < losses[0] / 2


def test_an_epoch_holds_each_sample_once_and_no_lone_last_one():
    rng = random.Random(0)
    for _ in range(300):
        count, size = rng.randint(2, 60), rng.randint(2, 70)
        samples = Samples(torch.zeros(count, 1), torch.zeros(count))
        batches = next(shuffled_batches(samples, size, seed=count))
        assert sorted(torch.cat(batches).tolist()) == list(range(count))
        assert all(2 <= len(rows) <= size + 1 for rows in batches)
    assert batch_sizes(3, 1) == [1, 1, 1]


@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.complex64])
def test_optimizers_match_torchs_in_any_memory_layout(name, dtype):
    layouts = [
        lambda t: t,
        lambda t: t.contiguous(memory_format=torch.channels_last),
        lambda t: t.transpose(0, 3).contiguous().transpose(0, 3),
        lambda t: t.repeat_interleave(2, 3)[..., ::2],
    ]
    rng = random.Random(0)
    torch.manual_seed(0)
    theirs = [torch.randn(2, 3, 4, 5, dtype=dtype) for _ in range(8)]
    ours = [rng.choice(layouts)(each.clone()) for each in theirs]
    optimizers = (
        OPTIMIZERS[name](ours + ours[:1], 0.1, 0.2),
        THEIRS[name](theirs, 0.1, weight_decay=0.2),
    )
    for _ in range(12):
        for our, their in zip(ours, theirs, strict=True):
            our.data = rng.choice(layouts)(our.data)
            if rng.random() < 0.8:
                their.grad = torch.randn_like(their)
                our.grad = rng.choice(layouts)(their.grad.clone())
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.gpu
def test_a_gpu_gives_the_weights_of_a_cpu():
    torch.manual_seed(0)
    model = dense().double()
    moved = copy.deepcopy(model).cuda()
    list(recipe_updates(model, SAMPLES, CROSS_ENTROPY, RECIPES[0]))
    list(recipe_updates(moved, SAMPLES.to("cuda", torch.float64), CROSS_ENTROPY, RECIPES[0]))
    torch.testing.assert_close(moved.state_dict(), model.state_dict(), check_device=False)
