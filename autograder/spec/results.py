"""What `grade` leaves in its output folder."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from assignment.errors import UserError
from assignment.spec.questions import State
from assignment.spec.records import Record
from assignment.spec.result import Result

Layout = Literal[
    "canvas", "moodle", "blackboard", "brightspace", "gradescope", "nbgrader", "folders", "files"
]
Confinement = Literal["landlock", "namespace", "user", "none"]


class Origin(Record):
    """What the download says about a submission."""

    layout: Layout = "folders"
    name: str | None = None
    email: str | None = None
    submitted_at: datetime | None = None  # naive where the LMS gives no zone
    late: bool = False  # Canvas marks lateness and gives no time
    group: str | None = None
    entries: tuple[str, ...] = ()  # the download's own names for this work, which feedback reuses

    @property
    def label(self) -> str:
        """The name of the student, or else of the group."""
        return self.name or self.group or ""


class Flag(Record):
    """A reason for the TA to look at a submission."""

    kind: Literal[
        "missing",  # there is nothing to grade at all
        "unanswered",  # a task is absent, is in a text cell, or is still the starter code
        "package",
        "imports",
        "denied",
        "limit",
        "ambiguous",
        "unreadable",
        "tampering",
        "error",
        "outdated",  # only in the class's pages and tables: no stored result has it
    ]
    message: str


class AnswerState(Record):
    state: State
    digest: str = ""  # changes when the answer does, or anything else that its marker reads


class RubricComment(Record):
    text: str = Field(pattern=r"\S", max_length=1000)
    points: float = Field(0, ge=-(10**6), le=10**6, strict=True, description="Negative to deduct")


class Question(Record):
    text: str
    points: float = 0
    comments: tuple[RubricComment, ...] = ()


class StudentResult(Result):
    """`students/<id>/result.json`. Scores are raw: course policy is applied on export."""

    student: str
    score: int | float | None = None  # None while a check has the status `error`
    max_score: int | float
    questions: dict[str, float] = {}  # what each is worth; in `max_score`, and not in `score`
    answers: dict[str, AnswerState] = {}  # the answers themselves are in work.json
    origin: Origin = Origin()
    flags: tuple[Flag, ...] = ()
    confinement: Confinement = "none"
    rules: str = ""  # a digest of the lab and the rubric that graded it; empty if it is not known


class Wording(Record):
    """The words that a lab gave to students."""

    title: str
    questions: dict[str, str]
    handout: str = ""


class ClassRecord(Record):
    """`run.json`: the class as the latest `grade` found it."""

    format: Literal[1] = 1
    lab: str
    title: str
    students: tuple[str, ...]
    unmatched: tuple[str, ...] = ()  # files that belong to no student, each with the reason
    lost: tuple[str, ...] = ()  # students who have no result, and were not dropped
    outdated: tuple[str, ...] = ()  # students whose result is from another rubric or lab
    questions: dict[str, Question] = {}
    wordings: tuple[Wording, ...] = ()  # each version of the lab that this folder has seen
    in_course: bool = False  # nbgrader's gradebook has these scores, and the marks by hand

    def as_listed(self, result: StudentResult) -> StudentResult:
        """A score by other rules must not stand among those of the class."""
        if result.student not in self.outdated:
            return result
        flags = (*result.flags, Flag(kind="outdated", message=OUTDATED))
        return result.replace(score=None, tasks={}, flags=flags)


OUTDATED = "an earlier lab or rubric graded their work; grade their download again"
STUDENTS = "students"
DROPPED = "dropped"  # holds the folders of students who were taken out of the class


def student_folder(out: Path, student: str) -> Path:
    return out / STUDENTS / student


def read_run(out: Path) -> ClassRecord:
    try:
        return ClassRecord.model_validate_json((out / "run.json").read_bytes())
    except (OSError, ValidationError) as error:
        if (out / STUDENTS).is_dir():
            raise UserError(
                f"the grading run in {out} is unfinished. If `autograder grade` is still running, "
                "wait for it. Otherwise run the same command again, and it will carry on"
            ) from error
        raise UserError(f"{out} holds no grading run; run `autograder grade` first") from error


def read_result(out: Path, student: str) -> StudentResult:
    path = student_folder(out, student) / "result.json"
    try:
        return StudentResult.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise UserError(f"{path} is missing or damaged; run `autograder grade` again") from error
