"""Lab 3: convolutional networks for ten classes.

Functions leave their arguments unchanged. Every model takes images (N, 3, 32, 32), for any
N >= 1, and returns logits (N, 10) on the input's device and in its dtype. Every parameter is
registered, trainable and used. In eval mode, a sample's logits depend on that sample alone and
are the same on every call.

Run `lab check` to see how you are doing.
"""

import torch
import torch.nn.functional as F
from torch import nn


class ConvPoolModel(nn.Module):
    """Task 1: one convolution, a ReLU, pooling and one affine map.

    The convolution gives 12 maps of 32 x 32, and pooling brings them to 16 x 16. The size of
    the kernel and the kind of pooling are your choice.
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


class StridedModel(nn.Module):
    """Task 2: shrink the image with strides, then classify it with a wide head.

    Three unpadded 3 x 3 convolutions of stride 2 have 32, 64 and 128 channels, and a ReLU
    follows each. The head has one hidden layer of 1,024 ReLU units, with dropout of 0.5 before
    it and 0.2 after it. Every layer has a bias. How the weights start is your choice.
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
        """The number of trainable parameters, by arithmetic alone."""
        # YOUR CODE HERE
        raise NotImplementedError


def confusion_matrix(labels: torch.Tensor, predictions: torch.Tensor, classes: int) -> torch.Tensor:
    """Task 3: count how often each class is taken for each other.

    Takes true labels (N,) and predicted labels (N,), both from 0 to `classes` - 1. Returns
    counts (classes, classes), with a row for each true class and a column for each predicted
    one. A class may be absent from either.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def flip_and_shift(image: torch.Tensor, max_shift: int) -> torch.Tensor:
    """Task 4: a random variation of one image, for training.

    Takes an image (C, H, W) and returns a new one of the same shape. Half of the time it is
    mirrored left to right. It is also moved by a whole number of pixels, from -`max_shift` to
    `max_shift` inclusive, drawn evenly and separately for each of the two axes. What moves out
    of the frame is lost, and the gap is filled with zeros.
    """
    # YOUR CODE HERE
    raise NotImplementedError


class OpenDesignModel(nn.Module):
    """Task 5: the most accurate network that you can design within 320,000 parameters.

    The layers are your choice. The grader trains it from scratch with the recipe in the
    handout, and credit grows with its accuracy on held-out images. You may add constructor
    arguments if they have defaults.
    """

    def __init__(self) -> None:
        super().__init__()
        # YOUR CODE HERE
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # YOUR CODE HERE
        raise NotImplementedError
