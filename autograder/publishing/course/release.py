"""Add a lab to an nbgrader course, or replace it there, all at once or not at all."""

from __future__ import annotations

import copy
import json
import logging
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbgrader.api import Assignment, Gradebook, MissingEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import capture_log
from traitlets.config import Config

from assignment.errors import UserError
from assignment.kinds.lab import read_lab
from assignment.kinds.lab_support import read_support
from assignment.spec.questions import ANSWERS_FILE, WRITTEN, answers_template
from assignment.workspace.starting import GUIDE
from autograder.publishing.archives import files_in, wheel, write_files
from autograder.publishing.course.config_file import hooked
from autograder.publishing.course.folders import replacing, scratch_in
from autograder.publishing.course.instructions import course_handout, reworded
from autograder.publishing.course.marks import manual_marks
from autograder.publishing.course.pinned import (
    DATA_NOTE,
    OUR_WHEEL,
    kit_folder,
    pinned_data,
    pinned_lab,
)
from autograder.publishing.course.settings import folder, gradebook, opened
from autograder.publishing.course.source_notebook import source_notebook
from autograder.publishing.leaks.scan import refuse_leaks
from autograder.publishing.packages import lab_package, student_tools
from autograder.publishing.public_lab import PublicLab, staff_files
from autograder.publishing.stubs import PROMPT
from autograder.spec.staff_lab import StaffLab

# nbgrader grades on the kernel that its gradebook names. No such kernel exists, so if the course's
# settings ever fail to load, `autograde` stops with this name and runs no student code unconfined.
NO_KERNEL = {"name": "torch-lab-kit-is-not-loaded-by-nbgrader_config.py", "display_name": "None"}
GENERATED = "source.ipynb"


def release_to_course(
    staff: StaffLab, public: PublicLab, out: Path, data: Path | None
) -> list[str]:
    out = out.resolve()
    data = data.resolve() if data and data.exists() else data
    name = staff.lab.name
    wheels = dict(map(wheel, (student_tools(), lab_package(public))))
    earlier = pinned_lab(out, name) / GENERATED
    again = " --force" if earlier.exists() else ""
    had_one_cell = earlier.exists() and f'"grade_id": "{WRITTEN}"' in earlier.read_text("utf-8")
    notebook = nbformat.writes(source_notebook(staff, list(wheels), had_one_cell)).encode()
    guide = reworded(GUIDE.read_text("utf-8")).encode()
    source = {f"{name}.ipynb": notebook, GUIDE.name: guide} | wheels | public.beside
    source[ANSWERS_FILE] = answers_template(staff.lab.title, staff.lab.asked).encode()
    pinned = staff_files(staff, public) | {GENERATED: notebook}
    # Any line that is not in the grader's copy of the handout would count as the student's own.
    pinned["handout.md"] = course_handout(staff).encode()

    with hooked(out), opened(out) as app:
        course = app.coursedir
        root = Path(course.root)
        if data := data or pinned_data(root, name):
            pinned[DATA_NOTE] = os.fsencode(data)
        _make_private(kit_folder(root), course)
        with scratch_in(kit_folder(root)) as scratch:
            drafts = {step: scratch / step / name for step in ("source", "release", "pinned")}
            write_files(drafts["source"], _added_by_staff(course, name) | source)
            write_files(drafts["pinned"], pinned)
            _generate(app, name, scratch, recorded=False)
            refuse_leaks(staff, files_in(drafts["release"]))
            with gradebook(course) as book:
                submissions = _refuse_losses(book, root, name, drafts["release"])
                marked = manual_marks(book, name) if submissions else []
                out_of = {grade.id: grade.max_score for grade in marked}
            report = _keep_edited_notebook(course, name)
            with ExitStack() as undo:
                undo.enter_context(_recorded(app, name, scratch))
                for step in ("source", "release"):
                    undo.enter_context(replacing(folder(course, step, name), drafts[step]))
                undo.enter_context(replacing(pinned_lab(root, name), drafts["pinned"]))
                report += _reopen_marks(course, name, out_of) if out_of else []
        report.append(f"Released to {folder(course, 'release', name)}")
    if submissions:
        report.append(f"All marks are kept. To grade by this release: autograder grade {out}")
    return [*report, f"Next, in {out}: nbgrader release_assignment {name}{again}"]


def _make_private(path: Path, course: CourseDirectory) -> None:
    if not path.exists():
        path.mkdir(parents=True)
        path.chmod(0o2770 if course.groupshared else 0o700)


def _added_by_staff(course: CourseDirectory, name: str) -> dict[str, bytes]:
    """Files that staff put beside an earlier release's notebook, such as data."""
    source = folder(course, "source", name)
    files = {each: data for each, data in files_in(source).items() if not fnmatch(each, OUR_WHEEL)}
    pinned = pinned_lab(Path(course.root), name)
    if files and not pinned.exists():
        raise UserError(_name_taken(name))
    if others := [each for each in files if re.fullmatch(rf"(?!{name}\.ipynb$)[^/]+\.ipynb", each)]:
        raise UserError(f"a lab has one notebook: move {others[0]} out of {source}")
    earlier_support = read_support(read_lab(pinned), pinned) if files else {}
    return {each: data for each, data in files.items() if each not in earlier_support}


