"""Run a model once and list its operations, for `lab summary` and `assignment.summary`."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from pathlib import Path

from assignment.checks.judge import judge
from assignment.contracts.model import ModelContract, ModelTask
from assignment.display.summary import Summary
from assignment.errors import UserError
from assignment.job import Job
from assignment.result import Result
from assignment.running.runner import Runner
from assignment.workspace.answer import Answer, LiveAnswer, SavedAnswer, find_answer
from assignment.workspace.checking import check_live


def summary(
    target: object,
    path: str | Path | None = None,
    *,
    task: str | None = None,
    lab: str | Path | None = None,
    show: bool = True,
    **arguments: int,
) -> Summary:
    """Show each operation of a model with its output shape and its parameters.

    `target` is a class, a model that you have built, or a task's name to look up in `path`.
    Other keywords, such as `hidden_dim=20`, go to the constructor.
    """
    answer = find_answer(target, path, lab, task)
    if isinstance(answer, SavedAnswer):
        with Runner() as runner:
            summarised = summarise_saved(answer, arguments, runner)
    else:
        summarised = _summarise_live(answer, target, arguments)
    if show:
        summarised.show()
    return summarised


def summarise_saved(answer: SavedAnswer, given: Mapping[str, object], runner: Runner) -> Summary:
    task = _one_pass(answer, given)
    job = Job(task=task, program=answer.program)
    (evidence,) = runner.run([job])
    result = Result(
        lab=answer.lab.name, tasks={answer.name: judge(job, evidence)}, notes=answer.notes
    )
    return Summary(result, task.variants()[0])


def _summarise_live(answer: LiveAnswer, target: object, given: Mapping[str, object]) -> Summary:
    task = _one_pass(answer, given)
    if target is not answer.value:
        if given:
            raise UserError("this model is already built; pass its class to choose its arguments")
        # A model that is already built has its own sizes: every build is a copy of it.
        copies = {"__new__": lambda _: copy.deepcopy(target), "__init__": lambda _: None}
        answer = dataclasses.replace(answer, value=type(answer.name, (type(target),), copies))
        task = task.model_copy(update={"arguments": {}})
    result = Result(lab=answer.lab.name, tasks={answer.name: check_live(answer, task)})
    return Summary(result, task.variants()[0])


def _one_pass(answer: Answer, given: Mapping[str, object]) -> ModelTask:
    """The task cut down to building one model and running it, without training."""
    task = answer.task
    if not isinstance(task, ModelContract):
        models = [
            name for name, each in answer.lab.tasks.items() if isinstance(each, ModelContract)
        ]
        raise UserError(
            f"{answer.name} is not a model, so it has no stages to show; "
            f"this lab's models: {', '.join(models) or 'none'}"
        )
    arguments = task.variants()[0] | {name: _size(name, value) for name, value in given.items()}
    return ModelTask(
        kind="model",
        checks=("shape",),
        arguments={name: (value,) for name, value in arguments.items()},
        **task.model_dump(include={"title", "input_shape", "outputs", "returns"}),
    )


def _size(name: str, value: object) -> int:
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise UserError(f"{name} must be one whole number above 0, not {value!r}")
    return int(str(value))
