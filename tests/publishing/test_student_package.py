"""What students install."""

import ast
import io
import json
import sys
import zipfile
from importlib import metadata

import pytest

from autograder.publishing.archives import wheel
from autograder.publishing.packages import STAFF_ONLY, project_name, student_package
from autograder.publishing.public_lab import public_lab
from autograder.spec.staff_lab import read_staff_lab
from tests.publishing.environments import borrowing_environment, run
from tests.publishing.invented_lab import IMPORTS, answer, edit, release_unverified, write_lab

PIP = ("-m", "pip", "install", "--no-build-isolation", "--quiet")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = write_lab(tmp_path_factory.mktemp("own") / "lab")
    (folder / "notes.md").write_text("For staff alone.")
    (folder / "tile.png").write_bytes(b"picture")
    edit(folder / "handout.md", "Fill in", "![A tile](tile.png) Fill in")
    return folder


@pytest.fixture(scope="module")
def archive(lab):
    release_unverified(lab, "zip", lab.parent / "out")
    (path,) = (lab.parent / "out").iterdir()
    return path


def test_the_zip_installs_alone_and_checks_a_staffs_own_lab(archive, tmp_path):
    programs = borrowing_environment(tmp_path / "venv")
    installed = run(programs / "python", *PIP, archive, cwd=tmp_path)
    assert installed.returncode == 0, installed.stderr
    assert not (programs / "autograder").exists()
    for package in ("autograder", "solutions", "assignment.labs.mnist"):
        refused = run(programs / "python", "-c", f"import {package}", cwd=tmp_path)
        assert "ModuleNotFoundError" in refused.stderr

    assert run(programs / "lab", "start", "tiles", "mine", cwd=tmp_path).returncode == 0
    (tmp_path / "mine" / "models.py").write_text(IMPORTS + answer("Flat"))
    checked = run(programs / "lab", "check", "--json", cwd=tmp_path / "mine")
    verdicts = {
        name: task["checks"]["shape"]["status"] == "passed"
        for name, task in json.loads(checked.stdout)["tasks"].items()
    }
    assert verdicts == {"Flat": True, "Deep": False, "Extra": False}


def test_the_zip_holds_the_starter_files_and_the_same_package_as_the_wheel(archive, lab):
    def package(zipped):
        return {n: zipped.read(n) for n in zipped.namelist() if n.startswith("assignment/")}

    _, built = wheel(student_package(public_lab(read_staff_lab(lab))))
    with zipfile.ZipFile(archive) as zipped, zipfile.ZipFile(io.BytesIO(built)) as wheeled:
        assert package(zipped) == package(wheeled)
        names = set(zipped.namelist())
    assert {"README.md", "work/models.py", "work/tiles.ipynb", "work/tile.png"} <= names
    assert not any(name.endswith("notes.md") for name in names)


def test_students_get_every_library_that_their_package_imports_and_no_staff_one(lab):
    package = student_package(public_lab(read_staff_lab(lab)))
    modules = set()
    for name, source in package.files.items():
        for node in ast.walk(ast.parse(source)) if name.endswith(".py") else ():
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    modules -= {*sys.stdlib_module_names, "assignment"}
    imported = {name.lower() for module in modules for name in providers.get(module, [module])}
    required = set(map(project_name, package.requirements))
    assert {"torch", "pydantic"} <= imported & required
    assert not (imported | required) & STAFF_ONLY