def _name_taken(name: str) -> str:
    return (
        f"the course already has an assignment {name!r} that the kit did not make; "
        "rename that one, or change `name` in the lab's lab.yaml"
    )


def _keep_edited_notebook(course: CourseDirectory, name: str) -> list[str]:
    root = Path(course.root)
    current = folder(course, "source", name) / f"{name}.ipynb"
    generated = pinned_lab(root, name) / GENERATED
    if not current.exists() or current.read_bytes() == generated.read_bytes():
        return []
    kept = kit_folder(root) / f"{name}-edited-{current.stat().st_mtime:.0f}.ipynb"
    shutil.copy(current, kept)
    return [f"{current} had been edited. It is generated anew, and your version is now {kept}"]


def _refuse_losses(book: Gradebook, root: Path, name: str, release: Path) -> int:
    """Refuse a release that would lose marks. Return how many submissions the gradebook has."""
    assignment = _find(book, name)
    if assignment is None or not assignment.notebooks:
        return 0
    if not pinned_lab(root, name).exists():
        raise UserError(_name_taken(name))
    cells = nbformat.read(release / f"{name}.ipynb", as_version=4).cells
    new = {cell.metadata.get("nbgrader", {}).get("grade_id") for cell in cells} - {None}
    old = {cell.name for cell in book.find_notebook(name, name).source_cells}
    if assignment.submissions and new != old:
        raise UserError(
            f"{len(assignment.submissions)} submissions to {name} are graded, and nbgrader cannot "
            f"add or remove cells after that ({', '.join(sorted(new ^ old))}). Nothing was "
            "changed. Keep the same tasks, or release under another `name` in lab.yaml"
        )
    return len(assignment.submissions)


def _reopen_marks(course: CourseDirectory, name: str, out_of: dict[str, float]) -> list[str]:
    """12 of 12 is not 12 of 6. `out_of` has each manual mark's maximum before this release."""
    with gradebook(course) as book:
        stale = [it for it in manual_marks(book, name) if it.max_score != out_of.get(it.id)]
        for grade in stale:
            grade.needs_manual_grade = True
        counts = Counter(grade.name for grade in stale)
        book.db.commit()
    return [
        f"The points of {cell} have changed. Before you export, correct its manual marks in the "
        f"formgrader, where they now need a grade again (marks: {count})."
        for cell, count in counts.items()
    ]


def _find(book: Gradebook, name: str) -> Assignment | None:
    with suppress(MissingEntry):
        return book.find_assignment(name)
    return None


@contextmanager
def _recorded(app: NbGrader, name: str, scratch: Path) -> Iterator[None]:
    """Put the draft's cells in the gradebook, and the earlier ones back if the block fails."""
    earlier = files_in(folder(app.coursedir, "source", name))
    with gradebook(app.coursedir) as book:
        was_listed = _find(book, name) is not None
    try:
        _generate(app, name, scratch, recorded=True)
        yield
    except BaseException:
        if earlier:
            write_files(scratch / "earlier" / "source" / name, earlier)
            _generate(app, name, scratch / "earlier", recorded=True)
        else:
            with gradebook(app.coursedir) as book, suppress(MissingEntry):
                if was_listed:
                    book.remove_notebook(name, name)
                else:
                    book.remove_assignment(name)
        raise


def _generate(app: NbGrader, name: str, scratch: Path, *, recorded: bool) -> None:
    """The real `generate_assignment` with the course's settings, between two scratch folders."""
    config = copy.deepcopy(app.config)
    config.merge(_overrides(recorded))
    course = CourseDirectory(
        config=config,
        root=app.coursedir.root,
        db_url=app.coursedir.db_url,
        assignment_id=name,
        notebook_id="*",
        directory_structure="{nbgrader_step}/{student_id}/{assignment_id}",
        source_directory=str((scratch / "source").relative_to(app.coursedir.root)),
        release_directory=str((scratch / "release").relative_to(app.coursedir.root)),
    )
    log = logging.Logger(__name__, logging.ERROR)
    outcome = capture_log(GenerateAssignment(coursedir=course, config=config, log=log))
    if not outcome["success"]:
        raise UserError(
            f"nbgrader generate_assignment failed:\n{outcome['log'] or outcome['error']}"
        )
    if recorded:
        with gradebook(course) as book:
            book.find_notebook(name, name).kernelspec = json.dumps(NO_KERNEL)
            book.db.commit()


def _overrides(recorded: bool) -> Config:
    config = Config()
    config.GenerateAssignment.force = True
    config.GenerateAssignment.no_database = not recorded
    config.SaveCells.enabled = recorded
    config.ClearSolutions.begin_solution_delimeter = "### BEGIN SOLUTION"
    config.ClearSolutions.end_solution_delimeter = "### END SOLUTION"
    config.ClearSolutions.code_stub = {"python": f"{PROMPT}\nraise NotImplementedError"}
    return config
