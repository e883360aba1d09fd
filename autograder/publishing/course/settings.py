"""A course's folders and gradebook, wherever its settings put them."""

from __future__ import annotations

import glob
import importlib.metadata
import logging
import os
import re
import shutil
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import chdir
from sqlalchemy.exc import SAWarning, SQLAlchemyError

from assignment.errors import UserError
from autograder.publishing.course.pinned import CONFIG


@contextmanager
def opened(folder: Path) -> Iterator[NbGrader]:
    """Work as an nbgrader command started in `folder` does; but settings that raise are refused."""
    import_path = list(sys.path)
    # nbgrader runs `alembic` to make a gradebook, and our environment need not be activated.
    if shutil.which("alembic") is None:
        os.environ["PATH"] = os.pathsep.join([*_folders_of_alembic(), *os.get_exec_path()])
    with chdir(str(folder)):
        app = NbGrader(raise_config_file_errors=True, log_level=logging.ERROR)
        try:
            try:
                app.initialize([])
            except (Exception, SystemExit) as error:
                raise UserError(
                    f"{folder / CONFIG} does not load, so nbgrader would ignore all of it: "
                    f"{type(error).__name__}: {error}"
                ) from error
            yield app
        finally:
            sys.path[:] = import_path


def _folders_of_alembic() -> list[str]:
    """After `pip install --user`, or in a shared environment, it is not beside our Python."""
    installed = importlib.metadata.files("alembic") or []
    scripts = (Path(it.locate()) for it in installed if it.name in ("alembic", "alembic.exe"))
    return [sysconfig.get_path("scripts"), *(str(it.parent.resolve()) for it in scripts)]


@contextmanager
def gradebook(course: CourseDirectory) -> Iterator[Gradebook]:
    # A relative db_url starts at the course's root.
    with chdir(course.root), warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # nbgrader causes one with each submission
        try:
            with Gradebook(course.db_url, course.course_id) as book:
                yield book
        except (SQLAlchemyError, InvalidEntry) as error:
            cause = getattr(error, "orig", error)
            raise UserError(f"cannot use the course's gradebook: {cause}") from error
        except FileNotFoundError as error:
            if error.filename not in ("alembic", None) or shutil.which("alembic"):
                raise
            raise UserError(
                "nbgrader needs the `alembic` command to make a gradebook, and it is missing. To "
                "get it, run: pip install --force-reinstall --no-deps alembic"
            ) from error


def folder(course: CourseDirectory, step: str, lab: str, student: str = ".") -> Path:
    """`step` is source, release, submitted or autograded."""
    return Path(course.format_path(getattr(course, f"{step}_directory"), student, lab))


def submitters(course: CourseDirectory, lab: str) -> list[str]:
    """Everyone whose work was collected."""
    before, _, after = str(folder(course, "submitted", lab, "\0")).partition("\0")
    shape = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(
        match[1] for path in found if Path(path).is_dir() and (match := shape.match(path))
    )
