"""Fresh virtual environments that borrow this one's third-party packages, with no download."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

OURS = ("assignment", "autograder", "solutions", "torch_lab_kit", "__editable__", "__pycache__")
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_COMPILE": "0"}


def borrowing_environment(folder):
    """Returns its folder of programs. pip is borrowed too."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(OURS) and entry.suffix != ".pth":
            (packages / entry.name).symlink_to(entry)
    return folder / "bin"


def run(*arguments, cwd, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(
        arguments, cwd=cwd, env=inherited | OFFLINE | variables, capture_output=True, text=True
    )


def command(name, *arguments, cwd=None):
    """One of this environment's programs, run without activating it."""
    program = shutil.which(name, path=Path(sys.executable).parent)
    return run(program, *arguments, cwd=cwd, PATH=os.defpath)
