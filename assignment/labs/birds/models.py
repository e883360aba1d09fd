"""Lab 2: tell birds from airplanes.

A function must not change the tensors that it is given. These rules hold for every model:
- `N` is the number of samples in a batch. It can be any number, also 1.
- The output has the same device and dtype as the input.
- Every parameter is in `model.parameters()`, has `requires_grad=True`, and is used in `forward`.
- In eval mode, the output for one sample does not depend on the others in its batch.

Replace each `raise NotImplementedError` with your code. Then run `lab check`.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset


def channel_statistics(images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Task 1: the mean and the standard deviation of each channel.

    Takes images (N, C, H, W), for any C. Returns the pair (mean, deviation), each of shape (C,).
    Each number covers all the pixels of one channel in all the images. For n pixels, the
    deviation may divide by n or by n - 1.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def normalise(images: torch.Tensor, mean: torch.Tensor, deviation: torch.Tensor) -> torch.Tensor:
    """Task 2: say for each pixel how many deviations it lies above its channel's mean.

    Takes images (N, C, H, W), for any C. `mean` and `deviation` have the shape (C,). Use them,
    and do not compute new ones. Returns a new tensor (N, C, H, W).
    """
    # YOUR CODE HERE
    raise NotImplementedError


class BirdsAndAirplanes(Dataset):
    """Task 3: the airplanes and birds of a ten-class data set, in their original order.

    `source` is a `Dataset` of (image, label) pairs. There, airplanes have label 0 and birds have
    label 2. An item of your data set is (image, 0) for an airplane and (image, 1) for a bird.
    You can use `len(source)`, `source[i]`, a `for` loop, `source.targets` and `source.classes`.
    """

    def __init__(self, source: Dataset) -> None:
        # YOUR CODE HERE
        raise NotImplementedError

    def __len__(self) -> int:
        # YOUR CODE HERE
        raise NotImplementedError

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        # YOUR CODE HERE
        raise NotImplementedError


def stable_softmax(logits: torch.Tensor) -> torch.Tensor:
    """Task 4: turn each row of scores into probabilities.

    Takes logits (N, K) and returns probabilities (N, K). It must also work for scores such as
    5000 or -5000. Do not call a library's softmax, log-softmax or cross entropy.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def negative_log_likelihood(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Task 5: the loss -log(p), where p is the probability of a sample's true class.

    Takes logits (N, K) and labels (N,). Returns the mean loss of the N samples, as one number.
    It must also be right for scores such as 5000 or -5000.
    Do not call a library's softmax, log-softmax, NLL loss or cross entropy.
    """
    # YOUR CODE HERE
    raise NotImplementedError


class DenseBirdModel(nn.Module):
    """Task 6: a dense network of two affine maps (`nn.Linear`) with a tanh between them.

    Takes images (N, 3, 32, 32) and returns log-probabilities (N, 2), not logits. The first map
    has 512 outputs. Both maps have a bias. Here you may use PyTorch's own functions.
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
        """Return the number of trainable parameters. Use arithmetic, and no tensor or layer."""
        # YOUR CODE HERE
        raise NotImplementedError


def train_epoch(
    model: nn.Module,
    loader: DataLoader,
    loss_function: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    optimizer: torch.optim.Optimizer,
) -> float:
    """Task 7: train `model` for one pass over `loader`, with one update for each batch.

    The loader gives (images, labels), and the model takes the images as they are. It may be
    in train mode or in eval mode when you get it. Returns the mean training loss. The mean may
    be over the batches or over the samples.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def measure_accuracy(model: nn.Module, loader: DataLoader) -> float:
    """Task 8: the fraction of the loader's samples that `model` classifies right, from 0 to 1.

    The loader gives (images, labels), and its last batch may be smaller. The model takes the
    images as they are. It may be in train mode or in eval mode when you get it. Do not track
    gradients, and do not change the weights.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def blur(images: torch.Tensor) -> torch.Tensor:
    """Task 9: replace each pixel by the average of the 3 x 3 pixels that have it at their centre.

    Takes one-channel images (N, 1, H, W) and returns the same shape. Pixels outside the image
    count as zeros. Choose the numbers of a kernel yourself. Do not call a pooling function.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def vertical_edges(images: torch.Tensor) -> torch.Tensor:
    """Task 10: find vertical edges with a 3 x 3 kernel whose numbers you choose.

    Takes one-channel images (N, 1, H, W) and returns the same shape. The result at a pixel is
    the difference between the column on its left and the column on its right. All three rows
    count equally. You choose the sign and the scale. Pixels outside the image count as zeros.
    """
    # YOUR CODE HERE
    raise NotImplementedError


class ConvBirdModel(nn.Module):
    """Task 11: two convolutional blocks, and then a small dense network.

    Takes images (N, 3, 32, 32) and returns logits (N, 2). A block is a 3 x 3 convolution
    (`nn.Conv2d`) that keeps the height and width, then a tanh, then 2 x 2 max pooling. The first
    block has 16 output channels, and the second has 8. Then come two affine maps (`nn.Linear`)
    with a tanh between them. The first has 32 outputs. Every convolution and map has a bias.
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
        """Return the number of trainable parameters. Use arithmetic, and no tensor or layer."""
        # YOUR CODE HERE
        raise NotImplementedError


class VolumeModel(nn.Module):
    """Task 12, a bonus: classify 3D scans with repeated blocks.

    Takes volumes (N, 1, 16, 16, 16) and returns logits (N, 2). Use at least two blocks. Each
    has a 3D convolution (`nn.Conv3d`), then an activation and a downsampling step, such as
    pooling. You choose the channels, kernels and last layers. Use at most 100,000 parameters.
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
        """Return the number of trainable parameters of your design. Use only arithmetic."""
        # YOUR CODE HERE
        raise NotImplementedError
