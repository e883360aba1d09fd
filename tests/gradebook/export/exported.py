"""Run an export over invented results, and read what it wrote."""

import csv
import io
import zipfile

from autograder.gradebook.export.export_class import export_class
from autograder.gradebook.policy.files import PolicyFiles
from tests.review.invented import write_run


def export(out, results, to="csv", column=None, **files):
    """Keywords name the policy files and give their content."""
    write_run(out, results)
    for name, content in files.items():
        path = out / f"{name}.{'yaml' if name == 'policy' else 'csv'}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return export_class(out, to, PolicyFiles(), column)


def table(done):
    return next(iter(done.written)).read_bytes()


def uploaded(done, key="ID", column="Lab 1 (77120)"):
    """The grades that an LMS would take from the file, by student."""
    return {student: row[column] for student, row in rows(done, key).items() if student}


def rows(done, key="student"):
    reader = csv.DictReader(io.StringIO(table(done).decode("utf-8-sig"), newline=""))
    return {row[key]: row for row in reader}


def scores(done):
    return {student: row["score"] for student, row in rows(done).items()}


def pages(done):
    with zipfile.ZipFile(list(done.written)[1]) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}
