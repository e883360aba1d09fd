"""Which definition counts, when a submission holds more than one."""

from __future__ import annotations

import ast
import re

from assignment.load.script import Script
from assignment.load.slicing import Slice
from assignment.load.steps import DEFINITIONS
from assignment.load.stubs import is_unfinished
from assignment.load.work import COPY_SUFFIX, Work, stem_of

STARTER = "models"
SIDELINED = re.compile(
    r"(?<![a-z])(old|backup|bak|copy|draft|scratch|te?mp|archive|unused|wip|tests?)(?![a-z])"
)
# Copies that `lab submit` and Jupyter make of the files beside them.
MACHINE_COPY = re.compile(r"-submission( ?\(\d+\))?\.zip/|-checkpoint\.")


def candidates(work: Work, scripts: list[Script], name: str) -> list[Slice]:
    """The different answers to a task, best first. Stubs count only if there is nothing else."""
    homes = dict.fromkeys(_home(script, name) for script in scripts)
    cuts = [Slice(work, script, name) for script in homes if defines(script, name)]
    if len(cuts) < 2:
        return cuts
    if all(map(_untouched, cuts)):  # the longest is the one that the student has begun
        return [min(cuts, key=lambda cut: (-len(_outline(cut.root.node)), _rank(cut)))]
    cuts = [cut for cut in cuts if not _untouched(cut)]
    cuts = [cut for cut in cuts if not MACHINE_COPY.search(cut.script.key)] or cuts
    # A definition that another one builds on is no rival to it.
    cuts = [cut for cut in cuts if not any(_builds_on(each, cut) for each in cuts)] or cuts
    different: dict[object, Slice] = {}
    for cut in sorted(cuts, key=_rank):
        different.setdefault(_meaning(cut), cut)
    return list(different.values())


def _home(script: Script, name: str) -> Script:
    """The script that `name` is imported from, if it is."""
    for write in script.writes(name)[-1:]:
        source = script.sources.get(write.step)
        if source and source.script and script.only_imports(write.step):
            return _home(source.script, name)
    return script


def defines(script: Script, name: str) -> bool:
    writes = script.writes(name)
    # A file that merely imports the answer does not hold it.
    return bool(writes) and not (writes[-1].binds and _borrows(script, name))


def _borrows(script: Script, name: str) -> bool:
    step = script.writes(name)[-1].step
    if step.alias is None:
        return False
    origin = getattr(step.node, "module", None) or ""
    from_torch = origin.partition(".")[0] in ("torch", "torchvision")
    return script.only_imports(step) or not (step in script.sources or from_torch)


def _untouched(cut: Slice) -> bool:
    return cut.script.writes(cut.name)[-1].binds and cut.script.is_stub(cut.root, cut.name)


def _builds_on(cut: Slice, other: Slice) -> bool:
    return cut is not other and other.root in cut.steps.get(other.script, ())


def _rank(cut: Slice) -> tuple[object, ...]:
    script, key = cut.script, cut.script.key
    stem = stem_of(key)
    copy = COPY_SUFFIX.search(stem)
    answered = [
        task
        for task in script.tasks
        if defines(script, task) and not script.is_stub(script.writes(task)[-1].step, task)
    ]
    return (
        bool(SIDELINED.search(key.lower())),
        cut.root.node is None or is_unfinished(cut.root.node),
        ".zip/" in key.lower(),
        stem != STARTER,
        -len(answered),
        key.count("/"),
        -int(copy[1] or copy[2] or 0) if copy else 0,
        cut.root.chunk.cell.number is None,  # a script may be an earlier export of the notebook
        key,
    )


def _meaning(cut: Slice) -> object:
    """Equal for two answers that differ only in layout, comments, docstrings and imports' order."""
    if cut.broken:
        return cut.broken.chunk.python.strip()
    return frozenset(
        tuple(_outline(step.alias or step.node))
        for steps in cut.steps.values()
        for step in steps
        if step.node and step.kind != "header"
    )


def _outline(root: ast.AST | None) -> list[object]:
    outline: list[object] = []
    waiting: list[object] = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, ast.AST):
            outline.append(type(item))
            fields = dict(ast.iter_fields(item))
            if isinstance(item, DEFINITIONS) and ast.get_docstring(item, clean=False) is not None:
                fields["body"] = item.body[1:]
            waiting += fields.values()
        elif isinstance(item, list):
            outline.append(len(item))
            waiting += item
        else:
            outline.append(item)
    return outline
