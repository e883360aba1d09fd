import os
import pickle
import random
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import datasets, transforms

from assignment.errors import UserError
from assignment.learn.data import folders
from assignment.learn.data.dataset import load_data
from assignment.spec.training import DataSpec, SampleSpec
from tests.learn.data.written import noise, write_cifar, write_folders, write_mnist

MNIST = DataSpec(source="mnist"), SampleSpec((1, 28, 28), 10)
CIFAR = DataSpec(source="cifar10"), SampleSpec((3, 32, 32), 10)
FOLDERS = DataSpec(source="folder"), SampleSpec((3, 8, 8), 2)


def assert_same(samples, dataset):
    images, labels = zip(*dataset, strict=True)
    assert torch.equal(samples.inputs(), torch.stack(images))
    assert samples.labels.tolist() == list(labels)


def test_mnist_is_what_torchvision_reads(tmp_path):
    write_mnist(tmp_path)
    data = load_data(*MNIST, tmp_path)
    for samples, train in ((data.train, True), (data.test, False)):
        assert_same(samples, datasets.MNIST(tmp_path, train, transforms.ToTensor()))


def test_mnist_is_found_packed_and_from_any_of_its_folders(tmp_path):
    raw, packed = write_mnist(tmp_path / "a"), write_mnist(tmp_path / "données b", packed=True)
    roots = [raw, raw.parent, raw.parents[1], packed.parents[1]]
    assert len({load_data(*MNIST, root).digest for root in roots}) == 1


@pytest.mark.parametrize("protocol", [2, 5])
def test_cifar_is_what_torchvision_reads(tmp_path, monkeypatch, protocol):
    write_cifar(tmp_path, protocol)
    monkeypatch.setattr(datasets.cifar, "check_integrity", lambda *_: True)
    data, theirs = (
        load_data(*CIFAR, tmp_path),
        datasets.CIFAR10(tmp_path, True, transforms.ToTensor()),
    )
    assert_same(data.train, theirs)
    assert list(data.classes) == theirs.classes and len(data.test) == 10


def test_folders_are_what_torchvision_reads(tmp_path):
    root = write_folders(tmp_path / "set", classes=("cat", "Zèbre"))
    theirs = datasets.ImageFolder(root / "test", transforms.ToTensor())
    data = load_data(*FOLDERS, root)
    assert_same(data.test, theirs)
    assert list(data.classes) == theirs.classes


def test_kept_classes_are_relabelled_in_the_labs_order(tmp_path):
    write_cifar(tmp_path)
    whole = load_data(*CIFAR, tmp_path).test
    spec = DataSpec(source="cifar10", classes=["Bird", "airplane"])
    kept = load_data(spec, SampleSpec((3, 32, 32), 2), tmp_path)
    assert kept.classes == ("bird", "airplane") and kept.test.labels.tolist() == [1, 0]
    assert torch.equal(kept.test.values, whole.values[[0, 2]])


def test_digits_may_be_named_by_number_and_flattened(tmp_path):
    write_mnist(tmp_path)
    data = load_data(DataSpec(source="mnist", classes=[8, 3]), SampleSpec((784,), 2), tmp_path)
    assert data.test.values.shape == (2, 784) and data.test.labels.tolist() == [1, 0]


def test_both_splits_are_normalised_by_the_training_set(tmp_path):
    root = write_folders(tmp_path / "set")
    plain = load_data(*FOLDERS, root)
    data = load_data(DataSpec(source="folder", normalise=True), SampleSpec((3, 8, 8), 2), root)
    deviation, mean = torch.std_mean(plain.train.inputs(), (0, 2, 3), correction=0, keepdim=True)
    torch.testing.assert_close(data.test.inputs(), (plain.test.inputs() - mean) / deviation)
    assert data.digest != plain.digest


def test_a_folder_is_decoded_once_and_a_change_is_noticed(tmp_path, monkeypatch, cache):
    root = write_folders(tmp_path / "set")
    first = load_data(*FOLDERS, root)
    with monkeypatch.context() as patched:
        patched.setattr(folders, "_decode", lambda *_: pytest.fail("decoded again"))
        assert load_data(*FOLDERS, root).digest == first.digest

    changed = root / "train" / "bird" / "0.png"
    Image.new("RGB", (8, 8), "white").save(changed)
    assert load_data(*FOLDERS, root).train.inputs()[0].min() == 1
    changed.unlink()
    assert len(load_data(*FOLDERS, root).train) == len(first.train) - 1
    assert len(list(cache.glob("decoded/*"))) == 4


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path, cache):
    root = write_folders(tmp_path / "set")
    digest = load_data(*FOLDERS, root).digest
    for size, path in enumerate(cache.glob("decoded/*")):
        path.write_bytes(path.read_bytes()[: size * 100])
    assert load_data(*FOLDERS, root).digest == digest
    shutil.rmtree(cache)
    cache.write_text("a file where the folder should be")
    assert load_data(*FOLDERS, root).digest == digest


