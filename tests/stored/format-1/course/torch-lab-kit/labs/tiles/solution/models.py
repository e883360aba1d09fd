import torch
from torch import nn


class Flat(nn.Module):
    def __init__(self):
        super().__init__()
        ### BEGIN SOLUTION
        self.tiles_to_scores = nn.Linear(36, 3)
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        return self.tiles_to_scores(x.flatten(1))
        ### END SOLUTION


class Deep(nn.Module):
    def __init__(self):
        super().__init__()
        ### BEGIN SOLUTION
        self.tiles_to_scores = nn.Sequential(nn.Linear(36, 12), nn.Tanh(), nn.Linear(12, 3))
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        return self.tiles_to_scores(x.flatten(1))
        ### END SOLUTION


class Extra(nn.Module):
    def __init__(self):
        super().__init__()
        ### BEGIN SOLUTION
        self.tiles_to_scores = nn.Linear(6 * 6, 3)
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        return self.tiles_to_scores(x.flatten(1))
        ### END SOLUTION
