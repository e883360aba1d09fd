"""No LMS: a folder for each student, or a file for each student."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress

from assignment.load.archives import Unreadable
from assignment.load.cells import CODE_FILE
from assignment.load.choosing import STARTER
from autograder.intake.claims import Claim, Reading
from autograder.intake.tree import File, Folder, holds_work, is_work
from autograder.spec.results import Layout, Origin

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


def read_plain(root: Folder) -> Reading:
    folders, files = root.folders(), root.files()
    by_folder = len(folders) >= max(1, sum(map(is_work, files)))
    layout: Layout = "folders" if by_folder else "files"
    claims: dict[str, Claim] = {}

    def claim(student: str) -> Claim:
        return claims.setdefault(student, Claim(student, Origin(layout=layout)))

    for name, folder in folders.items():
        if by_folder or holds_work(name, folder):
            claim(name).add(name, folder)
    for name, file in files.items():
        found = HANDED_IN.fullmatch(name)
        # Among folders, a loose script is more likely the TA's than a student's.
        if found and (not by_folder or name.lower().endswith(".zip")):
            claim(found["stem"]).add(name, file, name)
    return Reading(layout, list(claims.values()))


def holds_a_class(folder: Folder, lab_name: str) -> bool:
    """Whether a lone folder wraps the class, or is the folder of its only student."""
    loose = {name: file for name, file in folder.files().items() if CODE_FILE.search(name)}
    starters = [name for name in loose if name.lower().startswith((STARTER, lab_name.lower()))]
    students = [
        name
        for name, entry in folder.entries.items()
        if name not in loose and holds_work(name, entry) and not PROJECT_FOLDER.fullmatch(name)
    ]
    if not starters and (CLASS_FOLDER.search(folder.name) or len(students) > max(1, len(loose))):
        return True
    # One student may keep a second version. A class defines the same thing in file after file.
    return _rivals(list(loose.values())) > 1 + len(starters)


def _rivals(files: list[File]) -> int:
    """How many of the files define one and the same class."""
    names: Counter[str] = Counter()
    for file in files[:SAMPLED] if len(files) > 1 else ():
        with suppress(Unreadable):
            names.update(set(CLASS_NAME.findall(file.text())))
    return max(names.values(), default=0)
