"""Build a student's model, and put what goes wrong with it at their own line."""

from __future__ import annotations

import ast
import contextlib
import copy
import hashlib
import inspect
import math
import re
import textwrap
from collections.abc import Iterator, Mapping

import torch
from pydantic import JsonValue
from torch import nn

from assignment.errors import UserError
from assignment.kinds.model.contract import ModelContract
from assignment.spec.records import Location
from assignment.spec.result import TaskResult
from assignment.text import printable, shortened
from assignment.trace.faults import student_line
from assignment.workspace.answer import LiveAnswer, SavedAnswer
from assignment.workspace.live_code import global_names
from assignment.workspace.live_state import copies_of_models

NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
CONSTANTS = (int, float, str, tuple, list)


class ModelFailed(UserError):
    """The student's code raised, or gave something that cannot be trained."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the kit's own frames."""
        return printable(str(self)).splitlines()


class StudentModel:
    def __init__(self, answer: SavedAnswer | LiveAnswer) -> None:
        if not isinstance(task := answer.task, ModelContract):
            tasks = answer.lab.tasks.items()
            models = ", ".join(name for name, each in tasks if isinstance(each, ModelContract))
            raise UserError(f"{answer.name} is not a model; this lab's models: {models or 'none'}")
        self.answer, self.task = answer, task
        constructor = self._load().__init__
        inherited = constructor is nn.Module.__init__  # which takes anything, only to refuse it
        parameters = list(inspect.signature(constructor).parameters.values())[1:]
        self._named = {each.name: each for each in parameters if each.kind in NAMED}
        self._takes_any = not inherited and any(p.kind is p.VAR_KEYWORD for p in parameters)

    @property
    def argument_names(self) -> list[str]:
        return list(dict.fromkeys([*self._named, *self.task.arguments]))

    @property
    def code_hash(self) -> str:
        """The same for code that differs only in its comments and spacing."""
        sources = sorted(_without_layout(block.source) for block in self.answer.code())
        if isinstance(self.answer, LiveAnswer):  # `WIDTH = 20` may be in any cell
            sources += [
                f"{name} = {value!r}"
                for function in self.answer.source.functions
                for name in global_names(function)
                if isinstance(value := function.__globals__[name], CONSTANTS)
            ]
        return hashlib.sha256(ascii(sources).encode()).hexdigest()[:8] if sources else "unknown"

    def arguments(self, given: Mapping[str, object]) -> dict[str, object]:
        """What is given, else the student's own default, else the task's first value."""
        own, takes_any = self._named, self._takes_any
        if not takes_any and (unknown := [name for name in given if name not in own]):
            raise UserError(
                f"{self.answer.name} takes no argument {unknown[0]!r}; "
                f"its constructor takes {', '.join(own) or 'none'}"
            )
        suggested = self.task.variants()[0]
        arguments: dict[str, object] = {n: v for n, v in suggested.items() if n in own or takes_any}
        arguments |= {n: each.default for n, each in own.items() if each.default is not each.empty}
        arguments |= given
        if missing := [name for name in own if name not in arguments]:
            raise UserError(
                f"{self.answer.name} needs a value for {missing[0]!r}: give it a default, "
                f"or pass --arg {missing[0]}=VALUE"
            )
        return arguments

    def afresh(self) -> contextlib.AbstractContextManager[None]:
        """A live class may use a layer made in another cell. Each run trains a copy of it."""
        if isinstance(self.answer, LiveAnswer):
            return copies_of_models(self.answer.source)
        return contextlib.nullcontext()

    def build(self, arguments: Mapping[str, object], example: torch.Tensor) -> nn.Module:
        """A new model for inputs like `example`, which it has been seen to take."""
        cls = self._load()
        with self.blamed():
            layers = {name: each for name, each in arguments.items() if isinstance(each, nn.Module)}
            model = cls(**{**arguments, **copy.deepcopy(layers)})
            model.to(example.device, example.dtype)
            model.eval()
            with torch.no_grad():
                scores = model(example.clone())
        wanted = (len(example), self.task.outputs)
        if not isinstance(scores, torch.Tensor):
            raise self._failure(f"it returns a {type(scores).__name__}, not a tensor of {wanted}")
        if scores.shape != wanted:
            raise self._failure(f"it returns the shape {tuple(scores.shape)}, not {wanted}")
        if not any(parameter.requires_grad for parameter in model.parameters()):
            raise self._failure("it has no trainable parameters")
        return model

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Errors of torch's, such as a failed backward pass, have no frame of the student's."""
        try:
            yield
        except (Exception, SystemExit) as error:
            at = student_line(error, self.answer.locate)
            if at is None and isinstance(error, OSError | UserError):
                raise
            problem = shortened(f"{type(error).__name__}: {error}".rstrip(": "), 600)
            if at and isinstance(error, NotImplementedError) and not str(error):
                problem = "this part is not written yet"
            raise self._failure(problem, at) from error

    def _load(self) -> type[nn.Module]:
        cls = self.answer.load()
        if not (isinstance(cls, type) and issubclass(cls, nn.Module)):
            raise self._failure("it is not a subclass of nn.Module")
        return cls

    def _failure(self, problem: str, at: Location | None = None) -> ModelFailed:
        answer = self.answer
        at = at or (answer.source if isinstance(answer, LiveAnswer) else answer.program).definition
        lines = [f"{self.answer.name} cannot be trained: {problem}"]
        if at is not None:
            source = TaskResult(title="", checks={}, code=answer.code()).source_line(at) or ""
            lines.append(f"  {at}  {source.strip()}".rstrip())
        return ModelFailed("\n".join([*lines, "`lab check` and `lab summary` can say more."]))


def recordable(value: object) -> JsonValue:
    """A constructor argument as a record holds it: the same text for the same thing."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))


def _without_layout(source: str) -> str:
    try:
        return ast.unparse(ast.parse(textwrap.dedent(source)))
    except (SyntaxError, ValueError):  # a class's heading alone, or a notebook's magics
        return source.strip()
