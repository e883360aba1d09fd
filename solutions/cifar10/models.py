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
        ### BEGIN SOLUTION
        self.find_patterns = nn.Conv2d(3, 12, 3, padding=1)
        self.patterns_to_scores = nn.Linear(12 * 16 * 16, 10)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        patterns = F.max_pool2d(self.find_patterns(x).relu(), 2)
        return self.patterns_to_scores(patterns.flatten(1))
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """The number of trainable parameters, by arithmetic: build no tensor or module."""
        ### BEGIN SOLUTION
        return (3 * 9 + 1) * 12 + (12 * 16 * 16 + 1) * 10
        ### END SOLUTION


class StridedModel(nn.Module):
    """Task 2: shrink the image with strides, then classify it with a wide head.

    Three unpadded 3 x 3 convolutions of stride 2 have 32, 64 and 128 channels, and a ReLU
    follows each. The head has one hidden layer of 1,024 ReLU units, with dropout of 0.5 before
    it and 0.2 after it. Every layer has a bias. How the weights start is your choice.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.shrink = nn.Sequential()
        for before, after in [(3, 32), (32, 64), (64, 128)]:
            self.shrink.extend([nn.Conv2d(before, after, 3, stride=2), nn.ReLU()])
        self.features_to_hidden = nn.Sequential(nn.Dropout(0.5), nn.Linear(128 * 3 * 3, 1024))
        self.hidden_to_scores = nn.Sequential(nn.Dropout(0.2), nn.Linear(1024, 10))
        for name, values in self.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.xavier_uniform_)(values)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.hidden_to_scores(self.features_to_hidden(self.shrink(x).flatten(1)).relu())
        ### END SOLUTION

    @staticmethod
    def parameter_count() -> int:
        """The number of trainable parameters, by arithmetic alone."""
        ### BEGIN SOLUTION
        convolutions = (3 * 9 + 1) * 32 + (32 * 9 + 1) * 64 + (64 * 9 + 1) * 128
        return convolutions + (128 * 3 * 3 + 1) * 1024 + (1024 + 1) * 10
        ### END SOLUTION


def confusion_matrix(labels: torch.Tensor, predictions: torch.Tensor, classes: int) -> torch.Tensor:
    """Task 3: count how often each class is taken for each other.

    Takes true labels (N,) and predicted labels (N,), both from 0 to `classes` - 1. Returns
    counts (classes, classes), with a row for each true class and a column for each predicted
    one. A class may be absent from either.
    """
    ### BEGIN SOLUTION
    cell_of_sample = labels * classes + predictions
    return cell_of_sample.bincount(minlength=classes**2).reshape(classes, classes)
    ### END SOLUTION


def flip_and_shift(image: torch.Tensor, max_shift: int) -> torch.Tensor:
    """Task 4: a random variation of one image, for training.

    Takes an image (C, H, W) and returns a new one of the same shape. Half of the time it is
    mirrored left to right. It is also moved by a whole number of pixels, from -`max_shift` to
    `max_shift` inclusive, drawn evenly and separately for each of the two axes. What moves out
    of the frame is lost, and the gap is filled with zeros.
    """
    ### BEGIN SOLUTION
    _, height, width = image.shape
    framed = F.pad(image.flip(2) if torch.rand(()) < 0.5 else image, [max_shift] * 4)
    top, left = torch.randint(2 * max_shift + 1, (2,)).tolist()
    return framed[:, top : top + height, left : left + width]
    ### END SOLUTION


class OpenDesignModel(nn.Module):
    """Task 5: the most accurate network that you can design within 320,000 parameters.

    The layers are your choice. The grader trains it from scratch with the recipe in the
    handout, and credit grows with its accuracy on held-out images. You may add constructor
    arguments if they have defaults.
    """

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.stages = nn.Sequential()
        for before, after, pooled in [(3, 32, 2), (32, 64, 2), (64, 128, 2), (128, 128, 1)]:
            self.stages.append(nn.Conv2d(before, after, 3, padding=1, bias=False))
            self.stages.append(nn.MaxPool2d(pooled) if pooled > 1 else nn.Identity())
            self.stages.extend([nn.BatchNorm2d(after), nn.ReLU()])
        self.quarters_to_scores = nn.Linear(128 * 2 * 2, 10)
        ### END SOLUTION

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.quarters_to_scores(F.avg_pool2d(self.stages(x), 2).flatten(1))
        ### END SOLUTION
