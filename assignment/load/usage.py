"""Which global names a piece of code reads, sets and changes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
CHANGING_METHODS = re.compile(
    r"append|extend|insert|update|add(_\w+)?|setdefault|pop\w*|remove|register\w*|\w*[^_]_"
)
CHANGES_ITS_ARGUMENT = re.compile(r"setattr|\.shuffle|\.\w*[^_]_")
LOOKS_UP_BY_TEXT = {"globals", "vars", "eval", "exec", ".modules"}
FILE_NAME = re.compile(r"[^\n\0\ud800-\udfff]{1,200}\.[A-Za-z]\w{0,11}")

Slot = int | str | None  # an argument's position or keyword


@dataclass(slots=True)
class Usage:
    reads: set[str] = field(default_factory=set)  # as the statement runs
    later: set[str] = field(default_factory=set)  # when a function that it defines is called
    spare: set[str] = field(default_factory=set)  # in annotations, and methods like `plot`
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # in place, such as `sizes.append(3)`
    declared: set[str] = field(default_factory=set)  # `global`
    calls: set[str] = field(default_factory=set)  # "name" or ".method"
    handed: set[tuple[str, Slot, str]] = field(default_factory=set)  # callee, and a name it gets
    words: set[str] = field(default_factory=set)  # attributes, and strings that could be names
    files: set[str] = field(default_factory=set)  # strings that could be file names
    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)
    routines: list[Routine] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Routine:
    """What calling a function or method does to globals."""

    name: str  # as in `Usage.calls`
    calls: set[str]
    binds: set[str]
    changes: set[str]
    changed_arguments: set[Slot]


def usage_of(nodes: Iterable[ast.AST | None]) -> Usage:
    usage = Usage()
    waiting: list[Any] = list(nodes)
    while waiting:  # not recursive: a long sum is a deep tree
        node = waiting.pop()
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                usage.reads.add(node.id)
            elif type(node.ctx) is ast.Store:
                usage.binds.add(node.id)
        elif kind in HANDLERS:
            waiting += HANDLERS[kind](usage, node)
        elif node is not None:
            waiting += ast.iter_child_nodes(node)
    return usage


def root_of(node: ast.AST) -> str | None:
    """`a` for `a.b[0].c`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _roots(nodes: Iterable[ast.AST]) -> set[str]:
    return {root for node in nodes if (root := root_of(node))}


def _absorb(usage: Usage, inner: Usage, hidden: set[str]) -> None:
    """Add code that runs as part of the statement, but in which `hidden` names are its own."""
    usage.reads |= inner.reads - hidden
    usage.changes |= inner.changes - hidden
    usage.calls |= inner.calls
    usage.handed |= {each for each in inner.handed if each[2] not in hidden}
    usage.spare |= inner.spare
    usage.words |= inner.words
    usage.imports += inner.imports


def _constant(usage: Usage, node: ast.Constant) -> list[Any]:
    if isinstance(node.value, str) and len(node.value) <= 200:
        if node.value.isidentifier():
            usage.words.add(node.value)
        elif FILE_NAME.fullmatch(node.value):
            usage.files.add(node.value)
    return []


def _member(usage: Usage, node: ast.Attribute | ast.Subscript) -> list[Any]:
    if type(node.ctx) is not ast.Load:
        usage.changes |= _roots([node])
    if isinstance(node, ast.Subscript):
        return [node.value, node.slice]
    usage.words.add(node.attr)
    if node.attr == "modules" and root_of(node) == "sys":
        usage.calls.add(".modules")
    return [node.value]


