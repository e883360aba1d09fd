"""One task's answer, whether it is saved in a file or alive in the student's session."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.lab import Lab, Task, read_lab
from assignment.load.answers import find_answers
from assignment.load.program import Program
from assignment.spec.failures import Stop
from assignment.spec.records import Block, Location
from assignment.trace.faults import LimitPassed, student_line
from assignment.workspace.live_code import LiveCode
from assignment.workspace.lookup import find_lab_folder


@dataclass(frozen=True)
class Answer(ABC):
    lab: Lab
    lab_folder: Path
    name: str

    @property
    def task(self) -> Task:
        return self.lab.task(self.name)

    @abstractmethod
    def code(self) -> tuple[Block, ...]: ...

    @abstractmethod
    def locate(self, filename: str, line: int) -> Location | None: ...

    @abstractmethod
    def load(self) -> object:
        """The class or function, in this process."""


@dataclass(frozen=True)
class SavedAnswer(Answer):
    program: Program
    notes: tuple[str, ...]

    def code(self) -> tuple[Block, ...]:
        return tuple(self.program.code())

    def locate(self, filename: str, line: int) -> Location | None:
        from assignment.load.execute import location_of

        return location_of(filename, line)

    def load(self) -> object:
        from assignment.load.execute import load

        if problem := self.program.problem:
            parts = (problem.at, problem.message)
            message = ": ".join(str(part) for part in parts if part)
            raise UserError(f"{message} ({problem.hint})" if problem.hint else message)
        try:
            return load(self.program)
        except (Exception, SystemExit) as error:
            at = student_line(error, self.locate) or self.program.definition
            raise UserError(
                f"{at}: {type(error).__name__}: {error}. Run `lab check` for more help"
            ) from error


@dataclass(frozen=True)
class LiveAnswer(Answer):
    value: object
    source: LiveCode

    def code(self) -> tuple[Block, ...]:
        return self.source.code()

    def locate(self, filename: str, line: int) -> Location | None:
        return self.source.locate(filename, line)

    def load(self) -> object:
        return self.value

    @property
    def program(self) -> Program:
        """Nothing to load: only the lines that a report shows."""
        return Program(name=self.name, definition=self.source.definition, asides=self.code())

    def observe(self, job: Job) -> Evidence:
        from assignment.kinds.observe import observe_answer
        from assignment.workspace.live_state import undisturbed

        evidence = Evidence()
        with undisturbed(self.source, job.device):
            try:
                for section in observe_answer(self.value, job, lambda: None, self.locate):
                    evidence = evidence.merged(section)
            except LimitPassed as passed:
                message = f"it passed the limit on {passed.limit.replace('_', ' ')}"
                stop = Stop(limit=passed.limit, message=message, at=passed.at)
                evidence = evidence.merged(Evidence(stop=stop))
        return evidence


def find_answer(
    target: object,
    path: str | Path | None = None,
    lab: str | Path | None = None,
    task: str | None = None,
) -> SavedAnswer | LiveAnswer:
    """`target` is a task's name, to be found in `path`, or a live class, function or instance."""
    path = Path(path or "")
    if isinstance(target, str):
        return find_saved(target, path, lab)
    return find_live(target, path, lab, task)


def find_saved(name: str, path: Path, lab: str | Path | None) -> SavedAnswer:
    folder = find_lab_folder(path, lab, name)
    found = read_lab(folder)
    found.task(name)
    answers = find_answers(path, list(found.tasks))
    return SavedAnswer(found, folder, name, answers.programs[name], answers.notes)


def find_live(target: object, path: Path, lab: str | Path | None, task: str | None) -> LiveAnswer:
    value = target if inspect.isclass(target) or inspect.isroutine(target) else type(target)
    folder, name = _task_of(value, path, lab, task)
    return LiveAnswer(read_lab(folder), folder, name, value, LiveCode(value))


def _task_of(
    value: object, path: Path, lab: str | Path | None, task: str | None
) -> tuple[Path, str]:
    """A live answer is for the task that it, or a class that it extends, is named after."""
    lineage = value.__mro__ if isinstance(value, type) else (value,)
    refusals = []
    for name in [task] if task else [getattr(each, "__name__", "") for each in lineage]:
        try:
            folder = find_lab_folder(path, lab, name)
            read_lab(folder).task(name)
        except UserError as error:
            refusals.append(error)
        else:
            return folder, name
    advice = "" if task else '. To try it as one of these, add task="NAME"'
    raise UserError(f"{refusals[0]}{advice}")
