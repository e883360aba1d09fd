"""The labelled answers of the birds and cifar10 labs.

A file maps task to name to source. An answer is right unless a comment says otherwise:
`# fails layers, parameters` lists every check that must fail, and `# fails values: scaled` also
names the mistake, which must be reported at the line of the comment.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

CASES = Path(__file__).parents[1] / "cases"
LABS = ("birds", "cifar10")
IMPORTS = """\
import math, random
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset
"""
VERDICT = re.compile(r"# fails ([a-z, ]+)(?:: (.+))?$", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    lab: str
    task: str
    name: str
    source: str
    fails: frozenset = frozenset()
    mistake: str | None = None
    line: int | None = None

    def __str__(self):
        return re.sub(r"\W+", "-", f"{self.task} {self.name}")

    def write(self, root):
        folder = root / str(self)
        folder.mkdir()
        (folder / "models.py").write_text(self.source, encoding="utf-8")
        return folder


def _case(lab, task, name, source):
    source = IMPORTS + source
    if not (verdict := VERDICT.search(source)):
        return Case(lab, task, name, source)
    line = source.count("\n", 0, verdict.start()) + 1
    return Case(lab, task, name, source, frozenset(verdict[1].split(", ")), verdict[2], line)


ALL = [
    _case(lab, task, name, source)
    for lab in LABS
    for path in sorted((CASES / lab).glob("*.yaml"))
    for task, answers in yaml.safe_load(path.read_bytes()).items()
    for name, source in answers.items()
]
