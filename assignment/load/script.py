"""One module of a submission: what each statement is for, and which of them set each name."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from assignment.load.effort import Effort
from assignment.load.statements import LOOPS, Role, Statement
from assignment.load.stubs import is_stub
from assignment.load.usage import (
    IMPORTS,
    Routine,
    Usage,
    given_value,
    roots_of,
    wholes_of,
)

BUILT_IN = frozenset(dir(builtins))
NEVER_CALLABLE = (ast.Constant, ast.BinOp, ast.JoinedStr, ast.Compare, ast.List, ast.Dict)
COLLECTIONS = (ast.List, ast.Tuple, ast.Dict)
KIT = __name__.partition(".")[0]


@dataclass(frozen=True)
class ImportTarget:
    """Where an import leads within the submission."""

    links: dict[str, str]  # as in `ProgramModule.links`
    scripts: list[Script]  # the modules that it makes available as a whole
    script: Script | None = None  # the module that it takes `name` from
    name: str = ""
    packages: Sequence[Script] = ()  # those around the module, which Python runs first


class Write(NamedTuple):
    statement: Statement
    binds: bool  # otherwise it changes the value in place
    rank: Role  # a write never overrides one of a lower rank


Resolver = Callable[[str, ast.Import | ast.ImportFrom, ast.alias], ImportTarget | None]


class Script:
    def __init__(
        self,
        key: str,
        statements: list[Statement],
        tasks: frozenset[str],
        resolve: Resolver,
        effort: Effort,
    ) -> None:
        self.key, self.statements, self.tasks, self._effort = key, statements, tasks, effort
        self.targets: dict[Statement, ImportTarget] = {}
        self.stars: list[Statement] = []
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        self.readers: dict[str, list[Statement]] = defaultdict(list)
        self.overruled: dict[str, list[Write]] = {}  # what `writes` has left out so far
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._callers: dict[str, list[Statement]] = defaultdict(list)
        self._routines = [routine for each in statements for routine in each.usage.routines]
        self._calling_routines: dict[str, list[str]] = defaultdict(list)
        self._writing_routines: dict[str, list[Routine]] = defaultdict(list)
        self._from_library: set[tuple[Statement, str]] = set()
        self._kit_names: set[str] = set()
        self._trainers: set[str] = set()  # the functions that train, as in `Usage.calls`
        self._writes: dict[tuple[str, bool], list[Write]] = {}
        # Each function that changes an argument, with that argument's place.
        self._slots = {
            (each.called_as, slot) for each in self._routines for slot in each.changed_arguments
        }
        for statement in statements:
            if isinstance(statement.node, IMPORTS) and (alias := statement.alias):
                self._add_import(statement, alias, resolve(key, statement.node, alias))
        self._add_subclassing()
        self._add_indirect_changes()
        self._index()
        self._assign_roles()

    @property
    def file(self) -> str:
        return self.statements[0].chunk.cell.file if self.statements else self.key

    @cached_property
    def import_paths(self) -> dict[Script, list[tuple[Script, Statement]]]:
        """This module and each one that it imports, with the imports that lead there."""
        paths: dict[Script, list[tuple[Script, Statement]]] = {self: []}
        for script in (waiting := [self]):
            self._effort.spend(len(script.targets))
            for statement, target in script.targets.items():
                for helper in filter(None, [*target.scripts, target.script, *target.packages]):
                    if helper not in paths:
                        paths[helper] = [*paths[script], (script, statement)]
                        waiting.append(helper)
        return paths

    def writes(self, name: str, as_run: bool = False) -> list[Write]:
        """The statements that give `name` its value, in order. `as_run` lets experiments do so."""
        if (name, as_run) not in self._writes:
            every = self._every_write(name)
            ranked = list(map(_as_setup, every)) if as_run else every
            writes = self._writes[name, as_run] = list(self._without_overruled(name, ranked))
            if not as_run and len(writes) < len(every):
                kept = {each.statement for each in writes}
                self.overruled[name] = [each for each in every if each.statement not in kept]
        return self._writes[name, as_run]

    def writers(self, name: str) -> set[str]:
        """The functions that set or change a global name, however indirectly."""
        return self.leading_to(filter(None, (it.called_as for it in self._writing_routines[name])))

    def callers(self, callees: Iterable[str]) -> list[Statement]:
        return [each for it in self.leading_to(callees) for each in self._callers.get(it, ())]

    def changers(self, home: Script, name: str) -> list[Statement]:
        """The statements here that change a name of another module, as `config.SIZE = 3` does."""
        found: list[Statement] = []
        for statement, target in self.targets.items():
            self._effort.spend(1)
            by_name = target.script is home and target.name in (name, "*")
            for own in {name} if by_name and target.name == "*" else statement.usage.binds:
                changers = self._changers.get(own, []) if by_name or home in target.scripts else []
                found += [each for each in changers if by_name or name in each.usage.words]
        return found

    def last_binding(self, name: str) -> Statement | None:
        return next((each.statement for each in reversed(self.writes(name)) if each.binds), None)

    def is_from_library(self, statement: Statement | None, name: str) -> bool:
        return (statement, name) in self._from_library

    def leading_to(self, callees: Iterable[str]) -> set[str]:
        """These callees, and the functions that call one of them, however indirectly."""
        return self._closure(callees, self._calling_routines)

    def _closure(self, names: Iterable[str], links: Mapping[str, Collection[str]]) -> set[str]:
        found = set(names)
        waiting = list(found)
        while waiting:
            linked = links.get(waiting.pop(), ())
            self._effort.spend(1 + len(linked))
            waiting += set(linked) - found
            found.update(linked)
        return found

    def _add_import(self, statement: Statement, alias: ast.alias, to: ImportTarget | None) -> None:
        usage = statement.usage
        if alias.name == "*":
            self.stars.append(statement)
            usage.binds = set(to.script.binders) if to and to.script else set()
        if to is None:
            self._from_library |= {(statement, name) for name in usage.binds}
            if (getattr(statement.node, "module", None) or alias.name) == KIT:
                self._kit_names |= usage.binds
            return
        self.targets[statement] = to
        for helper in filter(None, [*to.scripts, to.script]):
            self._effort.spend(len(helper._trainers) + len(helper._slots) + len(usage.binds))
            for callee, slot in list(helper._slots):
                named = usage.binds & {callee} if alias.name == "*" else ()
                named = usage.binds if callee == to.name else named
                self._slots |= {(it, slot) for it in (f".{callee.lstrip('.')}", *named)}
            self._trainers |= {f".{callee.lstrip('.')}" for callee in helper._trainers}
        for name in usage.binds:
            original = name if alias.name == "*" else to.name
            if to.script and original in to.script._trainers:
                self._trainers.add(name)
            if to.script and to.script.is_from_library(to.script.last_binding(original), original):
                self._from_library.add((statement, name))

    def _add_subclassing(self) -> None:
        """A new class changes a base that keeps track of its subclasses."""
        usages = [it.usage for it in self.statements] + [it.usage for it in self._routines]
        asks = any("__subclasses__" in usage.words for usage in usages)
        families: dict[str, tuple[set[str], set[str]]] = {}  # the hooks, and the bases to change
        for statement in self.statements:
            if isinstance(node := statement.node, ast.ClassDef):
                usage = statement.usage
                for hooks, bases in filter(None, map(families.get, roots_of(node.bases))):
                    usage.calls |= hooks
                    usage.changes |= bases
                    families[node.name] = hooks, bases
                hooks = {it.called_as for it in usage.routines} & {".__init_subclass__"}
                if meta := roots_of(it.value for it in node.keywords) - {"ABCMeta", "abc"}:
                    hooks |= meta | {".__new__"}
                if hooks or (asks and node.name not in families):
                    families[node.name] = hooks, {node.name}

    def _add_indirect_changes(self) -> None:
        """Add what statements change through a method, a function's argument or a second name."""
        slots = self._slots
        held: dict[str, set[str]] = {}  # the tasks in a collection, or that a loop takes from one
        part_of: dict[str, set[str]] = {}  # after `sizes = config["sizes"]`, both change together
        for statement in self.statements:
            usage, node = statement.usage, statement.node
            if _sets_names_by_text(statement):
                self.stars.append(statement)
            sets_class = any((callee, "cls") in slots for callee in usage.calls)
            # `Model.parameter_count()` on a line of its own only shows the result.
            usage.changes |= {
                name
                for name in usage.receivers
                if sets_class or self.tasks.isdisjoint([name, *part_of.get(name, ())])
            }
            usage.changes |= {name for *slot, name in usage.arguments if tuple(slot) in slots}
            usage.changes = self._closure(usage.changes, part_of)
            if statement.parent and (owner := _given_attribute(node)):
                usage.changes |= held.get(owner, set())
            value = given_value(node)
            wholes = wholes_of(value)
            tasks = usage.reads & self.tasks if isinstance(value, COLLECTIONS) else set()
            if isinstance(node, ast.For):
                tasks = (usage.reads & self.tasks).union(*(held.get(it, ()) for it in usage.reads))
            held |= dict.fromkeys(usage.binds, tasks)
            part_of |= dict.fromkeys(usage.binds, wholes)

    def _index(self) -> None:
        for statement in self.statements:
            usage = statement.usage
            reads = usage.reads.union(*(routine.usage.reads for routine in usage.routines))
            for index, names in (
                (self.binders, usage.binds),
                (self.readers, reads | (usage.words & self.tasks)),
                (self._changers, usage.changes - usage.binds),
                (self._callers, usage.calls),
            ):
                for name in names:
                    index[name].append(statement)
        for routine in self._routines:
            if routine.called_as:
                for callee in routine.usage.calls:
                    self._calling_routines[callee].append(routine.called_as)
            for name in routine.usage.binds | routine.usage.changes:
                self._writing_routines[name].append(routine)

    def _assign_roles(self) -> None:
        """Training is told by its form: a loop that drives an object, as `loss.backward()` does."""
        drivers = self.leading_to(each.called_as for each in self._routines if each.usage.drives)
        looping = {each.called_as for each in self._routines if each.usage.loops}
        self._trainers = self.leading_to(self._trainers | (looping & drivers))
        answers = self.leading_to(self.tasks)
        answers_in_main = any(
            each.in_main for task in self.tasks for each in self.binders.get(task, ())
        )
        results: dict[str, Role] = {}  # the names that experiments have set
        for statement in self.statements:
            usage, is_loop = statement.usage, isinstance(statement.node, LOOPS)
            # A loop takes the role of its body, and passes it on to every statement in it.
            parts = [usage, *(each.usage for each in statement.inside if is_loop)]
            own = {name for part in parts for name in part.binds} if is_loop else set()
            roles = [self._role(part, answers) for part in parts]
            roles += [results.get(name, Role.CONSTANT) for p in parts for name in p.reads - own]
            if is_loop and any(part.drives or part.calls & drivers for part in parts):
                roles.append(Role.TRAINING)
            if statement.node is None or (statement.in_main and not answers_in_main):
                roles.append(Role.EXPERIMENT)
            if statement.parent:
                roles.append(statement.parent.role)
            statement.role = Role.CONSTANT if statement.declares else max(roles)
            for name in usage.binds - self.tasks:
                results[name] = statement.role if statement.role > Role.SETUP else Role.CONSTANT

    def _role(self, usage: Usage, answers: set[str]) -> Role:
        """The role of a statement, apart from its place and from the results that it reads."""
        passed = {name for _, slot, name in usage.arguments if slot != "self"} - usage.changes
        uses_answer = usage.calls & answers or (passed | usage.words) & self.tasks
        if usage.calls & self._trainers or (uses_answer and usage.reads & self._kit_names):
            return Role.TRAINING
        if usage.calls and uses_answer:
            return Role.EXPERIMENT
        return Role.SETUP if usage.calls else Role.CONSTANT

    def _every_write(self, name: str) -> list[Write]:
        binds = dict.fromkeys(self._changers.get(name, ()), False)
        routines = self._writing_routines.get(name, [])
        for rebinds in (False, True):
            callees = (each.called_as for each in routines if (name in each.usage.binds) == rebinds)
            for callee in self.leading_to(filter(None, callees)):
                binds |= dict.fromkeys(self._callers.get(callee, ()), rebinds)
        binds |= dict.fromkeys(self.binders.get(name, ()), True)
        self._effort.spend(len(binds))
        ordered = sorted(binds, key=lambda statement: statement.index)
        if any(binds[each] and each.node for each in ordered):  # then a broken assignment is prose
            ordered = [each for each in ordered if each.node or each.declares]
        if name in self.tasks:
            ordered = [each for each in ordered if not _spoils_task(each, name)]
        patched = {a for a, b in pairwise(ordered) if not binds[b]}
        return [
            Write(each, binds[each], self._rank(each, name, each in patched)) for each in ordered
        ]

    def _rank(self, statement: Statement, name: str, patched: bool) -> Role:
        if name in self.tasks:
            placeholder = statement.imports_unrenamed or (is_stub(statement.node) and not patched)
            if placeholder:
                return Role.EXPERIMENT
            if statement.declares or name not in statement.usage.binds:
                return Role.SETUP
        if isinstance(statement.node, ast.For) and name in statement.usage.binds:
            return Role.EXPERIMENT
        return max(statement.role, Role.SETUP)

    def _without_overruled(self, name: str, writes: list[Write]) -> Iterator[Write]:
        """Leave out each write of a higher rank than one before it, and changes to its value."""
        best = Role.SETUP if name in BUILT_IN else Role.TRAINING
        changeable = False
        for write in writes:
            statement = write.statement
            if not write.binds:
                if changeable and write.rank <= min(best, Role.EXPERIMENT):
                    yield write
            elif write.rank <= best:
                best, changeable = write.rank, not self.is_from_library(statement, name)
                yield write
            elif statement.certain and not (statement.alias or statement.is_header):
                changeable = False