def _callee(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f".{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _call(usage: Usage, node: ast.Call) -> list[Any]:
    callee = _callee(node.func)
    usage.calls.add(callee)
    if callee[:1] == "." and CHANGING_METHODS.fullmatch(callee, 1):
        usage.changes |= _roots([node.func])
    if CHANGES_ITS_ARGUMENT.fullmatch(callee):
        usage.changes |= _roots(node.args[:1])
    slots: list[tuple[Slot, ast.expr]] = [*enumerate(node.args)]
    slots += [(keyword.arg, keyword.value) for keyword in node.keywords]
    usage.handed |= {(callee, slot, name) for slot, value in slots if (name := root_of(value))}
    return [node.func, *(value for _, value in slots)]


def _expression(usage: Usage, node: ast.Expr) -> list[Any]:
    # A method whose result is thrown away was called for what it changes.
    if isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
        usage.changes |= _roots([node.value.func])
    return [] if isinstance(node.value, ast.Constant) else [node.value]


def _augmented(usage: Usage, node: ast.AugAssign) -> list[Any]:
    usage.reads |= _roots([node.target])
    return [node.target, node.value]


def _annotated(usage: Usage, node: ast.AnnAssign) -> list[Any]:
    usage.spare |= usage_of([node.annotation]).reads
    return [node.target, node.value] if node.value else []


def _import(usage: Usage, node: ast.Import | ast.ImportFrom) -> list[Any]:
    usage.imports.append(node)
    usage.binds |= {bound_by(alias) for alias in node.names}
    return []


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _global(usage: Usage, node: ast.Global) -> list[Any]:
    usage.declared.update(node.names)
    return []


def _capture(usage: Usage, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> list[Any]:
    usage.binds |= {node.name} if node.name else set()
    return list(ast.iter_child_nodes(node))


def _comprehension(usage: Usage, node: ast.ListComp) -> list[Any]:
    inner = usage_of(ast.iter_child_nodes(node))
    targets = usage_of(generator.target for generator in node.generators).binds
    _absorb(usage, inner, targets)
    usage.later |= inner.later - targets
    usage.binds |= inner.binds - targets
    usage.files |= inner.files
    usage.reads |= _roots([node.generators[0].iter])
    return []


def _loop(usage: Usage, node: ast.For) -> list[Any]:
    targets = usage_of([node.target]).binds
    own = set(targets)
    for statement in node.body:
        inner = usage_of([statement])
        if inner.changes & targets:  # such as `for layer in layers: layer.bias = None`
            usage.changes |= _roots(getattr(node.iter, "elts", [node.iter]))
        _absorb(usage, inner, own)
        for name in ("later", "binds", "declared", "files"):
            getattr(usage, name).update(getattr(inner, name))
        if isinstance(statement, ast.Assign):
            own |= inner.binds
    return [node.target, node.iter, *node.orelse]


def _decorate(usage: Usage, node: ast.FunctionDef | ast.ClassDef) -> list[Any]:
    usage.binds.add(node.name)
    for decorator in node.decorator_list:
        if isinstance(decorator, ast.Call):  # such as `@add_to_class(Model)`
            usage.changes |= _roots(decorator.args)
        else:
            usage.calls.add(_callee(decorator))
    return node.decorator_list


def _function(usage: Usage, node: ast.FunctionDef | ast.Lambda) -> list[Any]:
    signature = node.args
    every = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
    every += filter(None, [signature.vararg, signature.kwarg])
    arguments = {argument.arg for argument in every}
    inner = usage_of([node.body] if isinstance(node, ast.Lambda) else node.body)
    local = (inner.binds | arguments) - inner.declared
    usage.later |= (inner.reads | inner.later) - local
    usage.spare |= inner.spare - local
    if inner.calls & LOOKS_UP_BY_TEXT:
        usage.spare.add("*")
    usage.words |= inner.words
    usage.files |= inner.files
    usage.imports += inner.imports
    defaults = [*signature.defaults, *signature.kw_defaults]
    if isinstance(node, ast.Lambda):
        return defaults
    usage.spare |= usage_of([node.returns, *(argument.annotation for argument in every)]).reads
    changes = inner.changes.union(*(routine.changes for routine in inner.routines))
    calls = inner.calls.union(*(routine.calls for routine in inner.routines))
    usage.routines.append(
        Routine(
            node.name,
            calls,
            binds=inner.binds & inner.declared,
            changes=changes - local,
            changed_arguments=_slots([argument.arg for argument in every], changes),
        )
    )
    return defaults + _decorate(usage, node)


def _slots(arguments: list[str], changed: set[str]) -> set[Slot]:
    passed = [name for name in arguments if name != "self"]
    return {slot for pair in enumerate(passed) if pair[1] in changed for slot in pair}


def _class(usage: Usage, node: ast.ClassDef) -> list[Any]:
    own: set[str] = set()
    methods: dict[str, list[Usage]] = {}
    for statement in node.body:
        inner = usage_of([statement])
        _absorb(usage, inner, own)
        own |= inner.binds
        name = statement.name if isinstance(statement, FUNCTIONS) else "__class__"
        methods.setdefault(name, []).append(inner)
        for routine in inner.routines:
            called_as = node.name if routine.name == "__init__" else f".{routine.name}"
            usage.routines.append(replace(routine, name=called_as))
    waiting = [name for name in methods if name == "forward" or name.startswith("__")]
    while waiting:
        for inner in methods.pop(waiting.pop(), ()):
            usage.later |= inner.later
            usage.files |= inner.files
            waiting += inner.words
    usage.spare.update(*(inner.later for rest in methods.values() for inner in rest))
    return [*node.bases, *node.keywords, *_decorate(usage, node)]


HANDLERS: dict[type, Any] = {
    ast.Constant: _constant,
    ast.Attribute: _member,
    ast.Subscript: _member,
    ast.BinOp: lambda usage, node: [node.left, node.right],
    ast.Call: _call,
    ast.Expr: _expression,
    ast.AugAssign: _augmented,
    ast.AnnAssign: _annotated,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Global: _global,
    ast.For: _loop,
    ast.ClassDef: _class,
    **dict.fromkeys([*FUNCTIONS, ast.Lambda], _function),
    **dict.fromkeys([ast.ExceptHandler, ast.MatchAs, ast.MatchStar], _capture),
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], _comprehension),
}
