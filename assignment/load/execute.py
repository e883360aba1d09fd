"""Run a Program. This is the student's code: call it only in the student's own process."""

from __future__ import annotations
import __future__

import ast
import base64
import builtins
import copy
import linecache
import posixpath
import re
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from urllib.parse import quote, unquote

from assignment.load.cells import stem_of
from assignment.load.program import Piece, Problem, Program, ProgramModule
from assignment.load.statements import LOOPS, clauses_of
from assignment.load.usage import DEFINITIONS, bound_in
from assignment.spec.records import Location

GUARD = "__guard__"
PLAIN_TYPES = {each.__name__: each for each in (bool, int, float, str, tuple, list, dict)}
# A code object's file name spells out the place, so that any process can read a stack dump.
FILENAME = re.compile(r"<submission (?P<file>\S+)(?: cell (?P<cell>[0-9]{1,9}))?>")


def location_of(filename: str, line: int) -> Location | None:
    """The student's own place for a frame, or None if the frame is not theirs."""
    place = FILENAME.fullmatch(filename)
    if place is None:
        return None
    cell = int(place["cell"]) if place["cell"] else None
    return Location(file=unquote(place["file"]), cell=cell, line=line)


def load(program: Program) -> object:
    """Run the program in fresh modules and return the object that it names."""
    # A check has put these in place. Training may start in a folder that lacks them.
    support = {name: it for name, it in program.support.items() if not name.endswith(".py")}
    files = program.data | support
    present = {content for name, content in program.data.items() if Path(name).exists()}
    for name, content in files.items():
        path = Path(name)
        if not path.exists() and (name in support or content not in present):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
    for block in program.code():  # an earlier load may have left other lines under this name
        linecache.cache.pop(_filename(block.at), None)
    key = next(iter(program.modules))
    arguments, sys.argv = sys.argv, [program.modules[key].path]  # argparse gets its defaults
    try:
        module = _Run(program).module(key)
    finally:
        sys.argv = arguments
    return eval(program.name, vars(module))  # as the student's own code would look it up


class _Builtins(dict[str, Any]):
    """A statement that fails does no harm until its name is used. Then its error is raised."""

    def __init__(self, withheld: dict[str, Problem]) -> None:
        super().__init__(vars(builtins))
        self.failures = {name: _error(name, problem) for name, problem in withheld.items()}

    def __missing__(self, name: str) -> Any:
        raise self.failures.get(name) or KeyError(name)

    def attribute(self, name: str) -> Any:
        raise self.failures.get(name) or AttributeError(f"the module has no attribute {name!r}")


class _Shell:
    """What `get_ipython()` and `IPython.display` give in a notebook. It accepts any call."""

    __all__ = ("display", "clear_output", "HTML", "Image", "Markdown")

    def __getattr__(self, name: str) -> _Shell:
        return self

    def __call__(self, *_: object, **__: object) -> _Shell:
        return self


def _error(name: str, problem: Problem) -> BaseException:
    if problem.kind == "syntax" and problem.at:
        message = f"{problem.message.partition(': ')[2]}, in `{name}`"
        return SyntaxError(message, (_filename(problem.at), problem.at.line, None, None))
    return NameError(problem.message, name=name)


