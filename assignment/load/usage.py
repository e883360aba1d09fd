"""Which global names a piece of code reads, sets and changes. `symtable` settles the scopes."""

from __future__ import annotations

import ast
import re
import symtable
from collections.abc import Iterable
from dataclasses import dataclass, field

from assignment.load.chunks import Chunk

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)

# In PyTorch, a name that ends in one underscore works in place.
CHANGES_ITS_OWNER = re.compile(
    r"\.(append|extend|insert|update|add(_\w+)?|setdefault|pop\w*|remove|register\w*|\w*[^_]_)"
)
CHANGES_ITS_ARGUMENT = re.compile(r"setattr|\.shuffle|\.\w*[^_]_")
GIVES_OWN_PARTS = re.compile(
    r"values|items|get|setdefault|(named_)?(parameters|buffers|modules|children)|view|detach"
    r"|add_\w+_group|add_(sub)?parsers?"
)
GIVES_PARTS = {"vars", "getattr", "enumerate", "zip", "list", "tuple", "reversed", "iter", "next"}
FILE_NAME = re.compile(r"[^\n\0\ud800-\udfff]{1,200}\.[A-Za-z]\w{0,11}")

Slot = int | str | None  # an argument's position or keyword


@dataclass(slots=True)
class Usage:
    """What code does as it runs. The functions that it only defines are listed apart."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # in place, such as `sizes.append(3)`
    receivers: set[str] = field(default_factory=set)  # `scaler` in the statement `scaler.fit(x)`
    calls: set[str] = field(default_factory=set)  # "name" or ".method"
    arguments: set[tuple[str, Slot, str]] = field(default_factory=set)  # callee, slot and name
    annotations: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)  # attributes, and strings that could be names
    files: set[str] = field(default_factory=set)  # strings that could be file names
    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)
    loops: bool = False
    drives: bool = False  # it has a statement of the form `optimizer.step()`
    routines: list[Routine] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Routine:
    """A function, method or lambda, and what a call of it does."""

    called_as: str  # as in `Usage.calls`; a constructor goes by the name of its class
    usage: Usage
    changed_arguments: set[Slot]
    method: ast.FunctionDef | ast.AsyncFunctionDef | None = None


def usage_of(nodes: Iterable[ast.AST | None], chunk: Chunk) -> Usage:
    """The usage of these parts of a top-level statement."""
    usage = Usage()
    for scope in _scan(nodes, usage, stop_at=SCOPES):
        _add_scope(scope, usage, chunk)
    return usage


def bound_in(node: ast.AST) -> set[str]:
    """The names that a statement sets in its own scope."""
    usage = Usage()
    scopes = _scan([node], usage, stop_at=SCOPES)
    return usage.binds | {scope.name for scope in scopes if isinstance(scope, DEFINITIONS)}


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def root_of(node: ast.AST) -> str | None:
    """`a` for `a.b[0].c`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def roots_of(nodes: Iterable[ast.AST]) -> set[str]:
    return {root for node in nodes if (root := root_of(node))}


def wholes_of(value: ast.AST | None) -> set[str]:
    """The names whose values this may be a part of: `a` for `a.b`, `a.values()` and `vars(a)`."""
    names: set[str] = set()
    waiting = [value]
    while waiting:
        match waiting.pop():
            case ast.Name(name):
                names.add(name)
            case ast.Attribute(whole) | ast.Subscript(whole):
                waiting.append(whole)
            case ast.Call(ast.Attribute(whole, method)) if GIVES_OWN_PARTS.fullmatch(method):
                waiting.append(whole)
            case ast.Call(ast.Name(function), arguments) if function in GIVES_PARTS:
                waiting += arguments
            case ast.List(items) | ast.Tuple(items):
                waiting += items
    return names


def given_value(node: ast.AST | None) -> ast.AST | None:
    """What an assignment or a loop takes the values of its names from."""
    if isinstance(node, ast.For):
        return node.iter
    return node.value if isinstance(node, (ast.Assign, ast.AnnAssign)) else None


def _scan(
    nodes: Iterable[ast.AST | None], usage: Usage, stop_at: tuple[type, ...] = ()
) -> list[ast.AST]:
    """Add everything under `nodes` to `usage`, and return the nodes at which the scan stopped."""
    stops: list[ast.AST] = []
    waiting = [node for node in nodes if node]
    while waiting:  # not recursive: a long sum is a deep tree
        node = waiting.pop()
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Del):
                (usage.reads if isinstance(node.ctx, ast.Load) else usage.binds).add(node.id)
        elif isinstance(node, ast.Constant):
            _add_text(node.value, usage)
        elif isinstance(node, (ast.expr_context, ast.operator)):
            continue  # these are common, and hold nothing
        elif isinstance(node, stop_at):
            stops.append(node)
        elif isinstance(node, ast.AnnAssign):
            usage.annotations |= roots_of(ast.walk(node.annotation))
            waiting += [node.target, node.value] if node.value else []
        else:
            _add_node(node, usage)
            waiting += ast.iter_child_nodes(node)
    return stops


def _add_text(value: object, usage: Usage) -> None:
    if isinstance(value, str) and len(value) <= 200:
        if value.isidentifier():
            usage.words.add(value)
        elif FILE_NAME.fullmatch(value):
            usage.files.add(value)
        if "/" in value:  # the folders of a path
            usage.words.update(value.split("/"))


