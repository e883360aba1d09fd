"""Start a Python that has this kit in it, and nothing of the user's environment."""

from __future__ import annotations

import json
import os
import site
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PACKAGES = Path(__file__).parents[2]
# Finds this very copy of the kit, and leaves the folder around it off the module path.
BOOTSTRAP = """
import importlib, sys
sys.path[:] = [sys.argv[1], *filter(None, sys.path)]
for package in "assignment", sys.argv[2].partition(".")[0]:
    importlib.import_module(package)
del sys.path[0]
importlib.import_module(sys.argv[2]).main()
"""
NEEDED_TO_START = ("PYTHONHOME", "EBPYTHONPREFIXES")
SEARCH_PATHS = ("PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
# Where two libraries each bring their own OpenMP, as in Anaconda, torch aborts without these.
NEEDED_BY_OPENMP = ("KMP_DUPLICATE_LIB_OK", "MKL_THREADING_LAYER", "MKL_SERVICE_FORCE_INTEL")
NEEDED_ON_WINDOWS = (
    *("PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PROGRAMFILES"),
    *("PROCESSOR_ARCHITECTURE", "CONDA_PREFIX", "CONDA_DLL_SEARCH_MODIFICATION_ENABLE"),
)
NEEDED_BY_GPUS = (
    *("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"),
    *("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"),  # AMD's
)
# With this, the CPU runs the operators that a Mac's GPU lacks. It is read when torch loads.
MPS_FALLBACK = "PYTORCH_ENABLE_MPS_FALLBACK"
# Memory comes in huge pages and is kept once it is freed. That saves two page faults in three.
MALLOC_TUNING = {"hugetlb": 1, "trim_threshold": 2**28, "mmap_threshold": 2**25}
MALLOC_SETTINGS = {
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={n}" for name, n in MALLOC_TUNING.items())
}
SETTINGS_FILE = "settings.json"


@dataclass(frozen=True)
class WorkerSettings:
    """All that a worker is told. It holds no code and no rubric."""

    root: str
    device: str
    warm: bool
    fork: bool
    sandbox: dict[str, Any] = field(default_factory=dict)

    @property
    def log(self) -> Path:
        return Path(self.root, "worker.log")

    def save(self) -> None:
        for path in (Path(self.root, SETTINGS_FILE), self.log):
            path.touch(0o600)
        Path(self.root, SETTINGS_FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls) -> WorkerSettings:
        """Read the file from the working directory, which for a worker is `root`."""
        return cls(**json.loads(Path(SETTINGS_FILE).read_bytes()))


def environment(settings: WorkerSettings) -> dict[str, str]:
    """The same for every user and machine, but for what Python needs to start."""
    kept = [*NEEDED_TO_START, *NEEDED_BY_OPENMP]
    if sys.platform == "win32":
        kept += NEEDED_ON_WINDOWS
    variables = {
        "PATH": os.defpath,
        **{name: os.pathsep.join(folders) for name, folders in search_paths().items() if folders},
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "USER": "student",
        **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
        MPS_FALLBACK: "1",
        **home_variables(settings.root),
        **(MALLOC_SETTINGS if settings.warm else {}),
    }
    if site.ENABLE_USER_SITE:
        variables["PYTHONUSERBASE"] = site.getuserbase()
    if settings.device.startswith("cuda"):
        kept += NEEDED_BY_GPUS
    else:
        variables["CUDA_VISIBLE_DEVICES"] = "-1"
    return variables | {name: os.environ[name] for name in kept if name in os.environ}


def search_paths() -> dict[str, list[str]]:
    """Where the user keeps libraries. The folders are absolute, since a child works elsewhere."""
    given = {name: os.environ.get(name, "").split(os.pathsep) for name in SEARCH_PATHS}
    return {name: [str(Path(it).absolute()) for it in given[name] if it] for name in given}


def home_variables(folder: str) -> dict[str, str]:
    """The variables that tell libraries where they may write."""
    names = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR", "TORCHINDUCTOR_CACHE_DIR")
    return dict.fromkeys(names, folder)


def python_command(module: str) -> list[str]:
    """The command that runs `main` of one of the kit's modules, in any directory."""
    return [sys.executable, "-c", BOOTSTRAP, str(PACKAGES), module]


def launch(
    entry: str, settings: WorkerSettings, stdin: Any, stdout: Any
) -> subprocess.Popen[bytes]:
    with settings.log.open("ab") as log:
        return subprocess.Popen(
            python_command(entry),
            stdin=stdin,
            stdout=stdout,
            stderr=log,
            cwd=settings.root,
            env=environment(settings),
            # Ctrl-C reaches only the trusted side, which then ends the rest in turn.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


def last_line(*logs: Path) -> str:
    lines = b"\n".join(log.read_bytes()[-2000:] for log in logs).strip().splitlines()
    return lines[-1].decode(errors="replace") if lines else "it gave no reason"
