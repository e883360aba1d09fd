"""One module of a submission: which of its steps set each name, and which must never run."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from assignment.load.effort import Effort
from assignment.load.steps import Step
from assignment.load.stubs import is_stub
from assignment.load.usage import Routine, root_of, usage_of

# Calls that mark a statement as training, fetching data, or waiting for a person.
HEAVY_ANYWHERE = (
    *("DataLoader", "MNIST", "FashionMNIST", "CIFAR10", "CIFAR100", "ImageFolder"),
    *("load_dataset", "fetch_openml", "urlretrieve", "urlopen", "getpass", "sleep"),
)
HEAVY = {
    *HEAVY_ANYWHERE,
    *(f".{name}" for name in HEAVY_ANYWHERE),
    *("input", "breakpoint", ".backward", ".fit", ".mount", ".upload"),
}
BUILT_IN = frozenset(dir(builtins))
NEVER_CALLABLE = (ast.Constant, ast.BinOp, ast.JoinedStr, ast.Compare, ast.List, ast.Dict)


@dataclass(frozen=True)
class Source:
    """Where an import leads within the submission."""

    links: dict[str, str]  # as in `Module.links`
    scripts: list[Script]  # the modules that it makes available as a whole
    script: Script | None = None  # the module that it takes `name` from
    name: str = ""


@dataclass(frozen=True)
class Write:
    step: Step
    binds: bool  # otherwise it changes the value in place


Resolver = Callable[[str, ast.Import | ast.ImportFrom, ast.alias], Source | None]


class Script:
    def __init__(
        self, key: str, steps: list[Step], tasks: Collection[str], resolve: Resolver, effort: Effort
    ) -> None:
        self.key, self.steps, self.tasks = key, steps, tasks
        self._effort = effort
        self.sources: dict[Step, Source] = {}
        self.stars: list[Step] = []
        self.heavy_calls = set(HEAVY)
        self._binders: dict[str, list[Step]] = defaultdict(list)
        self._changers: dict[str, list[Step]] = defaultdict(list)
        self._callers: dict[str, list[Step]] = defaultdict(list)
        self._routines = [routine for step in steps for routine in step.usage.routines]
        self._called_by: dict[str, list[str]] = defaultdict(list)
        self._touched_by: dict[str, list[Routine]] = defaultdict(list)
        self._writes: dict[str, list[Write]] = {}
        self._library: set[tuple[Step, str]] = set()
        for step in steps:
            if isinstance(step.node, (ast.Import, ast.ImportFrom)) and step.alias:
                self._follow(step, step.alias, resolve(key, step.node, step.alias))
        self._index()
        self.heavy_calls = self._reaching(self.heavy_calls)
        self._mark()

    @property
    def file(self) -> str:
        return self.steps[0].chunk.cell.file if self.steps else self.key

    def names(self) -> set[str]:
        return set(self._binders)

    def binders(self, name: str) -> list[Step]:
        return self._binders.get(name, [])

    def writes(self, name: str) -> list[Write]:
        """The steps that give `name` its value, in order, less those that only borrow the name."""
        if name not in self._writes:
            self._writes[name] = list(self._worthwhile(name))
        return self._writes[name]

    def last_reader(self, name: str) -> int:
        return self._last_readers.get(name, -1)

    @cached_property
    def _last_readers(self) -> dict[str, int]:
        return {
            name: step.index
            for step in self.steps
            for name in step.usage.reads | step.usage.later | step.usage.spare
        }

    def is_library(self, name: str) -> bool:
        binders = [write.step for write in self.writes(name) if write.binds]
        return bool(binders) and (binders[-1], name) in self._library

    def _follow(self, step: Step, alias: ast.alias, source: Source | None) -> None:
        if alias.name == "*":
            self.stars.append(step)
            step.usage.binds = source.script.names() if source and source.script else set()
        if source is None:
            self._library |= {(step, name) for name in step.usage.binds}
            return
        self.sources[step] = source
        for helper in filter(None, [*source.scripts, source.script]):
            self._effort.spend(len(helper.heavy_calls) + len(step.usage.binds))
        for helper in source.scripts:
            self.heavy_calls |= {f".{call.lstrip('.')}" for call in helper.heavy_calls - HEAVY}
        if helper_script := source.script:
            self.heavy_calls |= {call for call in helper_script.heavy_calls if call[:1] == "."}
            for name in step.usage.binds:
                original = name if alias.name == "*" else source.name
                if original in helper_script.heavy_calls:
                    self.heavy_calls.add(name)
                if helper_script.is_library(original):
                    self._library.add((step, name))

    def _index(self) -> None:
        changing = {(each.name, slot) for each in self._routines for slot in each.changed_arguments}
        parts: dict[str, str] = {}  # after `sizes = config["sizes"]`, to change one changes both
        for step in self.steps:
            usage, value = step.usage, getattr(step.node, "value", None)
            if isinstance(step.node, ast.Expr) and all(
                (c, "cls") not in changing for c in usage.calls
            ):
                usage.changes -= _asked(value).intersection(self.tasks)
            usage.changes |= {name for *slot, name in usage.handed if tuple(slot) in changing}
            usage.changes |= {parts[name] for name in usage.changes if name in parts}
            for name in usage.binds:
                parts.pop(name, None)
            if value and (whole := root_of(value)):
                parts |= dict.fromkeys(usage.binds, whole)
            for index, names in (
                (self._binders, usage.binds),
                (self._changers, usage.changes - usage.binds),
                (self._callers, usage.calls),
            ):
                for name in names:
                    index[name].append(step)
        for routine in self._routines:
            for callee in routine.calls:
                self._called_by[callee].append(routine.name)
            for name in routine.binds | routine.changes:
                self._touched_by[name].append(routine)

    def _reaching(self, calls: Iterable[str]) -> set[str]:
        """These calls, and the functions that lead to one of them."""
        found = set(calls)
        waiting = list(found)
        while waiting:
            every = self._called_by.get(waiting.pop(), ())
            self._effort.spend(1 + len(every))
            callers = set(every) - found
            found |= callers
            waiting += callers
        return found

    def _mark(self) -> None:
        tries_out = self._reaching(self.tasks)
        answers_in_main = any(step.in_main for name in self.tasks for step in self.binders(name))
        results: set[str] = set()  # names that hold what an experiment left behind
        values: set[str] = set()  # names that are assigned, unlike `torch` in `torch.save(...)`
        for step in self.steps:
            usage = step.usage
            if step.kind in ("definition", "import"):
                results -= usage.binds
                values -= usage.binds
                continue
            parent = step.parent
            trains = any(callee.lstrip(".") == "train" for callee, _, _ in usage.handed)
            step.heavy = bool(trains or usage.calls & self.heavy_calls or (parent and parent.heavy))
            step.scratch = bool(
                step.heavy
                or step.node is None
                or usage.calls & tries_out
                or (usage.reads - usage.changes) & results
                or (step.in_main and not answers_in_main)
                or (parent and parent.scratch)
            )
            values |= usage.binds
            if step.scratch:
                results |= (usage.binds | (usage.changes & values)).difference(self.tasks)
            else:
                results -= usage.binds

    def _every_write(self, name: str) -> list[Write]:
        writes = {step: Write(step, False) for step in self._changers.get(name, ())}
        routines = self._touched_by.get(name, [])
        for binds in (False, True):
            callees = (each.name for each in routines if (name in each.binds) == binds)
            for callee in self._reaching(callees):
                writes |= {step: Write(step, binds) for step in self._callers.get(callee, ())}
        writes |= {step: Write(step, True) for step in self.binders(name)}
        self._effort.spend(len(writes))
        return sorted(writes.values(), key=lambda write: write.step.index)

    def _worthwhile(self, name: str) -> Iterable[Write]:
        writes = [write for write in self._every_write(name) if not write.step.heavy]
        if any(write.binds and write.step.node for write in writes):  # then a broken one is prose
            writes = [each for each in writes if each.step.node or each.step.kind == "definition"]
        settled = name in BUILT_IN  # something other than an experiment has set the name
        owner: Step | None = None  # the step whose value later changes apply to, if they count
        for position, write in enumerate(writes):
            step = write.step
            if not write.binds:
                if owner and (not step.scratch or owner.scratch):
                    yield write
                continue
            patched = any(not each.binds for each in writes[position + 1 : position + 2])
            casual = self._is_casual(step, name) or (self.is_stub(step, name) and not patched)
            if (casual and settled) or self._spoils_task(step, name):
                owner = owner if step.kind in ("loop", "import") else None
                continue
            settled |= not casual
            owner = None if (step, name) in self._library else step
            yield write

    def is_stub(self, step: Step, name: str) -> bool:
        return name in self.tasks and is_stub(step.node)

    def _is_casual(self, step: Step, name: str) -> bool:
        if isinstance(step.node, ast.For) and name in usage_of([step.node.target]).binds:
            return True
        return step.scratch or (name in self.tasks and self.only_imports(step))

    def only_imports(self, step: Step) -> bool:
        """Whether a step brings a name in from elsewhere without renaming it."""
        return step.alias is not None and step.alias.asname in (None, step.alias.name)

    def _spoils_task(self, step: Step, name: str) -> bool:
        """Such as `Model = Model()`, or the note `Model = 0.92`."""
        if name not in self.tasks or step.kind != "plain":
            return False
        value = getattr(step.node, "value", None)
        return step.node is None or isinstance(value, NEVER_CALLABLE) or name in step.usage.calls


def _asked(call: ast.expr | None) -> set[str]:
    """`Model` for `Model.parameter_count()`, which a notebook calls to show the result."""
    owner = getattr(getattr(call, "func", None), "value", None)
    return {owner.id} if isinstance(owner, ast.Name) else set()
