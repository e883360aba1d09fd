"""Lab 1: four ways to classify digits.

Every model takes images (N, 1, 28, 28), for any N >= 1, and returns logits (N, 10) on the
input's device and in its dtype. Every parameter is registered, trainable and used. In eval
mode, a sample's logits depend on that sample alone and are the same on every call.

Run `lab check` to see how you are doing.
"""

import torch
import torch.nn.functional as F
from torch import nn


class LinearModel(nn.Module):
    """Task 1: classify digits with exactly one affine map.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). The map has a bias. There is no
    convolution, normalisation or nonlinearity.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.pixels_to_scores = nn.Linear(28 * 28, 10)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.pixels_to_scores(x.flatten(1))
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """The number of trainable parameters, by arithmetic: build no tensor or module."""
        ### BEGIN SOLUTION
        return (28 * 28 + 1) * 10
        ### END SOLUTION


class TwoLinearModel(nn.Module):
    """Task 2: classify digits with exactly two affine maps and no nonlinearity.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). The maps meet at width
    `hidden_dim`, and each has a bias. There is no convolution or normalisation.
    """

    def __init__(self, hidden_dim: int) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.pixels_to_hidden = nn.Linear(28 * 28, hidden_dim)
        self.hidden_to_scores = nn.Linear(hidden_dim, 10)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.hidden_to_scores(self.pixels_to_hidden(x.flatten(1)))
        ### END SOLUTION

    @staticmethod
    def parameter_count(hidden_dim: int) -> int:
        """The number of trainable parameters at any width, by arithmetic alone."""
        ### BEGIN SOLUTION
        return (28 * 28 + 1) * hidden_dim + (hidden_dim + 1) * 10
        ### END SOLUTION


class NeuralNetworkModel(nn.Module):
    """Task 3: classify digits with two affine maps and a nonlinearity between them.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). The maps meet at width
    `hidden_dim`, and each has a bias. The nonlinearity is your choice and has no parameters.
    There is no convolution.
    """

    def __init__(self, hidden_dim: int) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.pixels_to_hidden = nn.Linear(28 * 28, hidden_dim)
        self.hidden_to_scores = nn.Linear(hidden_dim, 10)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.hidden_to_scores(F.relu(self.pixels_to_hidden(x.flatten(1))))
        ### END SOLUTION

    @staticmethod
    def parameter_count(hidden_dim: int) -> int:
        """The number of trainable parameters at any width, by arithmetic alone."""
        ### BEGIN SOLUTION
        return (28 * 28 + 1) * hidden_dim + (hidden_dim + 1) * 10
        ### END SOLUTION


class ConvNetworkModel(nn.Module):
    """Task 4: classify digits with at least one convolution and one downsampling step.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). Kernels, channels, padding and the
    way you downsample are your choice; the border that an unpadded layer loses does not count
    as downsampling. You may add constructor arguments if they have defaults.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.find_strokes = nn.Conv2d(1, 16, kernel_size=5)
        self.find_parts = nn.Conv2d(16, 32, kernel_size=5)
        self.parts_to_scores = nn.Linear(32 * 4 * 4, 10)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        strokes = F.relu(F.max_pool2d(self.find_strokes(x), 2))
        parts = F.relu(F.max_pool2d(self.find_parts(strokes), 2))
        return self.parts_to_scores(parts.flatten(1))
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """The number of trainable parameters of your own design, by arithmetic alone."""
        ### BEGIN SOLUTION
        return (5 * 5 + 1) * 16 + (16 * 5 * 5 + 1) * 32 + (32 * 4 * 4 + 1) * 10
        ### END SOLUTION
