import numpy as np
import pytest
import torch

from assignment.learn.data.dataset import load_data
from assignment.learn.data.synthetic import drawn_samples
from assignment.learn.loop import predict, recipe_updates
from assignment.learn.objectives import OBJECTIVES
from assignment.spec.training import DataSpec, Recipe, SampleSpec

SHAPES = [
    ((1, 28, 28), 10),
    ((3, 32, 32), 2),
    ((3, 12, 20), 25),
    ((28, 28), 10),
    ((1, 12, 12, 12), 4),
    ((2, 2, 6, 6, 6), 2),
    ((2, 50), 12),
    ((784,), 10),
    ((4,), 3),
    ((1, 3, 3), 4),
]


@pytest.mark.parametrize(("shape", "classes"), SHAPES)
def test_any_shape_gives_balanced_samples_that_a_linear_model_learns(shape, classes):
    samples = drawn_samples(SampleSpec(shape, classes), 200, seed=0)
    images, labels = samples.values, samples.labels
    assert images.shape == (200, *shape) and images.dtype == torch.float32
    assert 0 <= images.min() < images.max() <= 1
    assert sorted(labels[7 : 7 + classes].tolist()) == list(range(classes))

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(images[0].numel(), classes))
    recipe = Recipe(lr=0.03, batch_size=50)
    list(recipe_updates(model, samples, OBJECTIVES["cross_entropy"], recipe, steps=100))
    unseen = drawn_samples(SampleSpec(shape, classes), 200, seed=1)
    assert (predict(model, unseen).argmax(1) == unseen.labels).float().mean() > 0.9


def test_the_seed_alone_decides_the_samples():
    states = torch.get_rng_state(), np.random.get_state()[1].copy()
    first, again, other = (
        drawn_samples(SampleSpec((1, 28, 28), 10), 20, seed).values for seed in (3, 3, 4)
    )
    assert torch.equal(first, again) and not torch.equal(first, other)
    assert torch.equal(states[0], torch.get_rng_state())
    assert (states[1] == np.random.get_state()[1]).all()


def test_synthetic_data_is_marked_and_its_test_samples_are_new():
    data = load_data(DataSpec(source="mnist"), SampleSpec((1, 8, 8), 10), "synthetic")
    train, test = ({row.tobytes() for row in s.values.numpy()} for s in (data.train, data.test))
    assert data.synthetic and len(test) == len(data.test) and not train & test
