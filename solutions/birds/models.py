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
    ### BEGIN SOLUTION
    pixels_by_channel = images.transpose(0, 1).flatten(1)
    return pixels_by_channel.mean(dim=1), pixels_by_channel.std(dim=1)
    ### END SOLUTION


def normalise(images: torch.Tensor, mean: torch.Tensor, deviation: torch.Tensor) -> torch.Tensor:
    """Task 2: say for each pixel how many deviations it lies above its channel's mean.

    Takes images (N, C, H, W), for any C. `mean` and `deviation` have the shape (C,). Use them,
    and do not compute new ones. Returns a new tensor (N, C, H, W).
    """
    ### BEGIN SOLUTION
    per_channel = (1, len(mean), 1, 1)
    return (images - mean.reshape(per_channel)) / deviation.reshape(per_channel)
    ### END SOLUTION


class BirdsAndAirplanes(Dataset):
    """Task 3: the airplanes and birds of a ten-class data set, in their original order.

    `source` is a `Dataset` of (image, label) pairs. There, airplanes have label 0 and birds have
    label 2. An item of your data set is (image, 0) for an airplane and (image, 1) for a bird.
    You can use `len(source)`, `source[i]`, a `for` loop, `source.targets` and `source.classes`.
    """

    def __init__(self, source: Dataset) -> None:
        ### BEGIN SOLUTION
        new_labels = {0: 0, 2: 1}
        pairs = iter(source)
        self.kept = [(image, new_labels[old]) for image, old in pairs if old in new_labels]
        ### END SOLUTION

    def __len__(self) -> int:
        ### BEGIN SOLUTION
        return len(self.kept)
        ### END SOLUTION

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        ### BEGIN SOLUTION
        return self.kept[index]
        ### END SOLUTION


def stable_softmax(logits: torch.Tensor) -> torch.Tensor:
    """Task 4: turn each row of scores into probabilities.

    Takes logits (N, K) and returns probabilities (N, K). It must also work for scores such as
    5000 or -5000. Do not call a library's softmax, log-softmax or cross entropy.
    """
    ### BEGIN SOLUTION
    weights = (logits - logits.amax(dim=1, keepdim=True)).exp()
    return weights / weights.sum(dim=1, keepdim=True)
    ### END SOLUTION


