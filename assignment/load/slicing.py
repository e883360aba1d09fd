"""The statements that one answer needs, across the modules of a submission.

A statement is kept if it sets a name that kept code reads. `Script.writes` has already left out the
experiments that would replace such a name, and `Slice._horizon` leaves out its reuse further down.
"""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from assignment.load.cells import stem_of
from assignment.load.preparations import READS_ENVIRONMENT, environment_setters, file_makers
from assignment.load.program import Problem
from assignment.load.script import BUILT_IN, ImportTarget, Script, Write
from assignment.load.statements import Role, Statement
from assignment.load.submission import SubmissionCode
from assignment.load.usage import IMPORTS, Routine, Usage, base_name
from assignment.load.withheld import defined_under_condition, not_run, reasons_for, skipped_parts

END = 10**9  # the index after every statement
LOOKS_UP_BY_TEXT = {"globals", "vars", "eval", "exec"}

# The highest role that may run for a name, by how surely the checks use that name.
VITAL = Role.TRAINING
LIKELY = Role.EXPERIMENT
UNLIKELY = Role.SETUP
REMOTE = Role.CONSTANT


class Need(NamedTuple):
    """The value that a name has just before the statement with the index `before`."""

    script: Script
    name: str
    before: int
    limit: Role
    called_at: int = END  # if the value is a function, the statement that calls it while loading


