import gc
import os
import signal
import sys

import pytest

# A shell's background job ignores Ctrl-C, and so would every process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The models are so small that more threads would only wait for each other, and for other tests.
os.environ["OMP_NUM_THREADS"] = "1"

NO_GPU = "no CUDA device"
NO_TORCHSCRIPT = "this torch has no TorchScript"


def pytest_addoption(parser):
    parser.addoption("--rewrite-golden", action="store_true", help="rewrite the pinned messages")


def pytest_collection_finish():
    """Looking for garbage among torch's objects took a fifth of the time of in-process tests."""
    gc.freeze()
    gc.set_threshold(10_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip(NO_GPU)
    if item.get_closest_marker("torchscript"):
        import torch

        if not hasattr(torch.jit, "script"):
            pytest.skip(NO_TORCHSCRIPT)


def fail_skip_in_ci(report):
    """CI has every tool that the tests need, so a skip there means that something is broken.

    Other systems than Linux lack confinement, and may skip.
    """
    is_strict = os.environ.get("CI", "").lower() == "true" and sys.platform == "linux"
    if is_strict and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        if not reason.endswith((NO_GPU, NO_TORCHSCRIPT)):
            report.outcome = "failed"
            report.longrepr = f"Under CI=true a skip is a failure. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_skip_in_ci((yield))


@pytest.fixture(scope="session", autouse=True)
def empty_data_cache(tmp_path_factory):
    """No test may depend on, or add to, the data sets that this user has downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAB_CACHE", str(tmp_path_factory.mktemp("data-cache")))
        yield


@pytest.fixture(scope="session")
def workers_of_the_session(tmp_path_factory):
    from tests.workers import SharedWorkers

    with SharedWorkers(tmp_path_factory) as workers:
        yield workers


@pytest.fixture(scope="module")
def shared_workers(workers_of_the_session):
    """From here to the end of the module, a Runner or a Grader starts no worker of its own."""
    with workers_of_the_session.in_use():
        yield
