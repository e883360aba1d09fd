"""Lab 2: tell birds from airplanes.

Functions leave their arguments unchanged. Every model takes a batch of any size N >= 1 and
answers on the input's device and in its dtype. Every parameter is registered, trainable and
used, and in eval mode a sample's output depends on that sample alone.

Run `lab check` to see how you are doing.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset


def channel_statistics(images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Task 1: the mean and the standard deviation of each channel.

    Takes images (N, C, H, W), for any C, and returns (mean, deviation), each of shape (C,) and
    taken over every pixel of every image. The deviation may divide by the count, or by one less.
    """
    ### BEGIN SOLUTION
    pixels_by_channel = images.transpose(0, 1).flatten(1)
    return pixels_by_channel.mean(dim=1), pixels_by_channel.std(dim=1)
    ### END SOLUTION


def normalise(images: torch.Tensor, mean: torch.Tensor, deviation: torch.Tensor) -> torch.Tensor:
    """Task 2: express each pixel in deviations from its channel's mean.

    Takes images (N, C, H, W), for any C, and the statistics to use, each of shape (C,). Returns
    a new tensor (N, C, H, W).
    """
    ### BEGIN SOLUTION
    per_channel = (1, len(mean), 1, 1)
    return (images - mean.reshape(per_channel)) / deviation.reshape(per_channel)
    ### END SOLUTION


class BirdsAndAirplanes(Dataset):
    """Task 3: the airplanes and birds of a ten-class data set, in their original order.

    `source` is a data set of (image, label) pairs, in which airplanes have label 0 and birds
    label 2. An item of this one is (image, 0) for an airplane and (image, 1) for a bird.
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

    Takes logits (N, K) and returns probabilities (N, K). Scores may be in the thousands, of
    either sign. Do not call a library's softmax, log-softmax or cross entropy.
    """
    ### BEGIN SOLUTION
    weights = (logits - logits.amax(dim=1, keepdim=True)).exp()
    return weights / weights.sum(dim=1, keepdim=True)
    ### END SOLUTION


def negative_log_likelihood(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Task 5: the mean, over the batch, of minus the log of the true class's probability.

    Takes logits (N, K) and labels (N,), and returns one number, which stays finite and right
    when scores are in the thousands. Do not call a library's softmax, log-softmax, NLL loss
    or cross entropy.
    """
    ### BEGIN SOLUTION
    below_best = logits - logits.amax(dim=1, keepdim=True)
    true_scores = below_best[torch.arange(len(labels)), labels]
    return (below_best.exp().sum(dim=1).log() - true_scores).mean()
    ### END SOLUTION


class DenseBirdModel(nn.Module):
    """Task 6: a dense network with one hidden layer of 512 tanh units.

    Takes images (N, 3, 32, 32) and returns log-probabilities (N, 2). Both affine maps have a
    bias.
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
        """The number of trainable parameters, by arithmetic: build no tensor or module."""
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

    The loader gives (images, labels), and the model takes the images as they come. It may
    arrive in either mode. Returns the mean training loss, over batches or over samples.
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
    """Task 8: the share of the loader's samples that `model` gets right, from 0 to 1.

    The loader gives (images, labels), and its last batch may be short. The model takes the
    images as they come and may arrive in either mode. Measuring tracks no gradients and leaves
    the weights as they were.
    """
    ### BEGIN SOLUTION
    model.eval()
    with torch.no_grad():
        hits = torch.cat([model(images).argmax(dim=1) == labels for images, labels in loader])
    return hits.sum().item() / len(hits)
    ### END SOLUTION


def blur(images: torch.Tensor) -> torch.Tensor:
    """Task 9: replace each pixel by the plain average of its 3 x 3 neighbourhood.

    Takes one-channel images (N, 1, H, W) and returns the same shape. Pixels beyond the border
    count as zeros. Set a kernel by hand: do not call a pooling function.
    """
    ### BEGIN SOLUTION
    return F.conv2d(images, images.new_full((1, 1, 3, 3), 1 / 9), padding=1)
    ### END SOLUTION


def vertical_edges(images: torch.Tensor) -> torch.Tensor:
    """Task 10: respond to vertical edges with a hand-set 3 x 3 kernel.

    Takes one-channel images (N, 1, H, W) and returns the same shape. The response is the
    difference between the column on one side of a pixel and the column on the other, with the
    three rows counting equally. Its sign and scale are your choice. Pixels beyond the border
    count as zeros.
    """
    ### BEGIN SOLUTION
    right_less_left = images.new_tensor([-1, 0, 1]).expand(1, 1, 3, 3)
    return F.conv2d(images, right_less_left, padding=1)
    ### END SOLUTION


class ConvBirdModel(nn.Module):
    """Task 11: two convolutional stages and a small dense head.

    Takes images (N, 3, 32, 32) and returns logits (N, 2). A stage is a 3 x 3 convolution that
    keeps the image's size, a tanh and 2 x 2 max pooling; the first has 16 channels and the
    second 8. The head has one hidden layer of 32 tanh units. Every layer has a bias.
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
        """The number of trainable parameters, by arithmetic alone."""
        ### BEGIN SOLUTION
        return (3 * 9 + 1) * 16 + (16 * 9 + 1) * 8 + (8 * 8 * 8 + 1) * 32 + (32 + 1) * 2
        ### END SOLUTION


class VolumeModel(nn.Module):
    """Task 12, a bonus: classify 3D scans with repeated blocks.

    Takes volumes (N, 1, 16, 16, 16) and returns logits (N, 2). There are at least two blocks,
    each with a 3D convolution, then an activation and a downsampling step. Channels, kernels
    and the head are your choice, within 100,000 parameters.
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
        """The number of trainable parameters of your own design, by arithmetic alone."""
        ### BEGIN SOLUTION
        return (27 + 1) * 4 + (4 * 27 + 1) * 8 + (8 * 4**3 + 1) * 2
        ### END SOLUTION
