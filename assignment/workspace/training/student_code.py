"""What a student's model and functions share when `lab train` runs them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from assignment.errors import UserError
from assignment.kinds.common.crashes import is_unwritten
from assignment.kinds.stand_in_files import stand_in_files
from assignment.learn.own_loop import LossNotUsed
from assignment.load.code_hash import hash_of
from assignment.spec.records import Location, source_line
from assignment.trace.faults import crash_of
from assignment.workspace.answer import Answer


class ModelFailed(UserError):
    """The student's code raised, or gave something that cannot be trained."""


def loaded(answer: Answer) -> object:
    program = answer.program
    if problem := program.problem:
        message = ": ".join(str(part) for part in (problem.at, problem.message) if part)
        raise UserError(f"{message} ({problem.hint})" if problem.hint else message)
    try:
        # It may save a file without the training that fills it.
        with stand_in_files(program, keep_new=True):
            return answer.load()
    except (Exception, SystemExit) as error:
        crash = crash_of(error, answer.locate)
        at = crash.at or program.definition
        raise UserError(f"{at}: {crash}. Run `lab check` for more help") from error


def check_warning(answer: Answer) -> str | None:
    """The checks run in this process, which has already paid for importing torch."""
    if answer.name not in answer.lab.tasks:
        return None
    checks = answer.checked_here().result.checks
    failed = [f"`{name}`" for name, check in checks.items() if check.status == "failed"]
    if not failed:
        return None
    return (
        f"Warning: {answer.name} fails the check{'s' * (len(failed) > 1)} {', '.join(failed)}. "
        f"The results of training may be misleading. To see what to fix, run "
        f"`lab check {answer.name}`. In a notebook, run `assignment.check({answer.name})`."
    )


def code_hash(answer: Answer, settings: str = "") -> str:
    constants = [*answer.outside_constants(), *filter(None, [settings])]
    return hash_of((block.source for block in answer.program.code()), constants)


@contextlib.contextmanager
def errors_explained(answers: Sequence[Answer]) -> Iterator[None]:
    """Turn an error into a `ModelFailed`, at the student's line. The model's answer is first."""

    def locate(filename: str, line: int) -> Location | None:
        return next(filter(None, (answer.locate(filename, line) for answer in answers)), None)

    try:
        yield
    except ModelFailed:
        raise
    except LossNotUsed as error:
        raise failure(answers, str(error), answers[-1].program.definition) from None
    except (Exception, SystemExit) as error:
        crash = crash_of(error, locate)
        if crash.at is None and isinstance(error, OSError | UserError):
            raise
        problem = "this part is not written yet" if is_unwritten(crash) else str(crash)
        raise failure(answers, problem, crash.at) from error


def failure(answers: Sequence[Answer], problem: str, at: Location | None = None) -> ModelFailed:
    at = at or answers[0].program.definition
    lines = [f"{answers[0].name} cannot be trained: {problem}"]
    if at is not None:
        code = (block for answer in answers for block in answer.program.code())
        lines.append(f"  {at}  {(source_line(code, at) or '').strip()}".rstrip())
    return ModelFailed("\n".join([*lines, "For an explanation and a hint, run `lab check`."]))