def negative_log_likelihood(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Task 5: the loss -log(p), where p is the probability of a sample's true class.

    Takes logits (N, K) and labels (N,). Returns the mean loss of the N samples, as one number.
    It must also be right for scores such as 5000 or -5000.
    Do not call a library's softmax, log-softmax, NLL loss or cross entropy.
    """
    ### BEGIN SOLUTION
    below_best = logits - logits.amax(dim=1, keepdim=True)
    true_scores = below_best[torch.arange(len(labels)), labels]
    return (below_best.exp().sum(dim=1).log() - true_scores).mean()
    ### END SOLUTION


class DenseBirdModel(nn.Module):
    """Task 6: a dense network of two affine maps (`nn.Linear`) with a tanh between them.

    Takes images (N, 3, 32, 32) and returns log-probabilities (N, 2), not logits. The first map
    has 512 outputs. Both maps have a bias. Here you may use PyTorch's own functions.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.pixels_to_hidden = nn.Linear(3 * 32 * 32, 512)
        self.hidden_to_scores = nn.Linear(512, 2)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        hidden = self.pixels_to_hidden(x.flatten(1)).tanh()
        return self.hidden_to_scores(hidden).log_softmax(dim=1)
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """Return the number of trainable parameters. Use arithmetic, and no tensor or layer."""
        ### BEGIN SOLUTION
        return (3 * 32 * 32 + 1) * 512 + (512 + 1) * 2
        ### END SOLUTION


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
    ### BEGIN SOLUTION
    model.train()
    batch_losses = []
    for images, labels in loader:
        batch_loss = loss_function(model(images), labels)
        optimizer.zero_grad()
        batch_loss.backward()
        optimizer.step()
        batch_losses.append(batch_loss.item())
    return sum(batch_losses) / len(batch_losses)
    ### END SOLUTION


def measure_accuracy(model: nn.Module, loader: DataLoader) -> float:
    """Task 8: the fraction of the loader's samples that `model` classifies right, from 0 to 1.

    The loader gives (images, labels), and its last batch may be smaller. The model takes the
    images as they are. It may be in train mode or in eval mode when you get it. Do not track
    gradients, and do not change the weights.
    """
    ### BEGIN SOLUTION
    model.eval()
    with torch.no_grad():
        hits = torch.cat([model(images).argmax(dim=1) == labels for images, labels in loader])
    return hits.sum().item() / len(hits)
    ### END SOLUTION


def blur(images: torch.Tensor) -> torch.Tensor:
    """Task 9: replace each pixel by the average of the 3 x 3 pixels that have it at their centre.

    Takes one-channel images (N, 1, H, W) and returns the same shape. Pixels outside the image
    count as zeros. Choose the numbers of a kernel yourself. Do not call a pooling function.
    """
    ### BEGIN SOLUTION
    return F.conv2d(images, images.new_full((1, 1, 3, 3), 1 / 9), padding=1)
    ### END SOLUTION


def vertical_edges(images: torch.Tensor) -> torch.Tensor:
    """Task 10: find vertical edges with a 3 x 3 kernel whose numbers you choose.

    Takes one-channel images (N, 1, H, W) and returns the same shape. The result at a pixel is
    the difference between the column on its left and the column on its right. All three rows
    count equally. You choose the sign and the scale. Pixels outside the image count as zeros.
    """
    ### BEGIN SOLUTION
    right_less_left = images.new_tensor([-1, 0, 1]).expand(1, 1, 3, 3)
    return F.conv2d(images, right_less_left, padding=1)
    ### END SOLUTION


class ConvBirdModel(nn.Module):
    """Task 11: two convolutional blocks, and then a small dense network.

    Takes images (N, 3, 32, 32) and returns logits (N, 2). A block is a 3 x 3 convolution
    (`nn.Conv2d`) that keeps the height and width, then a tanh, then 2 x 2 max pooling. The first
    block has 16 output channels, and the second has 8. Then come two affine maps (`nn.Linear`)
    with a tanh between them. The first has 32 outputs. Every convolution and map has a bias.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.find_edges = nn.Conv2d(3, 16, 3, padding="same")
        self.find_parts = nn.Conv2d(16, 8, 3, padding="same")
        self.parts_to_hidden = nn.Linear(8 * 8 * 8, 32)
        self.hidden_to_scores = nn.Linear(32, 2)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        edges = F.max_pool2d(self.find_edges(x).tanh(), 2)
        parts = F.max_pool2d(self.find_parts(edges).tanh(), 2)
        return self.hidden_to_scores(self.parts_to_hidden(parts.flatten(1)).tanh())
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """Return the number of trainable parameters. Use arithmetic, and no tensor or layer."""
        ### BEGIN SOLUTION
        return (3 * 9 + 1) * 16 + (16 * 9 + 1) * 8 + (8 * 8 * 8 + 1) * 32 + (32 + 1) * 2
        ### END SOLUTION


class VolumeModel(nn.Module):
    """Task 12, a bonus: classify 3D scans with repeated blocks.

    Takes volumes (N, 1, 16, 16, 16) and returns logits (N, 2). Use at least two blocks. Each
    has a 3D convolution (`nn.Conv3d`), then an activation and a downsampling step, such as
    pooling. You choose the channels, kernels and last layers. Use at most 100,000 parameters.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.blocks = nn.Sequential()
        for before, after in [(1, 4), (4, 8)]:
            convolution = nn.Conv3d(before, after, 3, padding=1)
            self.blocks.append(nn.Sequential(convolution, nn.ReLU(), nn.MaxPool3d(2)))
        self.features_to_scores = nn.Linear(8 * 4**3, 2)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.features_to_scores(self.blocks(x).flatten(1))
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """Return the number of trainable parameters of your design. Use only arithmetic."""
        ### BEGIN SOLUTION
        return (27 + 1) * 4 + (4 * 27 + 1) * 8 + (8 * 4**3 + 1) * 2
        ### END SOLUTION
