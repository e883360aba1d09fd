"""In CI, a tool that is missing must not pass for a green run."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.publishing.environments import run

SKIPPING = {
    "test_at_import.py": "import pytest\npytest.importorskip('no_such_module')\n",
    "test_at_run.py": """\
import pytest

@pytest.fixture
def browser():
    pytest.skip("no browser")

def test_in_a_fixture(browser): ...

@pytest.mark.skipif(True, reason="no confinement")
def test_by_a_mark(): ...

def test_in_the_body():
    pytest.importorskip("no_such_module")

def test_on_a_gpu():
    pytest.skip("no CUDA device")
""",
}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may skip")
@pytest.mark.parametrize(
    ("ci", "outcome"), [("true", "1 failed, 1 skipped, 3 errors"), ("", "5 skipped")]
)
def test_under_ci_only_a_missing_gpu_is_a_skip(ci, outcome, tmp_path):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    for name, source in SKIPPING.items():
        (tmp_path / name).write_text(source)
    pytest_command = sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"
    done = run(*pytest_command, cwd=tmp_path, CI=ci, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert done.stdout.splitlines()[-1].startswith(outcome)
    assert done.returncode == (1 if ci else 0)
