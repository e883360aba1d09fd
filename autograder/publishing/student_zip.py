"""The release for laptops and Colab: one zip that pip installs, with the starter files inside."""

from __future__ import annotations

import json
from importlib.resources import files
from string import Template

from assignment.workspace.lookup import MARKER, NAME_FILE, RELEASED_WORK
from assignment.workspace.starting import starter_files
from autograder.publishing.archives import Files, under, wheel, zipped
from autograder.publishing.packages import lab_package, student_tools
from autograder.publishing.public_lab import PublicLab

TEMPLATES = {
    "README.md": "README.md",
    "pyproject.toml": "pyproject.toml.txt",
    "setup.py": "setup.py.txt",
}


def student_zip(public: PublicLab) -> Files:
    package = lab_package(public)
    name = f"{package.name}.zip"
    starter = starter_files(public.lab, public.handout, public.stubs)
    starter[f"{MARKER}/{NAME_FILE}"] = f"{public.lab.name}\n"
    work = {name: text.encode() for name, text in starter.items()} | public.beside
    tools = student_tools()
    tools_file, tools_wheel = wheel(tools)
    values = {
        "title": public.lab.title,
        "lab": public.lab.name,
        "zip": name,
        "package": package.name,
        "version": package.version,
        "python": package.python,
        "tools": tools.name,
        "tools_file": tools_file,
        "requirements": json.dumps(package.requirements),
    }
    root = {name: _filled(template, values) for name, template in TEMPLATES.items()}
    return {
        name: zipped(root | under(RELEASED_WORK, work) | package.files | {tools_file: tools_wheel})
    }


def _filled(template: str, values: dict[str, str]) -> bytes:
    text = (files(__package__) / "templates" / template).read_text("utf-8")
    return Template(text).substitute(values).encode()