class Slice:
    """`root` defines the answer.

    With `as_written`, nothing below `root` changes or replaces the answer, or a name that it uses.
    Only names that have no value by then come from further down.
    With `as_run`, an experiment may replace or change a value, as it did for the student.
    """

    def __init__(
        self,
        code: SubmissionCode,
        script: Script,
        name: str,
        root: Statement,
        as_written: bool = False,
        as_run: bool = False,
    ) -> None:
        self.code, self.script, self.name, self.root = code, script, name, root
        self._as_run = as_run
        self.overrules = False  # whether `as_run` may keep more
        self._until = root.index + 1 if as_written else END
        self.statements: dict[Script, set[Statement]] = defaultdict(set, {script: set()})
        self.links: dict[Script, dict[str, str]] = defaultdict(dict)
        self.withheld: dict[Script, dict[str, Problem]] = defaultdict(dict)
        self.files: set[str] = set()  # strings in the kept code that could be file names
        self.out_of_order: set[Script] = set()
        self._broken: list[Statement] = []  # vital statements that do not parse
        if root.parent:
            self.withheld[script][name] = defined_under_condition(name, root)
        self._last_use = _last_use(script, name, root)
        self._waiting = [Need(script, name, self._until, VITAL)]
        self._waiting += [Need(script, it, END, LIKELY) for it in code.partners.get(name, ())]
        self._seen: set[object] = set()
        self.words = {"forward"}  # the attributes and folders that kept code mentions
        self._methods: dict[str, list[tuple[Need, Statement, Routine]]] = defaultdict(list)
        self._open: set[Script] = set()  # modules whose names are reached as attributes or text
        self._used: list[tuple[Script, str]] = []  # the names that the checks are likely to read
        while self._waiting:
            while self._waiting:
                self._meet(self._waiting.pop())
            self._follow_words()
            self._follow_files()
            self._follow_environment()
        for home, used in self._used:
            self._explain(home, used)

    def first_broken(self) -> Statement | None:
        """The syntax error that costs this task, if there is one."""
        return min(
            self._broken,
            key=lambda each: (each is not self.root, each.chunk.cell.file, each.index),
            default=None,
        )

    def training(self) -> set[Statement]:
        return {it for kept in self.statements.values() for it in kept if it.role is Role.TRAINING}

    def _is_new(self, *key: object) -> bool:
        self.code.effort.spend(1)
        new = key not in self._seen
        self._seen.add(key)
        return new

    def _meet(self, need: Need) -> None:
        """Go back through the writes of a name, as far as one that is sure to set it."""
        script, name = need.script, need.name
        writes = script.writes(name, self._as_run)
        if need.limit >= LIKELY and self._is_new(script, name, "used"):
            self._used.append((script, name))
            if name in script.overruled:
                self.overrules |= len(script.writes(name, as_run=True)) > len(writes)
            self._keep_other_writers(script, name)
        count = bisect_left(writes, need.before, key=_index)
        if count == 0 and self._is_new(script, name, need.limit):
            self._look_further(need, writes)
        rank, is_set = Role.TRAINING, False
        for position in range(count - 1, -1, -1):
            write = writes[position]
            statement, usage = write.statement, write.statement.usage
            if write.rank > rank:
                break
            if not self._is_new(statement, name, need.limit, need.called_at, is_set):
                break
            if not is_set:
                # A call that may only look at the value is not worth failing the task for.
                assigns = isinstance(statement.node, ast.Assign) and not usage.binds
                sets = write.binds or (assigns and name in usage.reads)
                self._take(need if sets else _at_most(need, LIKELY), statement)
            elif not usage.calls or all(self._is_library(script, each) for each in usage.reads):
                self._take(_at_most(need, UNLIKELY), statement)
            rank = write.rank if write.binds else rank
            if statement.certain and name in usage.binds:
                if statement.declares or statement.is_header or not usage.reads:
                    break
                is_set = True  # but it may fail, so keep the earlier values that cost little

    def _explain(self, script: Script, name: str) -> None:
        reasons = reasons_for(script, name, self._as_run)
        for key, problem in (*reasons, *skipped_parts(script, name, self.words)):
            self.withheld[script].setdefault(key, problem)

    def _keep_other_writers(self, home: Script, name: str) -> None:
        """Keep what other modules do to a name, such as filling a helper's registry."""
        paths = self.script.import_paths
        if len(paths) == 1 or (self._is_library(home, name) and name in home.binders):
            return
        writers = home.writers(name)
        callees = writers | {f".{each.lstrip('.')}" for each in writers}
        for script, path in paths.items():
            if script is home:
                continue
            until = self._until if script is self.script else END
            changers = [each for each in script.changers(home, name) if each.index < until]
            callers = script.callers(callees)
            self.code.effort.spend(1 + len(callers))
            for statement in (*changers, *callers):
                if statement.role > Role.SETUP and not self._as_run:
                    self.overrules |= statement.role is Role.EXPERIMENT
                elif statement.role < Role.TRAINING:
                    for importer, each in [*path, (script, statement)]:
                        self._keep(Need(importer, "", END, LIKELY), each)

    def _is_library(self, script: Script, name: str) -> bool:
        binding = script.last_binding(name)
        return binding is None or script.is_from_library(binding, name)

    def _look_further(self, need: Need, later: list[Write]) -> None:
        """Look in star imports and later cells for a name that nothing above has set."""
        script = need.script
        self.code.effort.spend(len(script.stars))
        for star in script.stars:
            if need.name not in BUILT_IN or getattr(star.node, "module", "") in ("torch", "numpy"):
                self._take(_at_most(need, LIKELY), star)
        if later and need.name not in BUILT_IN and later[0].statement.chunk.cell.number:
            self.out_of_order.add(script)
            self._waiting.append(_at_most(need, LIKELY)._replace(before=END))

    def _take(self, need: Need, statement: Statement) -> None:
        script = need.script
        if problem := statement.chunk.problem:
            self.withheld[script][need.name] = problem
            self._broken += [statement] if need.limit is VITAL else []
        elif statement.role > need.limit and not statement.is_header:
            self.withheld[script].setdefault(need.name, not_run(need.name, statement))
        else:
            if target := self._target(script, statement):
                self._import(need, target)
            self._keep(need, statement)

    def _target(self, script: Script, statement: Statement) -> ImportTarget | None:
        """An import that goes round in a circle can be followed only now that all are read."""
        target, node, alias = script.targets.get(statement), statement.node, statement.alias
        if target and not (target.script or target.scripts) and isinstance(node, IMPORTS):
            return self.code.resolve(script.key, node, alias) if alias else None
        return target

    def _import(self, need: Need, target: ImportTarget) -> None:
        self.links[need.script] |= target.links
        self._open.update(target.scripts)
        if target.script:
            name = need.name if target.name == "*" else target.name
            self._waiting.append(Need(target.script, name, END, need.limit))
            self._waiting.append(Need(target.script, "__all__", END, UNLIKELY))

    def _keep(self, need: Need, first: Statement) -> None:
        """Keep a statement and the blocks around it, and ask for all that they read."""
        script, waiting = need.script, [(first, need.limit)]
        while waiting:
            statement, limit = waiting.pop()
            usage = statement.usage
            called_at = (
                statement.index if usage.calls and not statement.declares else need.called_at
            )
            if not self._is_new(statement, limit, called_at):
                continue
            self.statements[script].add(statement)
            waiting += [(statement.parent, limit)] if statement.parent else []
            waiting += [(each, min(limit, LIKELY)) for each in _deciding(statement)]
            if target := self._target(script, statement):
                self._import(Need(script, "*", END, LIKELY), target)
            self._note(script, usage, limit)
            # In a loop, a later line sets the value that the next round reads.
            loops = list(statement.loops())
            before = (
                loops[-1].inside[-1].index + 1 if loops and loops[-1].inside else statement.index
            )
            for name in usage.reads.difference(*(loop.usage.binds for loop in loops)):
                caller = statement.index if name in usage.calls else called_at
                self._waiting.append(Need(script, name, before, limit, caller))
            for routine in usage.routines:
                self._keep_routine(Need(script, "", END, limit, called_at), statement, routine)

    def _keep_routine(self, need: Need, statement: Statement, routine: Routine) -> None:
        """A name in a function's body means whatever it is when the function is called."""
        script, method = need.script, routine.method
        needs = [
            need._replace(name=name, before=self._horizon(script, name, statement))
            for name in routine.usage.reads
        ]
        for name in routine.usage.reads if need.called_at != END else ():
            if (writes := script.writes(name, self._as_run)) and _index(writes[0]) < need.called_at:
                needs.append(need._replace(name=name, before=need.called_at))
        self.code.effort.spend(len(needs))
        limit = need.limit
        if method and not method.name.startswith("__") and method.name not in self.words:
            self._methods[method.name].append((need, statement, routine))
            limit = min(limit, _limit_if_unmentioned(routine))
        self._note(script, routine.usage, limit)
        self._waiting += [_at_most(each, limit) for each in needs]

    def _note(self, script: Script, usage: Usage, limit: Role) -> None:
        """Take note of the attributes, files, annotations and inner imports of kept code."""
        self.words |= usage.words
        self.files |= usage.files if limit >= LIKELY else set()
        self._waiting += [Need(script, name, END, REMOTE) for name in usage.annotations]
        if usage.calls & LOOKS_UP_BY_TEXT or ("sys" in usage.reads and "modules" in usage.words):
            self._open.add(script)
        for node in usage.imports:
            for alias in node.names:
                if target := self.code.resolve(script.key, node, alias):
                    self._import(Need(script, alias.name, END, min(limit, LIKELY)), target)

    def _follow_words(self) -> None:
        """Follow the methods, and the names in other modules, that kept code has mentioned."""
        self.code.effort.spend(len(self._methods) + len(self._open) * len(self.words))
        for word in self.words.intersection(self._methods):
            for call in self._methods.pop(word):
                self._keep_routine(*call)
        for script in list(self._open):
            for word in self.words.intersection(script.binders):
                if self._is_new(script, word):
                    self._waiting.append(Need(script, word, END, LIKELY))
            # After a package's `from .sizes import WIDTH`, its attribute `sizes` is that module.
            for statement, target in script.targets.items():
                inner = target.script
                if inner and stem_of(inner.key) in self.words and inner not in self._open:
                    self._open.add(inner)
                    self._keep(Need(script, "", END, LIKELY), statement)

    def _follow_files(self) -> None:
        """Let the setup make the files and folders that kept code names, if none was handed in.

        A line that only may write such a file could be slow or harmful, so it needs `as_run`.
        """
        new = {it for it in self.files if self._is_new("file", it)}
        absent = {it for it in new if base_name(it) not in self.code.files_by_name}
        self.code.effort.spend(len(self.script.statements) if absent else 0)
        for statement, is_sure in file_makers(self.script, absent) if absent else ():
            if is_sure or self._as_run:
                self._keep(Need(self.script, "", END, UNLIKELY), statement)
            else:
                self.overrules = True

    def _follow_environment(self) -> None:
        if self.words & READS_ENVIRONMENT and self._is_new("environment"):
            self.code.effort.spend(len(self.script.statements))
            for statement in environment_setters(self.script):
                if statement.index < self._until:
                    self._keep(Need(self.script, "", END, UNLIKELY), statement)

    def _horizon(self, script: Script, name: str, reader: Statement) -> int:
        """The index from which `name` belongs to other code, and no longer to the answer."""
        if script is not self.script:
            return END
        writes = script.writes(name, self._as_run)
        if name == self.name or (self._until != END and writes and _index(writes[0]) < self._until):
            return self._until
        start = bisect_left(writes, max(reader.index, self.root.index) + 1, key=_index)
        self.code.effort.spend(len(writes))
        held = next((each.statement for each in reversed(writes[:start]) if each.binds), None)
        for statement, binds, _ in writes[start:]:
            if not binds or (held and name in statement.usage.reads and not held.alias):
                continue
            unused_since = statement.index > self._last_use
            if script.is_from_library(held, name) if held else name in BUILT_IN:
                if not statement.declares or (held and unused_since):
                    return statement.index
            elif held and unused_since and script.readers[name][-1].index > statement.index:
                return statement.index
            held = statement if held or statement.certain else None
        return END


