"""The steps that one definition depends on, across the modules of a submission."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from assignment.load.program import Problem
from assignment.load.script import BUILT_IN, Script, Source, Write
from assignment.load.steps import Step
from assignment.load.usage import LOOKS_UP_BY_TEXT
from assignment.load.work import Work

END = 10**9


class Need(NamedTuple):
    script: Script
    name: str
    before: int  # the value that the name has when the step with this index runs
    vital: bool  # the task cannot work without it
    early: bool = False  # it is called while the module loads, not only afterwards


class Slice:
    def __init__(self, work: Work, script: Script, name: str) -> None:
        self.work, self.script, self.name = work, script, name
        self.root = [write.step for write in script.writes(name) if write.binds][-1]
        self.steps: dict[Script, set[Step]] = defaultdict(set, {script: set()})
        self.links: dict[Script, dict[str, str]] = defaultdict(dict)
        self.withheld: dict[Script, dict[str, Problem]] = defaultdict(dict)
        self.out_of_order: set[Script] = set()
        self.broken: Step | None = None
        if self.root.parent:
            message = f"{name} is defined only under a condition, which is false here"
            self.withheld[script][name] = Problem(kind="missing", message=message, at=self.root.at)
        self._last_use = _last_use(script, name, self.root)
        self._waiting = [Need(script, name, END, vital=True)]
        self._seen: set[object] = set()
        self._words: set[str] = set()
        self._open: set[Script] = set()  # modules whose names are reached as attributes or text
        while self._waiting:
            while self._waiting:
                self._meet(self._waiting.pop())
            for module in self._open:
                work.effort.spend(len(self._words))
                reached = (word for word in self._words if module.binders(word))
                self._waiting += [
                    Need(module, word, END, False) for word in reached if self._new(module, word)
                ]

    def _new(self, *key: object) -> bool:
        self.work.effort.spend(1)
        fresh = key not in self._seen
        self._seen.add(key)
        return fresh

    def _meet(self, need: Need) -> None:
        script, name = need.script, need.name
        writes = script.writes(name)
        count = bisect_left(writes, need.before, key=_index)
        for position in range(count - 1, -1, -1):
            write = writes[position]
            if not self._new(write.step, name, need.vital, need.early):
                break
            # A call that may only look at the value is not worth failing the task for.
            sets = write.binds or (
                isinstance(write.step.node, ast.Assign) and not write.step.usage.binds
            )
            self._take(need if sets else need._replace(vital=False), write.step)
            if write.step.certain and name in write.step.usage.binds:
                break
        if count == 0 and self._new(script, name, "unset", need.vital):
            self._unset(need, writes)

    def _unset(self, need: Need, later: list[Write]) -> None:
        """Look further for a name that no step before the one that reads it has set."""
        script, name = need.script, need.name
        self.work.effort.spend(len(script.stars))
        for star in script.stars:
            if name not in BUILT_IN or getattr(star.node, "module", "") in ("torch", "numpy"):
                self._take(need._replace(vital=False), star)
        if name in BUILT_IN:
            return
        if later and later[0].step.chunk.cell.number is not None:
            self.out_of_order.add(script)
            self._waiting.append(need._replace(before=END, vital=False))
        elif not later and (binders := script.binders(name)):
            at = binders[-1].at
            message = (
                f"name {name!r} is not defined: it is set only by code that trains, loads data "
                f"or asks for input ({at}), which checks do not run"
            )
            self.withheld[script][name] = Problem(kind="missing", message=message, at=at)

    def _take(self, need: Need, step: Step) -> None:
        script = need.script
        if step.chunk.problem:
            self.withheld[script][need.name] = step.chunk.problem
            if need.vital and (self.broken is None or self._first(step, self.broken)):
                self.broken = step
            return
        if source := script.sources.get(step):
            self._import(need, source)
        waiting = [(step, need.vital)]
        while waiting:
            step, vital = waiting.pop()
            if not step.heavy and self._new(step, vital, need.early):
                self._keep(script, step, vital, need.early)
                waiting += [(step.parent, vital)] if step.parent else []
                waiting += [(tried, False) for tried in step.tried if not tried.scratch]

    def _first(self, step: Step, other: Step) -> bool:
        def order(each: Step) -> tuple[bool, str, int]:
            return each is not self.root, each.chunk.cell.file, each.index

        return order(step) < order(other)

    def _import(self, need: Need, source: Source) -> None:
        self.links[need.script] |= source.links
        self._open.update(source.scripts)
        if source.script:
            name = need.name if source.name == "*" else source.name
            self._waiting.append(Need(source.script, name, END, need.vital))
            self._waiting.append(Need(source.script, "__all__", END, False))

    def _keep(self, script: Script, step: Step, vital: bool, early: bool) -> None:
        usage = step.usage
        self.steps[script].add(step)
        self._words |= usage.words
        if "*" in usage.spare or usage.calls & LOOKS_UP_BY_TEXT:
            self._open.add(script)
        if source := script.sources.get(step):
            self._import(Need(script, "*", END, False), source)
        for name in usage.reads:
            self._waiting.append(Need(script, name, step.index, vital, name in usage.calls))
        early |= bool(usage.calls & usage.binds)  # a loop may call a function that it defines
        for name in usage.later | usage.spare:
            self._need_later(Need(script, name, END, vital and name in usage.later, early), step)
        for node in usage.imports:
            for alias in node.names:
                if source := self.work.resolve(script.key, node, alias):
                    self._import(Need(script, alias.name, END, False), source)

    def _need_later(self, need: Need, reader: Step) -> None:
        """A name in a function's body means whatever it is when the function is called."""
        writes = need.script.writes(need.name)
        if need.script is self.script:
            need = need._replace(before=self._horizon(need.name, writes))
        self._waiting.append(need)
        earlier: list[int] = []
        if need.early and self._new(need.script, need.name, "every value"):
            earlier = [_index(write) + 1 for write in writes if _index(write) < need.before]
        elif writes and writes[-1].step.kind != "definition" and _index(writes[0]) < reader.index:
            earlier = [reader.index]  # in case the last assignment fails
        self._waiting += [need._replace(before=index, vital=False) for index in earlier]

    def _horizon(self, name: str, writes: list[Write]) -> int:
        """A name that is set again for other code, after the answer's last use, stays as it was."""
        count = bisect_left(writes, self._last_use, key=_index)
        if count == len(writes) or name == self.name:
            return END
        again = writes[count].step
        if count == 0:
            reused = name in BUILT_IN and again.kind != "definition"
        else:
            imported = writes[count - 1].step.kind == "import"
            reused = imported or self.script.last_reader(name) > again.index
        return again.index if reused else END


def _index(write: Write) -> int:
    return write.step.index


def _last_use(script: Script, name: str, root: Step) -> int:
    """The last step that tries the answer out, where that can be told."""
    last = END
    writers = {write.step for write in script.writes(name)}
    for step in script.steps[root.index + 1 :]:
        usage = step.usage
        if step in writers:
            last = END
        elif name in usage.later or name in usage.spare:
            return END
        elif name in usage.reads and usage.calls and not isinstance(step.node, ast.ClassDef):
            last = step.index
    return last
