"""The solution's results, which answers are compared with once they are known to be fit for it."""

from __future__ import annotations

from typing import Any

from assignment.errors import UserError
from assignment.kinds.common.contract import Contract
from assignment.kinds.common.evidence import Evidence, SectionT
from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.checks.values import floats
from assignment.kinds.comparison.contract import ExampleContract
from assignment.kinds.comparison.evidence import MAX_NUMBERS, NOTHING, Call, Calls, Value
from assignment.kinds.comparison.examples import seeded_examples
from assignment.kinds.custom.evidence import StaffCalls, draws_of, staff_runs
from assignment.spec.failures import Crash
from assignment.spec.records import Record

TOO_LARGE = f"gives more than {MAX_NUMBERS:,} numbers; use smaller inputs"


class SolutionResults(Record):
    """The reference of a task that `needs_solution`."""

    own: Record | None = None  # what the checks of the task's kind compare with
    staff: dict[str, Call] = {}  # for staff's own checks, by the key of each run


def solution_results(job: JobFor[Any], solution: Evidence) -> SolutionResults:
    """This raises a UserError for an unfit solution, so that no student is graded against it."""
    task, own = job.task, None
    if isinstance(task, ExampleContract) and task.checks:
        own = _example_calls(job, solution)
    return SolutionResults(own=own, staff=_staff_calls(job, solution) if task.staff.checks else {})


def weight_names(task: Contract, results: SolutionResults | None) -> tuple[str, ...] | None:
    """All that a child is told of the solution: the names under which a module gets weights."""
    if task.kind != "module" or not (results and isinstance(results.own, Calls)):
        return None
    named = (each for call in results.own.calls for each in call.of("parameters"))
    return tuple(sorted({each.name for each in named}))


def _example_calls(job: JobFor[Any], solution: Evidence) -> Calls:
    name, task, calls = job.program.name, job.task, _reported(job, solution, Calls)
    if calls.unusable:
        inputs = ", ".join(task.takes)
        raise UserError(f"lab.yaml calls {name}({inputs}), and the solution is {calls.unusable}")
    for seeded, call in zip(seeded_examples(job), calls.calls, strict=True):
        if getattr(task, "in_place", False) and call.result != NOTHING:
            call = call.replace(observations=call.of("values", "gradients"))  # it may change more
        if problem := _problem_with(call, may_vary=bool(draws_of(job))):
            raise UserError(f"on example {seeded.number}, the solution of {name} {problem}")
    results = [outcome.value for call in calls.calls for outcome in call.outcomes]
    results += [each.value for call in calls.calls for each in call.of("values", "changes")]
    if all(result == NOTHING for result in results):
        raise UserError(f"the solution of {name} returns nothing, and changes no argument")
    gradients = (each.value for call in calls.calls for each in call.of("gradients"))
    if "gradients" in task.checks and all(gradient == NOTHING for gradient in gradients):
        raise UserError(f"the solution of {name} has no gradient; give the task `gradients: false`")
    return calls


def _staff_calls(job: JobFor[Any], solution: Evidence) -> dict[str, Call]:
    seen = {each.key: each for each in _reported(job, solution, StaffCalls).calls}
    for run in staff_runs(job):
        call, failure = seen[run.key].call, seen[run.key].failure
        problem = _problem_with(call, may_vary=bool(draws_of(job)))
        if call.crash and not call.crash.at:
            problem = f"fails: {failure}"
        elif seen[run.key].device:
            problem = "mixes the pretend GPU with the CPU, or the check does"
        if problem:
            check = f"`{run.check.function}` of {run.check.file}"
            raise UserError(f"in {check}, the solution of {job.program.name} {problem}")
    return {key: each.call for key, each in seen.items()}


def _reported(job: JobFor[Any], solution: Evidence, wanted: type[SectionT]) -> SectionT:
    solution, name = solution.with_hidden(), job.program.name
    if solution.load:
        raise UserError(f"the solution of {name} does not load: {_described(solution.load)}")
    if (section := solution.find(wanted)) is None or solution.stop:
        cause = solution.stop.message if solution.stop else solution.error or "it is not defined"
        raise UserError(f"the solution of {name} did not run: {cause}")
    return section


def _problem_with(call: Call, *, may_vary: bool) -> str | None:
    if call.crash:
        return f"raises {_described(call.crash)}"
    if call.length is not None and call.length > len(call.outcomes[0].value.parts or ()):
        return "has more items than can be compared; use a smaller data set"
    if call.is_unsteady and not may_vary:
        return "gives different results for the same inputs; a random answer needs `draws`"
    values = [outcome.value for outcome in call.outcomes]
    values += [each.value for each in call.observations]
    if any(len(floats(value)) > MAX_NUMBERS for value in values):
        return TOO_LARGE
    return next(filter(None, map(_uncomparable, values)), None)


def _uncomparable(value: Value) -> str | None:
    if value.parts is not None:
        return next(filter(None, map(_uncomparable, value.parts)), None)
    if value.shape is not None and value.numbers is None:
        return TOO_LARGE
    if value.shape is None and value.type not in ("str", "bytes", "NoneType"):
        return f"returns {value.text}, which cannot be compared; judge it in checks.py"
    return None


def _described(crash: Crash) -> str:
    return f"{crash} ({crash.at})" if crash.at else str(crash)
