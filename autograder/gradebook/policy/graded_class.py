"""The class in a results folder, as `export` and the marking app hold it in memory."""

from __future__ import annotations

from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from assignment.errors import UserError
from autograder.gradebook.lms.gradebook import Gradebook
from autograder.gradebook.policy.marks import Item, is_question, short_digest
from autograder.gradebook.policy.people import People, Person, join_people
from autograder.gradebook.sheets.sheet import Sheet
from autograder.gradebook.sheets.values import rounded
from autograder.spec.results import DROPPED, STUDENTS, StudentResult, read_result, read_run


class Student:
    """One submission, which may be a group's. Without its tasks, it needs little memory."""

    def __init__(self, result: StudentResult) -> None:
        self.id, self.result = result.student, result.replace(tasks={})
        self.members: list[Person] = []
        self.items: dict[str, Item] = {}
        self.digests: dict[str, str] = {}  # of what each item judges: a task's code, or an answer
        for task_name, task in result.tasks.items():
            digest = short_digest(*(block.source for block in task.code))
            for check_name, check in task.checks.items():
                name = f"{task_name}/{check_name}"
                self.items[name] = _check_item(check.score, check.max_score or 0)
                self.digests[name] = digest
        for name, most in result.questions.items():
            answer = result.answers.get(name)
            self.items[name] = Item(None, rounded(most))
            self.digests[name] = short_digest(answer.digest if answer else "")

    @property
    def name(self) -> str:
        names = ", ".join(member.name for member in self.members if member.name)
        return names or self.result.origin.label


@lru_cache(maxsize=1024)
def _check_item(score: float | None, most: float) -> Item:
    return Item(None if score is None else Decimal(str(score)), Decimal(str(most)))


class GradedClass:
    def __init__(self, folder: Path) -> None:
        self.folder, self.run = folder, read_run(folder)
        self.students: dict[str, Student] = {}
        self.damaged: dict[str, str] = {}  # the message for each result that cannot be read
        self.people = People()
        for student in self.run.students:
            try:
                self.students[student] = Student(read_result(folder, student))
            except UserError as error:
                self.damaged[student] = str(error)
        self.outdated = set(self.run.outdated)
        sample = min(self.students.values(), key=lambda it: it.id in self.outdated, default=None)
        self.max_score = sample.result.max_score if sample else 0
        self.items = sample.items if sample else {}
        self.questions = {name: item for name, item in self.items.items() if is_question(name)}

    def identify(self, roster: Sheet | None, gradebook: Gradebook | None) -> None:
        """Fill in `people`, and the members of each submission."""
        results = [student.result for student in self.students.values()]
        self.people = join_people(results, roster, gradebook)
        for student in self.students.values():
            student.members = self.people.sharing(student.id)

    def lost(self) -> list[str]:
        """Those who handed in work and were not dropped, but have no result in the class."""
        folders = (path.name for path in self.folder.glob(f"{STUDENTS}/[!.]*") if path.is_dir())
        return sorted({*self.run.students, *self.run.lost, *folders} - self.students.keys())

    def outsiders(self) -> dict[Path, str]:
        """The folders of students who are not in the class, each with what tells whose it is."""
        found = {}
        for path in [*self.folder.glob(f"{STUDENTS}/[!.]*"), *self.folder.glob(f"{DROPPED}/[!.]*")]:
            if path.name not in self.students:
                found[path] = path.name
                with suppress(OSError, ValueError):
                    stored = (path / "result.json").read_bytes()
                    origin = StudentResult.model_validate_json(stored).origin
                    found[path] += f" {origin.name or ''} {origin.email or ''}"
        return found