class _Run:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.modules: dict[str, ModuleType] = {}

    def module(self, key: str) -> ModuleType:
        if key not in self.modules:
            module = self.modules[key] = ModuleType("submission_" + re.sub(r"\W", "_", key))
            sys.modules[module.__name__] = module
            if package := self.modules.get(posixpath.join(posixpath.dirname(key), "__init__.py")):
                vars(package).setdefault(stem_of(key), module)
            self._fill(vars(module), self.program.modules.get(key) or ProgramModule(path=key))
        return self.modules[key]

    def _fill(self, namespace: dict[str, Any], module: ProgramModule) -> None:
        scope = _Builtins(module.withheld)
        codes, guarded = _compile(module.pieces)
        scope["__import__"] = partial(self._import, module.links)
        sources = [piece.block.source for piece in module.pieces]
        for name in ("get_ipython", "display"):
            # Code that catches the error has its own way to do without a notebook.
            if not any(name in source and "except" in source for source in sources):
                scope[name] = _Shell()
        scope[GUARD] = lambda number: self._guard(namespace, scope, guarded[number])
        file = str(Path(module.path).absolute())
        namespace.update(__builtins__=scope, __file__=file, __getattr__=scope.attribute)
        for piece in module.pieces:
            _remember(piece)
        for code in codes * module.passes:
            exec(code, namespace)

    @contextmanager
    def _guard(self, namespace: dict[str, Any], scope: _Builtins, node: ast.stmt) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            for name in bound_in(node):
                scope.failures[name] = error
                # A definition that fails must not leave an older one standing.
                if name == self.program.name or isinstance(node, DEFINITIONS):
                    namespace.pop(name, None)
            if isinstance(node, ast.If):
                self._define_anyway(namespace, node, error)
        else:
            # Annotations stay text, but code that reads settings calls `field.type(text)`.
            if isinstance(node, ast.ClassDef) and is_dataclass(made := namespace.get(node.name)):
                for field in fields(made):
                    field.type = PLAIN_TYPES.get(str(field.type), field.type)

    def _define_anyway(self, namespace: dict[str, Any], block: ast.If, why: BaseException) -> None:
        """An answer still counts if it is under a condition that fails, such as `input()`."""
        frames = [frame for frame, _ in traceback.walk_tb(why.__traceback__)]
        filename = next(each for each in frames if each.f_globals is namespace).f_code.co_filename
        for node in ast.walk(block):
            if isinstance(node, DEFINITIONS) and node.name == self.program.name:
                exec(_compiled(ast.Module([node], []), filename), namespace)
                return

    def _replaces_ipython(self) -> bool:
        """The grader may not have it. Outside a notebook, its `display` gives nothing to update."""
        if find_spec("IPython"):
            return self.program.mentions(re.compile(r"\bdisplay_id\b"))
        return not self.program.mentions(re.compile(r"(?s)\btry:.{0,200}IPython"))

    def _import(
        self,
        links: dict[str, str],
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> object:
        spec = "." * level + name
        if spec.partition(".")[0] == "IPython" and self._replaces_ipython():
            return _Shell()
        if spec not in links:
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        parts = name.split(".")
        specs = ["." * level + ".".join(parts[: n + 1]) for n in range(len(parts))]
        chain = [self.module(links[each]) for each in specs]
        if fromlist:
            module = chain[-1]
            for item in fromlist:
                if inner := links.get(spec + ("." if name else "") + item):
                    vars(module).setdefault(item, self.module(inner))
            return module
        for package, part, module in zip(chain, parts[1:], chain[1:], strict=False):
            setattr(package, part, module)
        return chain[0]


def _filename(at: Location) -> str:
    cell = "" if at.cell is None else f" cell {at.cell}"
    return f"<submission {quote(at.file)}{cell}>"


def kept_statements(piece: Piece, guarded: list[ast.stmt] | None = None) -> list[ast.stmt]:
    """The statements of a piece that run, with their own line numbers."""
    at, python = piece.block.at, piece.python or piece.block.source
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse("\n" * (at.line - 1) + python + "\n\n", _filename(at))
    return list(_prune(tree.body, piece, guarded))


@lru_cache(64)  # a child loads each program twice, for the public inputs and the hidden ones
def _compile(pieces: tuple[Piece, ...]) -> tuple[list[CodeType], list[ast.stmt]]:
    """The code of each piece, and the statements that its guards refer to."""
    guarded: list[ast.stmt] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        trees = [ast.Module(kept_statements(piece, guarded), []) for piece in pieces]
        names = [_filename(piece.block.at) for piece in pieces]
        return list(map(_compiled, trees, names)), guarded


def _compiled(tree: ast.Module, filename: str) -> CodeType:
    # Annotations are never evaluated, so they may name what is not there.
    return compile(tree, filename, "exec", __future__.annotations.compiler_flag, True)


def _remember(piece: Piece) -> None:
    """Let `inspect`, and so `torch.jit.script`, find the source."""
    filename, first = _filename(piece.block.at), piece.block.at.line
    python = piece.python or piece.block.source
    entry: Any = linecache.cache.setdefault(filename, (0, None, [], filename))
    lines, new = entry[2], [line + "\n" for line in python.split("\n")]
    lines += ["\n"] * (first - 1 - len(lines))
    lines[first - 1 : first - 1 + len(new)] = new


def _prune(
    body: list[ast.stmt], piece: Piece, guarded: list[ast.stmt] | None
) -> Iterator[ast.stmt]:
    """The kept statements. Each may fail alone, unless `guarded` is None."""
    for node in body:
        place = node.lineno, node.col_offset
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            kept: list[ast.stmt] = [
                _only(node, alias)
                for alias in node.names
                if (alias.lineno, alias.col_offset) in piece.whole
                and getattr(node, "module", "") != "__future__"
            ]
        elif place in piece.whole:
            kept = [node]
        elif place in piece.headers:
            for clause in clauses_of(node):
                # An error must end a loop, and reach the student's own handlers.
                as_one = isinstance(node, (ast.Try, *LOOPS)) and clause is node.body
                inner = list(_prune(clause, piece, None if as_one else guarded))
                clause[:] = inner or [ast.copy_location(ast.Pass(), node)][: len(clause)]
            kept = [node]
        else:
            if not isinstance(node, DEFINITIONS):
                for clause in clauses_of(node):
                    yield from _prune(clause, piece, guarded)
            continue
        yield from kept if guarded is None else (_under_guard(each, guarded) for each in kept)


def _only(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.stmt:
    single = copy.copy(node)
    single.names = [alias]
    return single


def _under_guard(node: ast.stmt, guarded: list[ast.stmt]) -> ast.stmt:
    guarded.append(node)
    call = ast.Call(ast.Name(GUARD, ast.Load()), [ast.Constant(len(guarded) - 1)], [])
    wrapper = ast.fix_missing_locations(ast.copy_location(ast.With([ast.withitem(call)], []), node))
    wrapper.body = [node]
    return wrapper
