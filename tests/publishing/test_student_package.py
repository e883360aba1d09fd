"""What students install."""

import ast
import io
import json
import re
import sys
import zipfile
from importlib import metadata

import pytest

from assignment.kinds.lab import built_in_labs
from autograder.publishing.archives import wheel
from autograder.publishing.packages import STAFF_ONLY, lab_package, project_name, student_tools
from autograder.publishing.public_lab import public_lab, staff_files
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


@pytest.mark.linux
def test_labs_install_side_by_side_and_one_works_after_the_other_is_removed(archive, tmp_path):
    programs = borrowing_environment(tmp_path / "venv")
    release_unverified("mnist", "zip", tmp_path)
    earlier = tmp_path / "torch-lab-kit-mnist.zip"
    installed = run(programs / "python", *PIP, earlier, archive, cwd=tmp_path, HOME=str(tmp_path))
    assert installed.returncode == 0, installed.stderr
    assert run(programs / "lab", "start", "mnist", "earlier", cwd=tmp_path).returncode == 0
    removal = ("-m", "pip", "uninstall", "--yes", "torch-lab-kit-mnist")
    assert run(programs / "python", *removal, cwd=tmp_path).returncode == 0
    assert not (programs / "autograder").exists()
    for package in ("autograder", "solutions", "assignment.labs.mnist.models"):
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

    _, built = wheel(lab_package(public_lab(read_staff_lab(lab))))
    with zipfile.ZipFile(archive) as zipped, zipfile.ZipFile(io.BytesIO(built)) as wheeled:
        assert package(zipped) == package(wheeled)
        names = set(zipped.namelist())
    assert {"README.md", "work/models.py", "work/tiles.ipynb", "work/tile.png"} <= names
    assert "work/training.md" in names
    assert not any(name.endswith("notes.md") for name in names)


def test_a_release_installs_what_the_lab_imports_and_replaces_an_earlier_one(tmp_path):
    lab = write_lab(tmp_path / "lab")
    before = lab_package(public_lab(read_staff_lab(lab)))
    (lab / "helpers.py").write_text("import os, torch, other\nfrom sympy.abc import x\n")
    (lab / "other.py").write_text("try:\n    import flask\nexcept ImportError:\n    pass\n")
    with (lab / "lab.yaml").open("a") as file:
        file.write("support: [helpers.py, other.py]\n")
    after = lab_package(public_lab(read_staff_lab(lab)))
    assert (before.requirements, after.requirements) == ((), ("sympy",))
    assert before.version != after.version
    release_unverified(lab, "gradescope", tmp_path)
    assert b'"sympy"' in zipfile.ZipFile(tmp_path / "torch-lab-kit-tiles.zip").read("setup.py")
    with zipfile.ZipFile(tmp_path / "tiles-gradescope.zip") as bundle:
        [kit] = [zipfile.ZipFile(bundle.open(it)) for it in bundle.namelist() if ".whl" in it]
        assert any(b"Requires-Dist: sympy" in kit.read(it) for it in kit.namelist())


def test_the_handout_gives_each_tasks_points_once_and_no_checks():
    staff = read_staff_lab("birds")
    public = public_lab(staff)
    points = public.handout.partition("## Points")[2]
    assert "| `train_epoch` | 12 points |" in points and "| total | 100 points |" in points
    assert "| `VolumeModel` | 10 points, as a bonus |" in points and "updates" not in points
    assert b"## Points" not in staff_files(staff, public)["handout.md"]


def test_the_tools_define_nothing_under_the_name_of_a_task():
    tasks = "|".join(task for lab in built_in_labs() for task in read_staff_lab(lab).lab.tasks)
    definition = re.compile(rf"\b(?:def|class) (?:{tasks})\b".encode())
    assert [name for name, code in student_tools().files.items() if definition.search(code)] == []


def test_students_get_every_library_that_their_package_imports_and_no_staff_one():
    package = student_tools()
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
