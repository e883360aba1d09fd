"""Tiny invented data sets, written in the layouts that the kit reads."""

import gzip
import pickle
import struct

import numpy as np
from PIL import Image

CIFAR_CLASSES = ["airplane", "automobile", "bird", "cat", "deer"]
CIFAR_CLASSES += ["dog", "frog", "horse", "ship", "truck"]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


def mnist_files(train=30, test=10):
    files = {}
    for prefix, count in (("train", train), ("t10k", test)):
        images, labels = noise(count, 28, 28, seed=count), np.arange(count, dtype=np.uint8) % 10
        files[f"{prefix}-images-idx3-ubyte"] = struct.pack(">4I", 2051, count, 28, 28) + bytes(
            images
        )
        files[f"{prefix}-labels-idx1-ubyte"] = struct.pack(">2I", 2049, count) + bytes(labels)
    return files


def write_mnist(root, packed=False):
    (raw := root / "MNIST" / "raw").mkdir(parents=True)
    for name, content in mnist_files().items():
        (raw / (name + ".gz" * packed)).write_bytes(gzip.compress(content) if packed else content)
    return raw


def write_cifar(root, protocol=2):
    (folder := root / "cifar-10-batches-py").mkdir(parents=True)
    (folder / "batches.meta").write_bytes(pickle.dumps({"label_names": CIFAR_CLASSES}, protocol))
    for seed, name in enumerate(["test_batch", *(f"data_batch_{n}" for n in range(1, 6))]):
        batch = {"data": noise(10, 3072, seed=seed), "labels": list(range(10))}
        (folder / name).write_bytes(pickle.dumps(batch, protocol))
    return folder


def write_folders(root, classes=("bird", "cat"), each=3, side=8):
    for seed, split in enumerate(("train", "test")):
        for label, name in enumerate(classes):
            (folder := root / split / name).mkdir(parents=True)
            for number, pixels in enumerate(noise(each, side, side, 3, seed=[seed, label])):
                Image.fromarray(pixels).save(folder / f"{number}.png")
    return root
