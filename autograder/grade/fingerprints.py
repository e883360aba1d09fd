"""Short names for all that a stored result depends on, so that a change is noticed."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import os
import site
import sys
from pathlib import Path

from assignment.learn.data.cache import cache_folder
from assignment.run.launching import PACKAGES, search_paths

LIBRARIES = ("torch", "torchvision", "numpy")
NOT_CODE = {"__pycache__", "labs"}


def digest(*parts: str | bytes) -> str:
    whole = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
        whole.update(b"%d:%b" % (len(content), content))
    return whole.hexdigest()


@functools.cache
def observer_version() -> str:
    """All that Evidence depends on besides its Job: the code and libraries in the child."""
    libraries = [importlib.metadata.version(name) for name in LIBRARIES]
    code = _sources("assignment"), _sources("autograder/grade/sandbox")
    return digest(str(sys.version_info[:2]), *libraries, *code)


@functools.cache
def grader_version() -> str:
    """All that results and pages depend on. Installing a package may mend a failed import."""
    searched = search_paths()
    folders = [*site.getsitepackages(), site.getusersitepackages(), *searched["PYTHONPATH"]]
    packages = [path for folder in folders for path in Path(folder).glob("*.dist-info")]
    libraries = [path for at in searched["LD_LIBRARY_PATH"] for path in Path(at).glob("*.so*")]
    installed = sorted(path.name for path in packages + libraries)
    return digest(observer_version(), _sources("autograder"), *installed)


def data_version(data: Path | str | None) -> str:
    """Tells from sizes and times, without reading them, whether the data's files changed."""
    listing = [str(data)]
    for folder, inner, files in os.walk(data or cache_folder(), followlinks=True):
        inner.sort()
        for name in sorted(files):
            found = Path(folder, name).lstat()
            listing.append(f"{name} {found.st_size} {found.st_mtime_ns}")
    return digest(*listing)


def _sources(package: str) -> str:
    contents = []
    for folder, inner, files in os.walk(PACKAGES / package):
        inner[:] = sorted(set(inner) - NOT_CODE)
        contents += [Path(folder, name).read_bytes() for name in sorted(files)]
    return digest(*contents)
