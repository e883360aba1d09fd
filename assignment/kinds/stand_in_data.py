"""What an answer gets during checks in place of its student's data sets, dtype and widgets.

An answer may take a constant, such as a mean, from its data set. A check must not download, and
the exact value matters to no check, so the kit draws a few samples of its own.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import torch
from torch.utils import data

from assignment.learn.data.pairs import LabDataset
from assignment.learn.data.samples import Samples
from assignment.learn.data.synthetic import drawn_samples
from assignment.load.program import Program
from assignment.spec.training import DataSpec, SampleSpec
from assignment.trace.harness import replaced
from assignment.trace.tensors import default_dtype

TORCHVISION = re.compile(r"\btorchvision\b"), re.compile(r"MNIST|CIFAR10")
KIT = re.compile(r"\bassignment\b"), re.compile(r"\bdatasets\b")
WIDGETS = re.compile(r"\btqdm"), re.compile(r"notebook|tnrange")
WORKERS = re.compile(r"\bnum_workers\b")
WORKER_OPTIONS = ("num_workers", "persistent_workers", "prefetch_factor", "timeout")
SAMPLES = 1000
CIFAR_CLASSES = "airplane automobile bird cat deer dog frog horse ship truck"


@contextmanager
def stand_in_data(program: Program) -> Iterator[None]:
    """Imports are slow, so a library is patched only for a program that names it."""
    with ExitStack() as patches:
        if program.in_float64:
            patches.enter_context(default_dtype(torch.float64))
        if all(map(program.mentions, TORCHVISION)):
            patches.enter_context(_torchvision_data())
        if all(map(program.mentions, KIT)) and program.samples and program.data_spec:
            patches.enter_context(_lab_data(program.samples, program.data_spec))
        if program.mentions(WORKERS):
            patches.enter_context(_loaders_without_workers())
        if all(map(program.mentions, WIDGETS)):
            patches.enter_context(_text_progress_bars())
        yield


def _drawn(spec: SampleSpec, train: bool) -> Samples:
    with default_dtype(torch.float32):
        return drawn_samples(spec, SAMPLES, seed=int(train))


@contextmanager
def _lab_data(spec: SampleSpec, source: DataSpec) -> Iterator[None]:
    def datasets(*_: Any, original: bool = False, **__: Any) -> tuple[LabDataset, ...]:
        # A lab may keep only some of the ten classes that MNIST and CIFAR-10 have.
        count = max(spec.classes, 10) if original or not spec.classes else spec.classes
        whole = tuple(CIFAR_CLASSES.split()) if source.source == "cifar10" else ()
        known = [whole] if original else [source.classes, whole]
        names = next((it for it in known if len(it) == count), tuple(map(str, range(count))))
        wanted = spec._replace(classes=count)
        return tuple(LabDataset(_drawn(wanted, train), names) for train in (True, False))

    # The package finds the real one only on first use, so there is nothing to put back.
    package = vars(sys.modules["assignment"])
    package["datasets"] = datasets
    try:
        with _used_as_real((LabDataset,)):
            yield
    finally:
        package.pop("datasets", None)


@contextmanager
def _torchvision_data() -> Iterator[None]:
    from torchvision.datasets import CIFAR10, MNIST, VisionDataset

    def fill(
        dataset: Any,
        root: str,
        train: bool = True,
        transform: Any = None,
        target_transform: Any = None,
        download: bool = False,
    ) -> None:
        VisionDataset.__init__(dataset, root, None, transform, target_transform)
        dataset.train = train
        shape = (1, 28, 28) if isinstance(dataset, MNIST) else (3, 32, 32)
        samples = _drawn(SampleSpec(shape, 10), train)
        pixels = (255 * samples.values).to(torch.uint8)
        if isinstance(dataset, MNIST):
            dataset.data, dataset.targets = pixels[:, 0], samples.labels
        else:
            dataset.data = pixels.permute(0, 2, 3, 1).contiguous().numpy()
            dataset.targets = samples.labels.tolist()
            dataset.classes = CIFAR_CLASSES.split()
            dataset.class_to_idx = {name: at for at, name in enumerate(dataset.classes)}

    with (
        replaced(MNIST, "__init__", fill),
        replaced(CIFAR10, "__init__", fill),
        _used_as_real((MNIST, CIFAR10)),
    ):
        yield


@contextmanager
def _used_as_real(stand_ins: tuple[type, ...]) -> Iterator[None]:
    """Allow for code that expects the real size."""
    split, make_subset = data.random_split, data.Subset.__init__

    def is_stand_in(dataset: Any) -> bool:
        if isinstance(dataset, data.Subset):
            return is_stand_in(dataset.dataset)
        return isinstance(dataset, stand_ins)

    def random_split(dataset: Any, lengths: Sequence[Any], *args: Any, **kwargs: Any) -> Any:
        if is_stand_in(dataset) and any(not 0 <= each <= len(dataset) for each in lengths):
            share, rest = divmod(len(dataset), len(lengths))
            lengths = [share + rest, *[share] * (len(lengths) - 1)]
        return split(dataset, lengths, *args, **kwargs)

    def subset(part: Any, dataset: Any, indices: Sequence[int]) -> None:
        if is_stand_in(dataset):
            indices = [int(index) % len(dataset) for index in indices[:SAMPLES]]
        make_subset(part, dataset, indices)

    with (
        replaced(data, "random_split", random_split),
        replaced(data.dataset, "random_split", random_split),
        replaced(data.Subset, "__init__", subset),
    ):
        yield


def _loaders_without_workers() -> AbstractContextManager[None]:
    """The sandbox allows no further process, and the batches are the same without one."""
    make_loader = data.DataLoader.__init__

    def loader(batches: Any, *args: Any, **options: Any) -> None:
        kept = {key: value for key, value in options.items() if key not in WORKER_OPTIONS}
        make_loader(batches, *args, **kept)

    return replaced(data.DataLoader, "__init__", loader)


@contextmanager
def _text_progress_bars() -> Iterator[None]:
    """The bars of `tqdm.notebook` need ipywidgets, which the grader may not have."""
    from tqdm import notebook, std

    with (
        replaced(notebook, "tqdm", std.tqdm),
        replaced(notebook, "tqdm_notebook", std.tqdm),
        replaced(notebook, "trange", std.trange),
        replaced(notebook, "tnrange", std.trange),
    ):
        yield