def _index(write: Write) -> int:
    return write.statement.index


def _at_most(need: Need, limit: Role) -> Need:
    return need._replace(limit=min(need.limit, limit))


def _limit_if_unmentioned(routine: Routine) -> Role:
    """How far to go for a method that the answer never calls, though a check or torch may."""
    assert routine.method
    parameters = [each.arg for each in routine.method.args.args]
    if routine.method.decorator_list or parameters[:1] != ["self"]:
        return LIKELY
    # A student's own `evaluate` or `plot` must not make the checks load a data set.
    return REMOTE if routine.usage.loops or routine.usage.drives else UNLIKELY


def _deciding(header: Statement) -> list[Statement]:
    """The statements in a block that decide how it ends, and so must run whenever it does."""
    if isinstance(header.node, ast.While):
        return header.inside
    if isinstance(header.node, ast.Try):
        return [each for each in header.inside if each.role <= Role.SETUP]
    if isinstance(header.node, ast.For) and header.role < Role.TRAINING:
        return [each for each in header.inside if isinstance(each.node, (ast.Break, ast.Continue))]
    return []


def _last_use(script: Script, name: str, root: Statement) -> int:
    """The index of the last statement that tries the answer out, or else of the end of its cell."""
    users, last = script.leading_to([name]), -1
    for statement in script.statements[root.index + 1 :]:
        usage = statement.usage
        if not users.isdisjoint(usage.reads | usage.calls | usage.words):
            if statement.declares or not usage.calls:
                users |= usage.binds  # a subclass, or a list of models
            else:
                last = statement.index
    if last < 0:
        last = max(each.index for each in script.statements if each.chunk.cell is root.chunk.cell)
    return max(last, _index(script.writes(name)[-1]))
