"""What `export` says at the end."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from assignment.text import printable
from autograder.policy.files import PolicyFiles
from autograder.policy.people import Person
from autograder.policy.sheet import listed


@dataclass(frozen=True)
class Summary:
    read: PolicyFiles
    written: dict[Path, str]  # with what each holds
    notes: dict[str, list[Person]]
    left_out: dict[str, list[Person]]  # those whose work got no grade, by the reason
    unmatched: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return not any(self.left_out.values())

    def text(self) -> str:
        read = [str(path) for path in self.read if path]
        lines = [f"Read {', '.join(read)}"] if read else []
        lines += [f"Wrote {path} ({holds})" for path, holds in self.written.items()]
        for note, people in (self.notes | self.left_out).items():
            names = [str(person) for person in people]
            if names:
                lines.append(
                    f"{note}: {listed(names, len(names) if note in self.left_out else 20)}"
                )
        if self.unmatched:
            lines.append(f"Files that were not graded: {listed(self.unmatched)}")
        if not any(self.read._replace(gradebook=None)):
            lines.append(
                "These are the raw scores. For a roster, a late penalty, extensions and "
                "adjustments, see `autograder export --help`."
            )
        return printable("\n".join(lines))
