"""Downloads of an invented class, in each layout that `grade` reads.

A builder takes a list of `Person` and gives `{path: content}`; `write` saves that as a folder or
a zip. `expected_id(layout, person)` is the id that intake should give.
"""

import io
import re
import zipfile
from dataclasses import dataclass, field, replace
from datetime import datetime

import yaml


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    number: int  # Canvas user id, Moodle participant id, Brightspace user id
    login: str
    sid: str
    files: dict = field(default_factory=dict)
    at: datetime = datetime(2026, 3, 2, 21, 7)
    late: bool = False

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.login}@example.edu"

    def handing_in(self, files, **changes):
        return replace(self, files=files, **changes)


PEOPLE = [
    Person("Mara", "Quill", 40417, "mquill", "00417"),
    Person("Zoé", "D'Aubigné-Núñez", 40418, "z_daubigne", "00418"),
    Person("小岚", "欧阳", 40419, "xouyang", "00419"),
    Person("Ярослава", "Тихомирова", 40420, "ytikho2", "00420"),
    Person("ليلى", "الورّاق", 40421, "l.warraq", "00421"),
]


def canvas(people):
    entries = {}
    for person in people:
        name = re.sub(r"\W", "", (person.last + person.first).lower())
        late = "LATE_" if person.late else ""
        for file, content in person.files.items():
            entries[f"{name}_{late}{person.number}_{9920311 + len(entries)}_{file}"] = content
    return entries


def moodle(people, joint="/"):
    """`joint` is "/" from 4.1 on, "_/" from 3.1, and "_" without folders."""
    return {
        f"{person.name}_{person.number}_assignsubmission_file{joint}{file}": content
        for person in people
        for file, content in person.files.items()
    }


def blackboard(people, title="Lab_1 Digits"):
    entries = {}
    for person in people:
        prefix = f"{title}_{person.login}_attempt_{person.at:%Y-%m-%d-%H-%M-%S}"
        receipt = f"Name: {person.name} ({person.login})\nAssignment: {title}\n\nFiles:\n"
        for file, content in person.files.items():
            stored = f"{prefix}_{file.replace(' ', '20')}"
            entries[stored] = content
            receipt += f"\tOriginal filename: {file}\n\tFilename: {stored}\n\n"
        entries[f"{prefix}.txt"] = receipt.replace("\n", "\r\n")
    return entries


def brightspace(people, joint="/"):
    """`joint` is " - " in the flat form."""
    entries = {"index.html": "<html></html>"}
    for person in people:
        at = person.at
        time = f"{at:%b} {at.day}, {at.year} {at.hour % 12 or 12}{at:%M %p}"
        for file, content in person.files.items():
            entries[f"{person.number}-318806 - {person.name} - {time}{joint}{file}"] = content
    return entries


def gradescope(people):
    """A list among `people` is a group, which hands in its first member's files."""
    entries, records = {}, {}
    for number, group in enumerate(people, 7001):
        members = group if isinstance(group, list) else [group]
        records[f"submission_{number}"] = {
            ":submitters": [{":name": m.name, ":sid": m.sid, ":email": m.email} for m in members],
            ":created_at": f"{members[0].at:%Y-%m-%d %H:%M:%S}.120000000 Z",
            ":score": 0.0,
        }
        for file, content in members[0].files.items():
            entries[f"submission_{number}/{file}"] = content
    entries["submission_metadata.yml"] = "---\n" + yaml.safe_dump(records, allow_unicode=True)
    return inside("assignment_5512_export", entries)


def nbgrader(people, assignment="mnist"):
    entries = {}
    for person in people:
        files = person.files | {"timestamp.txt": f"{person.at:%Y-%m-%d %H:%M:%S}.120000 UTC"}
        entries |= inside(f"submitted/{person.login}/{assignment}", files)
    return entries


def folders(people):
    return {
        f"{person.login}/{file}": content
        for person in people
        for file, content in person.files.items()
    }


def files(people):
    entries = {}
    for person in people:
        if len(person.files) == 1:
            [(file, content)] = person.files.items()
            entries[f"{person.login}.{file.rpartition('.')[2]}"] = content
        else:
            entries[f"{person.login}.zip"] = zipped(person.files)
    return entries


BUILDERS = {
    builder.__name__: builder
    for builder in (canvas, moodle, blackboard, brightspace, gradescope, nbgrader, folders, files)
}


def expected_id(layout, person):
    if layout in ("canvas", "moodle", "brightspace"):
        return str(person.number)
    return person.sid if layout == "gradescope" else person.login


def inside(folder, entries):
    return {f"{folder}/{name}": content for name, content in entries.items()}


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write(path, entries):
    """Save as a zip if `path` ends in .zip, else as a folder. A name ending in / is a folder."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(entries))
        return path
    path.mkdir(parents=True, exist_ok=True)
    for name, content in entries.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir(exist_ok=True)
        else:
            (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path