def test_folders_as_people_leave_them(tmp_path):
    root = write_folders(tmp_path / "set")
    digest = load_data(*FOLDERS, root).digest
    (root / "train" / ".ipynb_checkpoints").mkdir()
    for litter in ("._0.png", "Thumbs.db", ".DS_Store"):
        (root / "train" / "cat" / litter).write_text("litter")
    (root / "test" / "cat" / "1.png").rename(root / "test" / "cat" / "1.PNG")
    (root / "test" / "cat").rename(root / "test" / "Cat")
    (root / "train").rename(root / "Train")
    assert load_data(*FOLDERS, root).digest == digest


def test_images_are_brought_to_the_tasks_shape(tmp_path):
    root = write_folders(tmp_path / "set")
    Image.fromarray(np.full((5, 9), 0x8000, np.uint16)).save(root / "train" / "bird" / "0.png")
    pixels = load_data(DataSpec(source="folder"), SampleSpec((1, 4, 6), 2), root).train.values
    assert pixels.shape == (6, 1, 4, 6) and pixels[0].unique().tolist() == [128]


def test_volumes_come_from_arrays(tmp_path):
    for split in ("train", "test"):
        for name, values in (("a", noise(4, 4, 4)), ("b", np.full((1, 4, 4, 4), -2.5))):
            (tmp_path / split / name).mkdir(parents=True)
            np.save(tmp_path / split / name / "scan.npy", values)
    inputs = load_data(
        DataSpec(source="folder"), SampleSpec((1, 4, 4, 4), 2), tmp_path
    ).test.inputs()
    torch.testing.assert_close(inputs[0, 0], torch.from_numpy(noise(4, 4, 4)) / 255)
    assert inputs[1].unique().tolist() == [-2.5]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: (root / "test/cat/1.png").write_text("<html>"), r"cannot use .*1\.png"),
        (lambda root: shutil.rmtree(root / "test/cat"), "no folder for the class 'cat'"),
        (lambda root: (root / "train/dog").mkdir(), "has 2 classes, .* gives 3"),
        (lambda root: [p.unlink() for p in root.glob("test/cat/*")], "holds no samples"),
        (lambda root: shutil.rmtree(root / "test"), r"expected \{train,test\}/<class>/"),
        (shutil.rmtree, "is not a folder"),
    ],
)
def test_a_bad_folder_names_the_cause(tmp_path, spoil, message):
    spoil(root := write_folders(tmp_path / "set"))
    with pytest.raises(UserError, match=message):
        load_data(*FOLDERS, root)


def test_a_file_cut_anywhere_is_named(tmp_path):
    rng = random.Random(0)
    copies = [(MNIST, write_mnist(tmp_path / "a")), (MNIST, write_mnist(tmp_path / "b", True))]
    for task, folder in [*copies, (CIFAR, write_cifar(tmp_path / "c"))]:
        for path in folder.iterdir():
            whole = path.read_bytes()
            for length in (0, rng.randrange(len(whole)), len(whole) - 1):
                path.write_bytes(whole[:length])
                with pytest.raises(UserError, match=f"{path.name} is damaged"):
                    load_data(*task, folder)
            path.write_bytes(whole)


def test_a_batch_cannot_run_code(tmp_path):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (write_cifar(tmp_path) / "test_batch").write_bytes(pickle.dumps(Planted()))
    with pytest.raises(UserError, match="it asks to run"):
        load_data(*CIFAR, tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (MNIST, "MNIST is not in"),
        (FOLDERS, "give it with --data DIR"),
        ((CIFAR[0], SampleSpec((1, 8, 8, 8), 2)), "use --data synthetic"),
    ],
)
def test_missing_data_is_never_replaced_by_made_up_data(task, message):
    with pytest.raises(UserError, match=message):
        load_data(*task, download=False)
