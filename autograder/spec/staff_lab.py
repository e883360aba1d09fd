"""A lab with its hidden side."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.custom.reading import with_checks_from
from assignment.kinds.lab import BUILT_IN, CHECKS, HIDDEN_CHECKS, Lab, lab_folder, read_lab
from assignment.kinds.lab_support import read_support
from assignment.spec.questions import USUAL_QUESTION, WRITTEN
from assignment.spec.yaml_files import read_yaml
from autograder.spec.results import Question
from autograder.spec.rubric import Rubric

RUBRICS = Path(__file__).resolve().parents[1] / "labs"
SOLUTIONS = RUBRICS.parents[1] / "solutions"


@dataclass(frozen=True)
class StaffLab:
    lab: Lab
    folder: Path  # holds lab.yaml and the handout
    rubric: Rubric
    rubric_path: Path
    solution: Path

    @property
    def hidden_checks(self) -> Path:
        return self.rubric_path.with_name(HIDDEN_CHECKS)

    @property
    def wrong(self) -> Path:
        """The folder of answers that must lose points."""
        is_built_in = self.solution.parent.parent == SOLUTIONS
        return (self.solution.parent if is_built_in else self.folder) / "wrong"

    @cached_property
    def support(self) -> dict[str, bytes]:
        return read_support(self.lab, self.folder)

    @cached_property
    def added_files(self) -> dict[str, bytes]:
        """The support files and check files, by their paths in a lab of staff's own."""
        checks = (path for path in (self.folder / CHECKS, self.hidden_checks) if path.is_file())
        return self.support | {path.name: path.read_bytes() for path in checks}

    @property
    def private(self) -> tuple[Path, ...]:
        """What student code must never read."""
        return self.rubric_path.parent, self.rubric_path, self.solution.parent, self.solution

    @property
    def questions(self) -> dict[str, Question]:
        """What is marked by hand. With `manual_points` alone, the lab's questions are one."""
        points, comments = self.rubric.question_points, self.rubric.comments
        texts = self.lab.asked
        if WRITTEN in points and WRITTEN not in texts:
            whole = {WRITTEN: "\n\n".join(texts.values())}
            texts = (texts | {WRITTEN: USUAL_QUESTION}) if self.rubric.questions else whole
        return {
            name: Question(text=text, points=points.get(name, 0), comments=comments.get(name, ()))
            for name, text in texts.items()
        }

    @property
    def grading_rules(self) -> tuple[str | bytes, ...]:
        """All that the students of one class must share for their scores to be comparable."""
        # Defaults are left out, so that a key which a later release adds changes nothing.
        unused = {"title", "staff"}
        tasks = self.lab.tasks.values()
        contracts = (task.model_dump_json(exclude=unused, exclude_defaults=True) for task in tasks)
        keys = {"points", "bonus", "questions", "manual_points", "hidden"}
        files = [part for file in self.added_files.items() for part in file]
        return *contracts, self.rubric.model_dump_json(include=keys, exclude_defaults=True), *files


def read_staff_lab(name_or_path: str | Path, *, is_released: bool = False) -> StaffLab:
    """A release was held against its rubric where the built-in labs could be read."""
    folder = lab_folder(name_or_path)
    lab = read_lab(folder)
    rubric_path, solution = folder / "rubric.yaml", folder / "solution" / "models.py"
    if folder.resolve().parent == BUILT_IN.resolve() and not rubric_path.exists():
        rubric_path = RUBRICS / folder.name / "rubric.yaml"
        solution = SOLUTIONS / folder.name / "models.py"
    rubric = read_yaml(rubric_path, Rubric)
    hidden = rubric_path.with_name(HIDDEN_CHECKS)
    lab = lab.replace(tasks=with_checks_from(hidden, lab.tasks, public=folder / CHECKS))
    if not is_released and (mismatches := rubric.mismatches(lab)):
        raise UserError("\n".join(f"{rubric_path}: {mismatch}" for mismatch in mismatches))
    return StaffLab(lab, folder, rubric, rubric_path, solution)
