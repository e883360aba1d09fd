from __future__ import annotations

from typing import Annotated

import typer


def command(
    lab: Annotated[str, typer.Argument(help="A built-in lab's name, or a lab's folder.")],
) -> None:
    """Write a lab's models.py from its solution, with the marked regions cut out."""
    from assignment.files import write_atomically
    from assignment.text import printable
    from autograder.publishing.stubs import stubs_of
    from autograder.staff_lab import read_staff_lab

    staff = read_staff_lab(lab)
    path = staff.folder / "models.py"
    write_atomically(path, stubs_of(staff.solution))
    print(f"Wrote {printable(str(path))}")
