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
from assignment.kinds.common.crashes import is_unwritten
from assignment.kinds.model.child.constructor import Arguments, construct
from assignment.kinds.model.contract import require_model
from assignment.spec.records import Location, source_line
from assignment.text import printable
from assignment.trace.faults import crash_of
from assignment.workspace.answer import Answer

NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


class ModelFailed(UserError):
    """The student's code raised, or gave something that cannot be trained."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the kit's own frames."""
        return printable(str(self)).splitlines()


class StudentModel:
    """An answer as `lab train` uses it. A fault that a check would report is raised here."""

    def __init__(self, answer: Answer) -> None:
        self.answer, self.task = answer, require_model(answer.lab.tasks, answer.name)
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
        sources = sorted(_without_layout(block.source) for block in self.answer.program.code())
        sources += self.answer.outside_constants()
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

    def build(self, arguments: Mapping[str, object], example: torch.Tensor) -> nn.Module:
        """Build a new model, and make sure that it runs on `example` and can be trained."""
        cls = self._load()
        with self.errors_explained():
            layers = {name: each for name, each in arguments.items() if isinstance(each, nn.Module)}
            model = construct(cls, Arguments(named={**arguments, **copy.deepcopy(layers)}))
            model.to(example.device, example.dtype)
            model.eval()
            with torch.no_grad():
                outputs = model(example.clone())
        wanted = self.task.output_shape(len(example))
        if not isinstance(outputs, torch.Tensor):
            raise self._failure(f"it returns a {type(outputs).__name__}, not a tensor of {wanted}")
        if outputs.shape != wanted:
            raise self._failure(f"it returns the shape {tuple(outputs.shape)}, not {wanted}")
        if not any(parameter.requires_grad for parameter in model.parameters()):
            raise self._failure("it has no trainable parameters")
        return model

    @contextlib.contextmanager
    def errors_explained(self) -> Iterator[None]:
        """Turn an error into a `ModelFailed`, at the student's line if it has one."""
        try:
            yield
        except (Exception, SystemExit) as error:
            crash = crash_of(error, self.answer.locate)
            if crash.at is None and isinstance(error, OSError | UserError):
                raise
            problem = "this part is not written yet" if is_unwritten(crash) else str(crash)
            raise self._failure(problem, crash.at) from error

    def _load(self) -> type[nn.Module]:
        program = self.answer.program
        if problem := program.problem:
            message = ": ".join(str(part) for part in (problem.at, problem.message) if part)
            raise UserError(f"{message} ({problem.hint})" if problem.hint else message)
        try:
            cls = self.answer.load()
        except (Exception, SystemExit) as error:
            crash = crash_of(error, self.answer.locate)
            at = crash.at or program.definition
            raise UserError(f"{at}: {crash}. Run `lab check` for more help") from error
        if not (isinstance(cls, type) and issubclass(cls, nn.Module)):
            raise self._failure("it is not a subclass of nn.Module")
        return cls

    def _failure(self, problem: str, at: Location | None = None) -> ModelFailed:
        program = self.answer.program
        at = at or program.definition
        lines = [f"{self.answer.name} cannot be trained: {problem}"]
        if at is not None:
            source = source_line(program.code(), at) or ""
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