def _given_attribute(node: ast.stmt | None) -> str | None:
    """`a` for `a.b = c` and for `setattr(a, ...)`."""
    match node:
        case ast.Assign([ast.Attribute(ast.Name(name))]):
            return name
        case ast.Expr(ast.Call(ast.Name("setattr"), [ast.Name(name), *_])):
            return name
    return None


def _sets_names_by_text(statement: Statement) -> bool:
    """Like a star import, `globals().update(settings)` may set any name."""
    calls = statement.usage.calls
    stores = ".update" in calls or isinstance(statement.node, ast.Assign)
    return not statement.usage.binds and ("exec" in calls or ("globals" in calls and stores))


def _as_setup(write: Write) -> Write:
    """An experiment's write as an ordinary one. A stub or a sweep's variable stays as it is."""
    statement = write.statement
    if statement.role is not Role.EXPERIMENT or not statement.node or statement.is_header:
        return write
    return write._replace(rank=Role.SETUP)


def _spoils_task(statement: Statement, name: str) -> bool:
    """Whether it only reuses a task's name, as `Model = Model()` and the note `Model = 0.92` do."""
    if statement.declares:
        return False
    if statement.node is None or statement.role is Role.TRAINING or name in statement.usage.calls:
        return True
    value = getattr(statement.node, "value", None)
    return name in statement.usage.binds and isinstance(value, NEVER_CALLABLE)
