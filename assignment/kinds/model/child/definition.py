"""Read the class itself, without building it. This explains the commonest crashes."""

from __future__ import annotations

import dis
import inspect
import re
from types import CodeType, FunctionType

from torch import nn

from assignment.kinds.model.evidence import Definition
from assignment.load.program import Program
from assignment.spec.records import Location
from assignment.trace.faults import Locate


def read_definition(answer: object, program: Program, locate: Locate) -> Definition:
    if not isinstance(answer, type):
        return Definition(is_module=callable(answer))
    methods = {
        name: place
        for owner in reversed(answer.__mro__)
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) and (place := start_of(member.__code__, locate))
    }
    misplaced, stored = program.strays.get("forward"), {}
    arguments: tuple[str, ...] = ()
    constructor = inspect.getattr_static(answer, "__init__")
    if "__init__" in methods and isinstance(constructor, FunctionType):
        stored = _stored_locals(constructor.__code__, locate)
        arguments = constructor.__code__.co_varnames[1 : constructor.__code__.co_argcount]
        misplaced = stored.get("forward", misplaced)
    forward = inspect.getattr_static(answer, "forward", nn.Module.forward)
    return Definition(
        is_module=issubclass(answer, nn.Module),
        methods=dict(methods),
        has_forward=forward is not nn.Module.forward,
        misplaced_forward=misplaced,
        constructor_arguments=arguments,
        constructor_locals=stored,
    )


def start_of(code: CodeType, locate: Locate) -> Location | None:
    return locate(code.co_filename, code.co_firstlineno)


def _stored_locals(code: CodeType, locate: Locate) -> dict[str, Location]:
    lines, line = dict(dis.findlinestarts(code)), code.co_firstlineno
    stored: dict[str, Location] = {}
    for instruction in dis.get_instructions(code):
        line = lines.get(instruction.offset) or line
        # From Python 3.13 on, one instruction may take two steps, each with its own name.
        names = instruction.argval if type(instruction.argval) is tuple else [instruction.argval]
        for name in names[: len(re.findall("STORE_FAST|STORE_DEREF", instruction.opname))]:
            if place := locate(code.co_filename, line):
                stored.setdefault(name, place)
    return stored
