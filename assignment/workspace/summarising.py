"""Run a model once and list its operations, for `lab summary` and `assignment.summary`."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.lab_samples import with_lab_samples
from assignment.kinds.model.contract import ModelTask, require_model
from assignment.kinds.model.evidence import Construction
from assignment.report.terminal.summary import ModelSummary
from assignment.run.runner import Runner
from assignment.spec.result import Result
from assignment.workspace.answer import Answer, LiveAnswer, find_answer

SHAPE_KEYS = {"title", "input_shape", "inputs", "outputs", "also_returns", "lengths", "objective"}


def summary(
    target: object,
    path: str | Path | None = None,
    *,
    task: str | None = None,
    lab: str | Path | None = None,
    show: bool = True,
    **arguments: int,
) -> ModelSummary:
    """Show each operation of a model with its output shape and its parameters.

    `target` is a class, a model that you have built, or a task's name to look up in `path`.
    Other keywords, such as `hidden_dim=20`, go to the constructor.
    """
    answer = find_answer(target, path, lab, task)
    if isinstance(answer, LiveAnswer):
        summarised = _summarise_live(answer, target, arguments)
    else:
        with Runner() as runner:
            summarised = summarise_saved(answer, arguments, runner)
    if show:
        summarised.show()
    return summarised


def summarise_saved(answer: Answer, given: Mapping[str, object], runner: Runner) -> ModelSummary:
    jobs = _jobs(answer, given)
    return _first_built(answer, jobs, runner.run(jobs))


def _summarise_live(
    answer: LiveAnswer, target: object, given: Mapping[str, object]
) -> ModelSummary:
    if target is not answer.value:
        if given:
            raise UserError("this model is already built; pass its class to choose its arguments")
        # A model that is already built has its own sizes: every build is a copy of it.
        copies = {
            "__new__": lambda *_, **__: copy.deepcopy(target),
            "__init__": lambda *_, **__: None,
        }
        given = _vocabularies(answer, target)
        answer = dataclasses.replace(answer, value=type(answer.name, (type(target),), copies))
    jobs = _jobs(answer, given)
    return _first_built(answer, jobs, map(answer.observe, jobs))


def _vocabularies(answer: Answer, model: object) -> dict[str, int]:
    """The arguments that say how many tokens there are, from a built model's embeddings."""
    from torch import nn

    inputs = getattr(answer.lab.tasks[answer.name], "inputs", {}).values()
    names = dict.fromkeys(each.tokens for each in inputs if str(each.tokens).isidentifier())
    layers = model.modules() if isinstance(model, nn.Module) else ()
    sizes = (layer.num_embeddings for layer in layers if isinstance(layer, nn.Embedding))
    return dict(zip(filter(None, names), sizes, strict=False))


def _jobs(answer: Answer, given: Mapping[str, object]) -> list[Job]:
    """Jobs that run the model and do not train it: at the student's defaults, then the task's."""
    task = require_model(answer.lab.tasks, answer.name, ", so it has no layers to show")
    shapes = task.model_dump(include=SHAPE_KEYS)
    own: dict[str, tuple[int, ...]] = {name: (_size(name, value),) for name, value in given.items()}
    filled = {name: values[:1] for name, values in task.arguments.items()} | own
    tasks = []
    for arguments in [own] if own == filled else [own, filled]:
        try:
            tasks.append(ModelTask(kind="model", checks=("shape",), arguments=arguments, **shapes))
        except ValidationError as error:  # the shapes need an argument, or cannot have this value
            if arguments == filled:
                cause = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise UserError(f"{answer.name} cannot have these arguments: {cause}") from error
    program = with_lab_samples(answer.program, answer.lab)
    return [Job(task=each, program=program) for each in tasks]


def _first_built(answer: Answer, jobs: list[Job], seen: Iterable[Evidence]) -> ModelSummary:
    for job, evidence in zip(jobs, seen, strict=True):
        structure = evidence.find(Construction)
        build = structure.builds[-1] if structure and structure.builds else None
        if build is None or build.crash is None or job is jobs[-1]:
            break
    arguments = build.arguments if build else {}
    if build and not build.accepted and job is jobs[0] and arguments:
        raise UserError(f"the constructor of {answer.name} does not take {', '.join(arguments)}")
    tasks = {answer.name: judge(job, evidence)}
    result = Result(lab=answer.lab.name, tasks=tasks, notes=answer.notes)
    return ModelSummary(result, arguments, build.trainable if build else None)


def _size(name: str, value: object) -> int:
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise UserError(f"{name} must be one whole number above 0, not {value!r}")
    return int(str(value))
