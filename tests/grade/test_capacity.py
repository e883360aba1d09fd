import pytest

from autograder.grade import capacity


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/slice/job\n", {"slice/memory.max": "1000\n", "slice/job/memory.max": "max\n"}),
        ("4:cpu:/docker/1\n3:memory:/docker/1\n", {"memory/memory.limit_in_bytes": "1000\n"}),
    ],
)
def test_a_containers_limit_bounds_the_memory(tmp_path, monkeypatch, membership, files):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(capacity, "CGROUPS", tmp_path)
    monkeypatch.setattr(capacity, "MEMBERSHIP", tmp_path / "membership")
    assert capacity.usable_memory() == 1000


@pytest.mark.parametrize(
    ("gigabytes", "device", "jobs"),
    [(64, "cpu", 8), (7, "cpu", 3), (0.5, "cpu", 1), (64, "cuda", 2)],
)
def test_default_jobs_fit_cores_and_memory(monkeypatch, gigabytes, device, jobs):
    monkeypatch.setattr(capacity, "usable_cores", lambda: 8)
    monkeypatch.setattr(capacity, "usable_memory", lambda: int(gigabytes * 2**30))
    assert capacity.default_jobs(4096, device) == jobs
