"""The student's code behind an object that is already in memory, as in a notebook."""

from __future__ import annotations

import dis
import inspect
import linecache
import re
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType

from assignment.load.support import SupportFiles, original_of
from assignment.report.terminal.shown import running_shell
from assignment.spec.records import Block, Location
from assignment.workspace.live_settings import setting_text

KIT = Path(__file__).parents[1]
INSTALLED = {"site-packages", "dist-packages"}
LOG = re.compile(
    r"^\s*(?:global (\w+)|(\w+)(?:\[.*\])?\.(?:append|extend|add|update)\(|(\w+)\[.*\] *\+?=[^=])",
    re.MULTILINE,
)


class LiveCode:
    """A class or function, with the student's other classes and functions that it names."""

    def __init__(self, answer: object, support: SupportFiles) -> None:
        self._own_files = {function.__code__.co_filename for function in functions_of(answer)}
        self.support = support
        # The line that calls `assignment.check` is on every stack, and is no part of the answer.
        stack = traceback.walk_stack(inspect.currentframe())
        self._callers = {(each.f_code.co_filename, at) for each, at in stack}
        self._name_of = cache(self._display_name)
        self.functions: list[FunctionType] = []
        self.classes: list[type] = []
        self._follow(answer)
        self._heading = self._heading_of(answer)
        self.definition = self._heading.at if self._heading else None

    def locate(self, filename: str, line: int) -> Location | None:
        name = self._name_of(filename)
        if name is None or (filename, line) in self._callers:
            return None
        return Location(file=name, line=line)

    def code(self) -> tuple[Block, ...]:
        blocks = [self._heading, *(self._block(each.__code__) for each in self.functions)]
        return tuple(dict.fromkeys(block for block in blocks if block is not None))

    def constants(self) -> list[str]:
        """The global settings that the code reads, as `WIDTH = 20`. Any cell may set one.

        A list of losses, or anything else that the code itself adds to, is no setting.
        """
        logs = {"".join(names) for block in self.code() for names in LOG.findall(block.source)}
        return [
            f"{name} = {text}"
            for function in self.functions
            for scope, name in self.outside_names(function)
            if name not in logs and (text := setting_text(name, scope[name]))
        ]

    def outside_names(self, function: FunctionType) -> Iterator[tuple[dict[str, object], str]]:
        """The globals that a function reads, also as `helpers.name`, each with its namespace."""
        for name in global_names(function):
            yield function.__globals__, name
            module = function.__globals__[name]
            file = isinstance(module, ModuleType) and vars(module).get("__file__")
            if file and self._name_of(file):
                attributes = _names(function.__code__, ("LOAD_ATTR", "LOAD_METHOD"))
                yield from ((vars(module), each) for each in attributes if each in vars(module))

    def text_behind(self, function: FunctionType) -> str:
        """The code that may have set a function's globals: its file, and the cells run so far."""
        return "\n".join([*linecache.getlines(function.__code__.co_filename), *_history()])

    def _follow(self, answer: object) -> None:
        pending, seen = [answer], set()
        while pending:
            value = pending.pop()
            if id(value) in seen:
                continue
            seen.add(id(value))
            own = [each for each in functions_of(value) if self._name_of(each.__code__.co_filename)]
            if isinstance(value, type) and (own or value is answer):
                self.classes.append(value)
                pending += value.__bases__
            for function in own:
                self.functions.append(function)
                pending += [scope[name] for scope, name in self.outside_names(function)]
                pending += [value for _, value in filled_cells(function)]

    def _display_name(self, filename: str) -> str | None:
        """What to call a file of the student's; None for a library's, the kit's or the lab's."""
        path = Path(filename)
        library = (
            INSTALLED.intersection(path.parts)
            or any(map(path.is_relative_to, [KIT, Path(sysconfig.get_path("stdlib"))]))
            or original_of(path.as_posix(), self.support)
        )
        linecache.checkcache(filename)
        text = "".join(linecache.getlines(filename))
        if filename not in self._own_files and (library or not text):
            return None
        # IPython names a cell's code after a hash; its history has the number that students see.
        history = _history()
        if text.strip() and text.strip() in history:
            return f"In[{len(history) - 1 - history[::-1].index(text.strip())}]"
        return path.name

    def _block(self, code: CodeType) -> Block | None:
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
        at = self.locate(code.co_filename, code.co_firstlineno)
        if at is None or not lines:
            return None
        return Block(at=at, source="".join(inspect.getblock(lines)).rstrip("\n"))

    def _heading_of(self, answer: object) -> Block | None:
        """The lines from `class` to the first method. A notebook's class knows no line itself."""
        codes = [function.__code__ for function in functions_of(answer)]
        if not isinstance(answer, type):
            return self._block(codes[0]) if codes else None
        statement = re.compile(rf"\s*class\s+{re.escape(answer.__name__)}\b")
        for code in sorted(codes, key=lambda code: code.co_firstlineno):
            above = linecache.getlines(code.co_filename)[: code.co_firstlineno - 1]
            starts = [number for number, line in enumerate(above, 1) if statement.match(line)]
            if starts and (at := self.locate(code.co_filename, starts[-1])):
                return Block(at=at, source="".join(above[at.line - 1 :]).rstrip("\n"))
        return None


def _history() -> list[str]:
    shell = running_shell()
    return [each.strip() for each in shell.user_ns.get("In", ())] if shell else []


def functions_of(value: object) -> list[FunctionType]:
    """A function, or the methods that a class itself defines, from under their decorators."""
    members = list(vars(value).values()) if isinstance(value, type) else [value]
    wrappers = (FunctionType, staticmethod, classmethod)
    members = [each.fget if type(each) is property else each for each in members]
    unwrapped = (inspect.unwrap(each) for each in members if type(each) in wrappers)  # type: ignore[arg-type]
    return [each for each in unwrapped if isinstance(each, FunctionType)]


def global_names(function: FunctionType) -> list[str]:
    names = dict.fromkeys(_names(function.__code__, ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL")))
    return [name for name in names if name in function.__globals__]


def filled_cells(function: FunctionType) -> Iterator[tuple[CellType, object]]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            yield cell, cell.cell_contents


def _names(code: CodeType, operations: tuple[str, ...]) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, operations)
