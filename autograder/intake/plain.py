"""No LMS: a folder for each student, or a file for each student."""

from __future__ import annotations

import re
from collections import Counter

from assignment.load.cells import CODE_FILE
from assignment.load.choosing import STARTER
from assignment.load.tree import MAX_FILE, File, Folder, is_zip
from autograder.intake.tree import holds_work, is_work, text_of
from autograder.intake.uploads import LayoutMatch, Upload
from autograder.spec.results import Layout

# What a student might hand in, gradable or not. A browser numbers a second download.
HANDED_IN = re.compile(
    r"(?P<stem>.+?)(?: ?\(\d+\))?"
    r"\.(?:(?:py|ipynb)(?:\.txt|\.json)?|zip|pdf|docx?|rar|7z|tgz|tar(?:\.gz)?)",
    re.IGNORECASE | re.DOTALL,
)
CLASS_FOLDER = re.compile(r"submi(ssions|tted)|^(class|students|downloads?)$", re.IGNORECASE)
PROJECT_FOLDER = re.compile(
    r"src|code|tests?|notebooks?|scripts?|models?|utils?|old|final|backup|assignment", re.IGNORECASE
)
CLASS_NAME = re.compile(r"\bclass (\w+)\(")
SAMPLED = 10  # files read to tell a flat class from one student's folder


def read_plain(root: Folder) -> LayoutMatch:
    folders, files = root.folders(), root.files()
    by_folder = len(folders) >= max(1, sum(map(is_work, files)))
    layout: Layout = "folders" if by_folder else "files"
    uploads: dict[str, Upload] = {}

    def upload_of(student: str) -> Upload:
        return uploads.setdefault(student, Upload(student))

    for name, folder in folders.items():
        if by_folder or holds_work(folder):
            upload_of(name).add(name, folder)
    for name, file in files.items():
        found = HANDED_IN.fullmatch(name)
        # Among folders, a loose script is more likely the TA's than a student's.
        if found and (not by_folder or is_zip(name)):
            upload_of(found["stem"]).add(name, file, name)
    return LayoutMatch(layout, list(uploads.values()))


def holds_a_class(folder: Folder, lab_name: str) -> bool:
    """Whether a lone folder wraps the class, or is the folder of its only student."""
    loose = {name: file for name, file in folder.files().items() if CODE_FILE.search(name)}
    starters = [name for name in loose if name.lower().startswith((STARTER, lab_name.lower()))]
    zips = [name for name in folder.files() if is_zip(name)]
    students = zips + [
        name
        for name, inner in folder.folders().items()
        if holds_work(inner) and not PROJECT_FOLDER.fullmatch(name)
    ]
    if not starters and (CLASS_FOLDER.search(folder.name) or len(students) > max(1, len(loose))):
        return True
    # One student may keep a second version. A class defines the same thing in file after file.
    return _most_definitions(list(loose.values())) > 1 + len(starters)


def _most_definitions(files: list[File]) -> int:
    """The largest number of these files that define a class of the same name."""
    names: Counter[str] = Counter()
    for file in files[:SAMPLED] if len(files) > 1 else ():
        names.update(set(CLASS_NAME.findall(text_of(file, MAX_FILE))))
    return max(names.values(), default=0)
