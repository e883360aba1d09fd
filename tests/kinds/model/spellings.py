"""Invented Lab 1 answers in many spellings, with model-labelled verdicts.

Each answer names exactly the checks that it must not pass. `# <-` marks the line to blame.
"""

from dataclasses import dataclass
from textwrap import dedent, indent

IMPORTS = """\
import math
import random

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
"""
OUTPUT_CHECKS = "shape layers logits parameters overfit device"


@dataclass(frozen=True)
class Answer:
    task: str
    source: str
    fails: frozenset
    mistake: str | None

    @property
    def blamed_line(self):
        lines = self.source.splitlines()
        return next((n for n, line in enumerate(lines, 1) if line.endswith("# <-")), None)


def answer(task, init, forward, count, fails, *, mistake=None, before="", arguments=""):
    def body(text):
        return indent(dedent(text).strip("\n"), " " * 8)

    takes = "hidden_dim" if "hidden_dim" in count else ""
    source = (
        f"{IMPORTS}\n{dedent(before)}\n\nclass {task}(nn.Module):\n"
        f"    def __init__(self, {arguments or takes}):\n        super().__init__()\n"
        f"{body(init)}\n\n    def forward(self, x):\n{body(forward)}\n\n"
        f"    @staticmethod\n    def parameter_count({takes}):\n        return {count}\n"
    )
    return Answer(task, source, frozenset(fails.split()), mistake)


def linear(forward, fails="", init="self.fc = nn.Linear(784, 10)", count="7850", **more):
    return answer("LinearModel", init, forward, count, fails, **more)


PAIR = "self.a = nn.Linear(784, hidden_dim)\nself.b = nn.Linear(hidden_dim, 10)\n"
PAIR_COUNT = "795 * hidden_dim + 10"


def pair(task, middle, fails, extra="", init=PAIR, last="return self.b(h)", **more):
    """`middle` works on `h`, the first map's result."""
    forward = f"h = self.a(x.flatten(1))\n{dedent(middle).strip()}\n{last}"
    return answer(task, init + extra, forward, PAIR_COUNT, fails, **more)


def two(middle, fails="", **more):
    return pair("TwoLinearModel", middle, fails, **more)


def mlp(middle="h = h.relu()", fails="", **more):
    return pair("NeuralNetworkModel", middle, fails, **more)


def conv(middle, features, fails="", extra="", more_weights=0, **more):
    """`middle` works on `h`, four maps of 28 x 28, and leaves `features` values a sample."""
    init = f"self.c = nn.Conv2d(1, 4, 3, padding=1)\nself.fc = nn.Linear({features}, 10)\n{extra}"
    forward = f"h = self.c(x).relu()\n{dedent(middle).strip()}\nreturn self.fc(h.flatten(1))"
    count = str(40 + (features + 1) * 10 + more_weights)
    return answer("ConvNetworkModel", init, forward, count, fails, **more)


def design(init, forward, count, fails="", **more):
    return answer("ConvNetworkModel", init, forward, str(count), fails, **more)


def edited(base, old, new, fails="", mistake=None):
    assert old in base.source
    return Answer(base.task, base.source.replace(old, new), frozenset(fails.split()), mistake)
