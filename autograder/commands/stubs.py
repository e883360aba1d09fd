from __future__ import annotations

from autograder.commands._publishing import LabArgument


def command(lab: LabArgument) -> None:
    """Write a lab's models.py, and its examples' expected results, from its solution."""
    from assignment.files import write_atomically
    from assignment.text import printable
    from autograder.publishing.public_lab import generated_files
    from autograder.staff_lab import read_staff_lab

    staff = read_staff_lab(lab)
    for name, text in generated_files(staff).items():
        write_atomically(staff.folder / name, text)
        print(printable(f"Wrote {staff.folder / name}"))
