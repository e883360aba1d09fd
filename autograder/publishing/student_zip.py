"""The release for laptops and Colab: one zip that pip installs, with the starter files inside."""

from __future__ import annotations

import json
from importlib.resources import files
from string import Template

from assignment.workspace.lookup import MARKER, NAME_FILE
from assignment.workspace.starting import starter_files
from autograder.publishing.archives import Distribution, Files, under, zipped
from autograder.publishing.packages import student_package
from autograder.publishing.public_lab import PublicLab


def student_zip(public: PublicLab) -> Files:
    package = student_package(public)
    name = f"{package.name}.zip"
    starter = starter_files(public.lab, public.handout, public.stubs)
    starter[f"{MARKER}/{NAME_FILE}"] = f"{public.lab.name}\n"
    work = {name: text.encode() for name, text in starter.items()} | public.pictures
    readme = Template((files(__package__) / "templates/README.md").read_text("utf-8"))
    about = {
        "README.md": readme.substitute(title=public.lab.title, lab=public.lab.name, zip=name),
        "pyproject.toml": _pyproject(package),
    }
    root = {name: text.encode() for name, text in about.items()}
    return {name: zipped(root | under("work", work) | package.files)}


def _pyproject(package: Distribution) -> str:
    # A JSON string, or a list of them, is also valid TOML.
    scripts = "\n".join(f'{name} = "{target}"' for name, target in package.scripts.items())
    return f"""\
[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

[project]
name = "{package.name}"
version = "{package.version}"
requires-python = "{package.python}"
dependencies = {json.dumps(package.requirements, indent=4)}

[project.scripts]
{scripts}

[tool.setuptools.packages.find]
include = ["assignment*"]

[tool.setuptools.package-data]
"*" = ["*"]
"""
