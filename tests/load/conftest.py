import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Student code runs in an empty folder, as it does in the grader."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