def _add_node(node: ast.AST, usage: Usage) -> None:
    match node:
        case ast.Attribute() | ast.Subscript():
            if isinstance(node, ast.Attribute):
                usage.words.add(node.attr)
            if not isinstance(node.ctx, ast.Load):
                usage.changes |= wholes_of(node)
        case ast.Call():
            _add_call(node, usage)
        case ast.Expr(ast.Call(ast.Attribute(owner), arguments, keywords)):
            usage.receivers |= roots_of([owner])
            usage.drives |= isinstance(owner, ast.Name) and not (arguments or keywords)
        case ast.AugAssign():
            usage.reads |= roots_of([node.target])
        case ast.For() | ast.While():
            usage.loops = True
        case ast.Import() | ast.ImportFrom():
            usage.imports.append(node)
            usage.binds.update(map(bound_by, node.names))
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            usage.binds.add(name)


def _add_call(call: ast.Call, usage: Usage) -> None:
    callee = _callee(call.func)
    usage.calls.add(callee)
    if CHANGES_ITS_OWNER.fullmatch(callee):
        usage.changes |= wholes_of(call.func)
    if CHANGES_ITS_ARGUMENT.fullmatch(callee):
        usage.changes |= roots_of(call.args[:1])
    slots: list[tuple[Slot, ast.expr]] = [*enumerate(call.args)]
    slots += [(keyword.arg, keyword.value) for keyword in call.keywords]
    if isinstance(call.func, ast.Attribute):
        slots.append(("self", call.func))
    usage.arguments |= {(callee, slot, name) for slot, value in slots if (name := root_of(value))}


def _callee(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f".{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _add_scope(node: ast.AST, usage: Usage, chunk: Chunk, owner: str = "") -> None:
    """Add a function, class or comprehension. `owner` is the class whose body holds it."""
    evaluated: list[ast.AST | None] = []
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        usage.routines.append(_routine(node, chunk, owner))
        evaluated += [*node.args.defaults, *node.args.kw_defaults]
    elif isinstance(node, ast.ClassDef):
        _add_class_body(node, usage, chunk)
        evaluated += [*node.bases, *node.keywords]
    elif isinstance(node, COMPREHENSIONS):
        inner = Usage()
        _scan([node], inner)
        _merge(usage, inner, _globals_in(f"lambda: ({chunk.source_of(node)})"))
        usage.binds |= roots_of(it.target for it in ast.walk(node) if isinstance(it, ast.NamedExpr))
    if isinstance(node, DEFINITIONS):
        usage.binds.add(node.name)
        evaluated += node.decorator_list
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Call):  # such as `@add_to_class(Model)`
                usage.changes |= roots_of(decorator.args)
            else:
                _add_call(ast.Call(decorator, [], []), usage)
    for scope in _scan(evaluated, usage, stop_at=SCOPES):
        _add_scope(scope, usage, chunk)


def _add_class_body(node: ast.ClassDef, usage: Usage, chunk: Chunk) -> None:
    attributes: set[str] = set()
    for statement in node.body:
        inner = Usage()
        for scope in _scan([statement], inner, stop_at=SCOPES):
            _add_scope(scope, inner, chunk, node.name)
        _merge(usage, inner, inner.reads - attributes)
        attributes |= inner.binds


def _merge(usage: Usage, inner: Usage, global_names: set[str]) -> None:
    """Add code that runs as part of a statement, but has a scope of its own."""
    usage.reads |= global_names
    usage.changes |= inner.changes & global_names
    usage.arguments |= {each for each in inner.arguments if each[2] in global_names}
    usage.calls |= inner.calls
    usage.annotations |= inner.annotations
    usage.words |= inner.words
    usage.files |= inner.files
    usage.imports += inner.imports
    usage.routines += inner.routines


def _routine(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, chunk: Chunk, owner: str
) -> Routine:
    usage = Usage()
    if isinstance(node, ast.Lambda):
        _scan([node.body], usage)
        usage.reads = _globals_in(f"({chunk.source_of(node)})")
        usage.binds = usage.changes = set()
        return Routine("", usage, set())
    _scan(node.body, usage)
    parameters = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
    for annotation in filter(None, [node.returns, *(each.annotation for each in parameters)]):
        usage.annotations |= roots_of(ast.walk(annotation))
    changed = _with_wholes(usage.changes | usage.receivers, node)
    passed = enumerate(each.arg for each in parameters if each.arg != "self")
    slots: set[Slot] = {slot for pair in passed if pair[1] in changed for slot in pair}
    if "self" in usage.changes and node.name != "__init__":
        slots.add("self")
    global_names = _globals_in(chunk.source_of(node))
    usage.reads &= global_names
    usage.binds &= global_names
    usage.changes = changed & global_names
    if not owner:
        return Routine(node.name, usage, slots)
    return Routine(owner if node.name == "__init__" else f".{node.name}", usage, slots, node)


def _with_wholes(changed: set[str], function: ast.AST) -> set[str]:
    """A change to `p` in `for p in model.parameters()` is a change to `model`."""
    steps = [node for node in ast.walk(function) if given_value(node)] if changed - {"self"} else []
    for step in sorted(steps, key=lambda node: -getattr(node, "lineno", 0)):
        targets = getattr(step, "targets", None) or [getattr(step, "target", step)]
        if any(changed & {it.id for it in _names_in(target)} for target in targets):
            changed = changed | wholes_of(given_value(step))
    return changed


def _names_in(target: ast.AST) -> list[ast.Name]:
    return [it for it in getattr(target, "elts", [target]) if isinstance(it, ast.Name)]


def _globals_in(function: str) -> set[str]:
    """The global names that the source of a function uses, at any depth."""
    names: set[str] = set()
    waiting = symtable.symtable(function, "", "exec").get_children()
    while waiting:
        table = waiting.pop()
        waiting += table.get_children()
        if isinstance(table, symtable.Function):
            names.update(table.get_globals())
        else:  # a class inside the function; `get_symbols` would take quadratic time
            names.update(table.get_identifiers())
    return names
