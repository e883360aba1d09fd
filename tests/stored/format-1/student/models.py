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
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # YOUR CODE HERE
        raise NotImplementedError

    @staticmethod
    def parameter_count() -> int:
        """The number of trainable parameters, by arithmetic: build no tensor or module."""
        # YOUR CODE HERE
        raise NotImplementedError


class TwoLinearModel(nn.Module):
    """Task 2: classify digits with exactly two affine maps and no nonlinearity.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). The maps meet at width
    `hidden_dim`, and each has a bias. There is no convolution or normalisation.
    """

    def __init__(self, hidden_dim: int) -> None:
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # YOUR CODE HERE
        raise NotImplementedError

    @staticmethod
    def parameter_count(hidden_dim: int) -> int:
        """The number of trainable parameters at any width, by arithmetic alone."""
        # YOUR CODE HERE
        raise NotImplementedError


class NeuralNetworkModel(nn.Module):
    """Task 3: classify digits with two affine maps and a nonlinearity between them.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). The maps meet at width
    `hidden_dim`, and each has a bias. The nonlinearity is your choice and has no parameters.
    There is no convolution.
    """

    def __init__(self, hidden_dim: int) -> None:
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # YOUR CODE HERE
        raise NotImplementedError

    @staticmethod
    def parameter_count(hidden_dim: int) -> int:
        """The number of trainable parameters at any width, by arithmetic alone."""
        # YOUR CODE HERE
        raise NotImplementedError


class ConvNetworkModel(nn.Module):
    """Task 4: classify digits with at least one convolution and one downsampling step.

    Takes images (N, 1, 28, 28) and returns logits (N, 10). Kernels, channels, padding and the
    way you downsample are your choice; the border that an unpadded layer loses does not count
    as downsampling. You may add constructor arguments if they have defaults.
    """

    def __init__(self) -> None:
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # YOUR CODE HERE
        raise NotImplementedError

    @staticmethod
    def parameter_count() -> int:
        """The number of trainable parameters of your own design, by arithmetic alone."""
        # YOUR CODE HERE
        raise NotImplementedError
