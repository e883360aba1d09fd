"""torchvision's own downloader, pointed at a server on this machine."""

import gzip
import hashlib
import io
import socket
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from torchvision import datasets

from assignment.errors import UserError
from assignment.learn.data import download
from assignment.learn.data.dataset import load_data
from assignment.spec.training import DataSpec, SampleSpec
from tests.learn.data.written import mnist_files, write_cifar

TASKS = {
    "mnist": (DataSpec(source="mnist"), SampleSpec((1, 28, 28), 10)),
    "cifar10": (DataSpec(source="cifar10"), SampleSpec((3, 32, 32), 10)),
}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        name, server = self.path.lstrip("/"), self.server
        server.requests.append(name)
        fault = server.fault if name.startswith(("t10k", "cifar")) else None
        if fault == "missing":
            self.send_error(404)
            return
        content = b"<html>Log in to the network</html>" if fault == "portal" else server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:20] if fault in ("cut", "stalled") else content)
        if fault == "stalled":
            server.finished.wait()

    def log_message(self, *_):
        pass


def md5(content):
    return hashlib.md5(content).hexdigest()


@pytest.fixture(autouse=True)
def no_downloads():
    """Here downloads are wanted, and `mirror` keeps them on this machine."""


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.requests, server.fault, server.finished = [], None, threading.Event()
    server.handle_error = lambda *_: None  # torchvision hangs up after its look for redirects
    address = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    server.files = {f"{name}.gz": gzip.compress(each) for name, each in mnist_files().items()}
    monkeypatch.setattr(datasets.MNIST, "mirrors", [address])
    monkeypatch.setattr(datasets.MNIST, "resources", [(n, md5(c)) for n, c in server.files.items()])

    folder, archive = write_cifar(tmp_path / "served"), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
        tar.add(folder, folder.name)
    server.files["cifar"] = archive.getvalue()
    sums = {path.name: md5(path.read_bytes()) for path in folder.iterdir()}
    for name, value in {
        "url": address + "cifar",
        "tgz_md5": md5(archive.getvalue()),
        "train_list": [(name, sums[name]) for name, _ in datasets.CIFAR10.train_list],
        "test_list": [("test_batch", sums["test_batch"])],
        "meta": datasets.CIFAR10.meta | {"md5": sums["batches.meta"]},
    }.items():
        monkeypatch.setattr(datasets.CIFAR10, name, value)

    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("task", TASKS)
def test_data_is_downloaded_once_with_progress(mirror, capsys, task):
    data = load_data(*TASKS[task])
    assert len(data.test) == 10 and not data.synthetic
    assert "100" in capsys.readouterr().err.partition("\n")[2]
    mirror.requests.clear()
    assert load_data(*TASKS[task]).digest == data.digest and mirror.requests == []


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("fault", ["missing", "cut", "portal", "stalled"])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(
    mirror, cache, monkeypatch, task, fault
):
    mirror.fault = fault
    with monkeypatch.context() as patched, pytest.raises(UserError) as raised:
        patched.setattr(download, "TIMEOUT_SECONDS", 0.3)
        load_data(*TASKS[task])
    assert "--data DIR" in str(raised.value) and "--data synthetic" in str(raised.value)
    assert {path.suffix for path in cache.iterdir()} <= {".lock"}
    assert socket.getdefaulttimeout() is None
    mirror.fault = None
    assert len(load_data(*TASKS[task]).test) == 10


def test_what_a_killed_download_left_is_not_used(cache):
    (left := cache / "MNIST.part" / "MNIST" / "raw").mkdir(parents=True)
    for name in mnist_files():
        (left / name).write_bytes(b"half")
    assert len(load_data(*TASKS["mnist"]).train) == 30


def test_runs_that_start_together_share_one_download(capsys):
    with ThreadPoolExecutor(4) as pool:
        digests = set(pool.map(lambda _: load_data(*TASKS["mnist"]).digest, range(4)))
    assert len(digests) == 1 and capsys.readouterr().err.count("Downloading MNIST") == 1
