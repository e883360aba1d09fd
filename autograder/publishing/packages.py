"""Distributions cut from the kit as it is installed, whether from a checkout or a wheel."""

from __future__ import annotations

import ast
import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import assignment
import autograder
from autograder.publishing.archives import Distribution, Files, files_in, under
from autograder.publishing.public_lab import PublicLab

KIT = "torch-lab-kit"
STAFF_ONLY = {
    *("anyascii", "landlock", "pyseccomp", "python-dateutil", "tzdata"),
    *("flask", "latex2mathml", "markdown-it-py", "mdit-py-plugins", "nh3", "pypdfium2", "waitress"),
}


def student_tools() -> Distribution:
    """`assignment` with no lab. All of a student's labs share it, so that none owns its files."""
    kit, files = _kit(), package_files(assignment.__file__)
    return replace(
        kit,
        name=f"{KIT}-student-tools",
        version=_version_of(files),
        requirements=tuple(
            each for each in kit.requirements if project_name(each) not in STAFF_ONLY
        ),
        scripts={"lab": kit.scripts["lab"]},
        files=files,
    )


def lab_package(public: PublicLab) -> Distribution:
    """One lab's folder in `assignment.labs`. It does not name the tools, which no index has."""
    name = public.lab.name
    return replace(
        _kit(),
        name=f"{KIT}-{name.lower().strip('_').replace('_', '-')}",
        version=_version_of(public.files),
        requirements=imported_projects(public.files),
        scripts={},
        files=under(f"assignment/labs/{name}", public.files),
    )


def grader_package(lab: Files) -> Distribution:
    """`assignment` and `autograder` with no lab at all, so with no rubric or solution."""
    kit, files = _kit(), package_files(assignment.__file__) | package_files(autograder.__file__)
    return replace(kit, requirements=(*kit.requirements, *imported_projects(lab)), files=files)


def imported_projects(files: Files) -> tuple[str, ...]:
    """The installed packages that a lab's own code imports, and that the kit does not bring."""
    sources = (content for name, content in files.items() if name.endswith(".py"))
    imported = {module.partition(".")[0] for source in sources for module in _imports_in(source)}
    brought = {project_name(each) for each in _kit().requirements} - STAFF_ONLY
    own = {Path(name).parts[0].removesuffix(".py") for name in files}
    imported -= {*brought, *own, *sys.stdlib_module_names, "assignment"}
    projects = metadata.packages_distributions() if imported else {}  # this takes half a second
    return tuple(sorted({project for name in imported for project in projects.get(name, [])[:1]}))


def _imports_in(source: bytes) -> Iterator[str]:
    with suppress(SyntaxError):  # a support file that nothing imports may be unfinished
        nodes = list(ast.walk(ast.parse(source)))
        optional = {inner for it in nodes if isinstance(it, ast.Try) for inner in ast.walk(it)}
        for node in (each for each in nodes if each not in optional):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def _version_of(files: Files) -> str:
    """It ends in a hash of the files, or pip would keep other files of the same version."""
    digest = hashlib.sha256(repr(files).encode()).hexdigest()[:8]
    return f"{_kit().version.partition('+')[0]}+h{digest}"


def package_files(init_file: str) -> Files:
    """A package's files, without hidden ones or the folders of the built-in labs."""
    folder = Path(init_file).parent
    files = {
        name: content
        for name, content in files_in(folder).items()
        if not re.match(r"labs/[^/]+/|(.*/)?\.", name)
    }
    return under(folder.name, files)


def project_name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def _kit() -> Distribution:
    installed = metadata.distribution(KIT)
    return Distribution(
        name=KIT,
        version=installed.version,
        python=installed.metadata["Requires-Python"],
        requirements=tuple(each for each in installed.requires or () if "extra ==" not in each),
        scripts={each.name: each.value for each in installed.entry_points},
        files={},
    )
