"""What student code may read, and what it must not even where that lies among the libraries."""

from __future__ import annotations

import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from assignment.run.launching import PACKAGES, WorkerSettings

STAFF_PACKAGES = ("autograder", "solutions")
SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
LOADER_CACHE = Path("/etc/ld.so.cache")
SHARED_LIBRARY = re.compile(r".+\.so(\.\d\w*)*")
SYSTEM_FACTS = (
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/usr/share/fonts"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    *("/dev/random", "/dev/urandom", "/dev/zero"),
)
GPU_FACTS = (
    *("/proc/driver/nvidia", "/proc/driver/nvidia-uvm", "/sys/class", "/dev/nvidia-caps"),
    *("/proc/devices", "/proc/modules", "/proc/sys/vm/mmap_min_addr"),
    *("/sys/bus/pci", "/sys/devices", "/sys/module", "/usr/local/cuda", "/usr/local/nvidia"),
)
GPU_DEVICES = ("nvidia*", "dxg")


@dataclass(frozen=True)
class SandboxPaths:
    """Real paths that exist. A private path inside a readable one stays private."""

    readable: tuple[Path, ...]
    libraries: tuple[Path, ...] = ()  # the folders that `import` searches
    needed: tuple[Path, ...] = ()  # those, and the others that honest code cannot do without
    links: tuple[tuple[Path, Path], ...] = ()  # on the way to readable paths, each with its target
    devices: tuple[Path, ...] = ()  # readable and writable
    private: tuple[Path, ...] = ()

    def private_within(self, tree: Path) -> list[Path]:
        return [path for path in self.private if path.is_relative_to(tree)]


def parts_without(tree: Path, excluded: Iterable[Path]) -> Iterator[Path]:
    """The largest files and folders of `tree` that hold no excluded path. Links are left out."""
    inside = [path for path in excluded if path.is_relative_to(tree)]
    if not inside:
        yield tree
    elif tree not in inside:
        for entry in tree.iterdir():
            if not entry.is_symlink():
                yield from parts_without(entry, inside)


def sandbox_paths(settings: WorkerSettings) -> SandboxPaths:
    gpu = settings.device != "cpu"
    folders = list(_library_folders())
    libraries = _real(folders)
    linked = _real(target for folder in libraries for target in _linked_packages(folder))
    system = _real([*SYSTEM_LIBRARIES, Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib")])
    # Another Python on this machine may have the kit installed too.
    others = [folder for lib in system for folder in lib.glob("python3*/*-packages")]
    homes = (PACKAGES, *libraries, *linked, *others)
    staff = [at / name for at in homes for name in STAFF_PACKAGES]
    needed: list[str | Path] = [*folders, PACKAGES / "assignment"]
    readable = [*needed, *linked, *SYSTEM_LIBRARIES, *system, *SYSTEM_FACTS]
    readable += _shared_libraries(outside=system)
    devices = [Path(os.devnull)]
    if gpu:
        readable += GPU_FACTS
        devices += [device for name in GPU_DEVICES for device in Path("/dev").glob(name)]
    private = [*staff, *settings.sandbox["private"], settings.root]
    steps = sorted({step for path in map(Path, readable) for step in (path, *path.parents)})
    return SandboxPaths(
        libraries=libraries,
        needed=_real(needed),
        readable=_outermost(_real(readable)),
        links=tuple((step, step.resolve()) for step in steps if os.path.islink(step)),  # noqa: PTH114
        devices=_real(devices),
        private=_real(private),
    )


def _library_folders() -> Iterator[str]:
    """Not all of `sys.path`: a checkout or a course folder can be on it."""
    standard = sysconfig.get_path("stdlib")
    known = {*site.getsitepackages(), site.getusersitepackages()}
    for entry in sys.path:
        installed = entry in known or Path(entry).name == "site-packages"
        installed = installed or any(Path(entry).glob("*.dist-info"))
        if installed or Path(entry).is_relative_to(standard):
            yield entry


def _shared_libraries(outside: tuple[Path, ...]) -> Iterator[Path]:
    """Those that the loader finds in other folders, as it does with a cluster's modules.

    Only these files are opened up, since such a folder may be anyone's and hold anything.
    """
    searched = set(re.split("[:;]", os.environ.get("LD_LIBRARY_PATH", "")))
    if os.access(LOADER_CACHE, os.R_OK):
        searched.update(map(os.fsdecode, re.findall(rb"\0(/[^\0]+)/", LOADER_CACHE.read_bytes())))
    for folder in filter(Path.is_absolute, map(Path, sorted(searched))):
        if not any(map(folder.resolve().is_relative_to, outside)) and os.access(folder, os.R_OK):
            named = (path for path in folder.glob("*.so*") if SHARED_LIBRARY.fullmatch(path.name))
            yield from filter(os.path.isfile, named)


def _linked_packages(folder: Path) -> Iterator[Path]:
    """Where installers that link, such as Nix or uv in its symlink mode, keep the real files."""
    for entry in folder.glob("*"):
        if entry.is_symlink():
            if entry.name not in STAFF_PACKAGES:
                yield entry
        elif entry.suffix == ".dist-info" and (entry / "METADATA").is_symlink():
            yield (entry / "METADATA").resolve().parents[1]


def _real(paths: Iterable[str | Path]) -> tuple[Path, ...]:
    found = (Path(path).resolve() for path in paths if os.access(path, os.F_OK))
    return tuple(dict.fromkeys(found))


def _outermost(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    every = set(paths)
    return tuple(path for path in paths if every.isdisjoint(path.parents))
