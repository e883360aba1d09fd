"""Write the class as Moodle would hand it over, with a worksheet and course policy."""

from __future__ import annotations

import csv
import io
from pathlib import Path

import nbformat
import yaml

from assignment.errors import UserError
from assignment.files import write_atomically

LAB = "mnist"
DOWNLOAD = "download"
RESULTS = "results"
MARKER = "ABOUT-THIS-DEMO.txt"
FIRST_PARTICIPANT = 5521
HERE = Path(__file__).parent

ABOUT = "`autograder demo` wrote this folder. Its students and their work are invented.\n"
POLICY = """\
format: 1
time_zone: America/Toronto
due: 2026-03-02 23:59
late_penalty: {percent_per_day: 10, grace_minutes: 15, max_percent: 50}
"""
ADJUSTMENTS = f"student,points,comment\n{FIRST_PARTICIPANT},2,Found a typo in the handout\n"
ON_TIME, LATE = "Monday, 2 March 2026, 9:07 PM", "Tuesday, 3 March 2026, 8:30 AM"


def write_class(folder: Path) -> None:
    """Files that are already there are kept, so a second run grades your edits to them."""
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).is_file():
        raise UserError(f"{folder} holds files that are not the demo's; give another folder")
    for name, content in _files().items():
        if not (folder / name).exists():
            write_atomically(folder / name, content)


def _files() -> dict[str, str]:
    invented = yaml.safe_load((HERE / "class.yaml").read_bytes())
    answer = (HERE / "answer.txt").read_text("utf-8")
    files = {MARKER: ABOUT, f"{DOWNLOAD}/sent by email.py": answer}
    worksheet = io.StringIO()
    rows = csv.writer(worksheet)
    modified = ["Last modified (submission)", "Last modified (grade)"]
    rows.writerow(["Identifier", "Full name", "Grade", "Maximum Grade", *modified])
    for participant, student in enumerate(invented["students"], FIRST_PARTICIPANT):
        source = answer
        for edit in student.get("edits", ()):
            source = source.replace(*invented["edits"][edit])
        place = f"{DOWNLOAD}/{student['name']}_{participant}_assignsubmission_file"
        if student.get("notebook"):
            files[f"{place}/lab1.ipynb"] = _as_notebook(source)
        elif student.get("only_prose"):
            files[f"{place}/report.md"] = "My models are in the attached notebook.\n"
        else:
            files[f"{place}/models.py"] = source
        if student.get("second_copy"):
            files[f"{place}/models_v2.py"] = answer
        time = LATE if student.get("late") else ON_TIME
        rows.writerow([f"Participant {participant}", student["name"], "", "100.00", time, "-"])
    return files | {
        f"{RESULTS}/gradebook.csv": worksheet.getvalue(),
        f"{RESULTS}/policy.yaml": POLICY,
        f"{RESULTS}/adjustments.csv": ADJUSTMENTS,
    }


def _as_notebook(source: str) -> str:
    cells = [nbformat.v4.new_code_cell(part) for part in source.split("\n\n\n")]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))
