"""The order in which a task's definitions are graded, when a submission holds more than one."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from assignment.load.archives import is_zipped
from assignment.load.cells import COPY_SUFFIX, stem_of
from assignment.load.script import Script
from assignment.load.slicing import Slice
from assignment.load.statements import Statement
from assignment.load.stubs import is_stub, is_unfinished
from assignment.load.submission import SubmissionCode
from assignment.load.usage import DEFINITIONS

STARTER = "models"
SIDELINED = re.compile(
    r"(?<![a-z])(old|backup|bak|copy|draft|scratch|te?mp|archive|unused|wip|tests?)(?![a-z])"
)
# Copies that `lab submit` and Jupyter make of the files beside them.
MACHINE_COPY = re.compile(r"-submission( ?\(\d+\))?\.zip/|-checkpoint\.")
MOST_COMPARED = 40  # versions of one task, of which many may be equal


def candidates(code: SubmissionCode, scripts: list[Script], name: str) -> list[Slice]:
    """Each file's last answer, likeliest first. Stubs count only if there is nothing else."""
    homes = dict.fromkeys(_home(script, name) for script in scripts)
    roots = {script: _definition(script, name) for script in homes}
    cuts = [Slice(code, script, name, root) for script, root in roots.items() if root]
    if len(cuts) < 2:
        return cuts
    answered = [cut for cut in cuts if _is_answered(cut.script, name)]
    if not answered:  # the longest stub is the one that the student has begun
        return [min(cuts, key=lambda cut: (-len(_outline(cut.root.node)), _rank(cut)))]
    cuts = [cut for cut in answered if not MACHINE_COPY.search(cut.script.key)] or answered
    # A definition that another one builds on is no rival to it.
    cuts = [cut for cut in cuts if not any(_builds_on(each, cut) for each in cuts)] or cuts
    different: dict[object, Slice] = {}
    for cut in sorted(cuts, key=_rank):
        different.setdefault(_meaning(cut), cut)
    return list(different.values())


def other_versions(cuts: list[Slice]) -> Iterator[Slice]:
    """What else may be the answer, if the first of the `candidates` loses points.

    The files take turns, so that many experiments in one of them cannot hide another.
    """
    first, *rest = cuts
    by_file = [_variants(first), *(chain([cut], _variants(cut)) for cut in rest)]
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_file)))
    known: list[object] = []
    for cut in islice(in_turn, MOST_COMPARED):
        known = known or [_meaning(first)]  # most answers have no other version, and skip this
        if not cut.first_broken() and (meaning := _meaning(cut)) not in known:
            known.append(meaning)
            yield cut


def _variants(cut: Slice) -> Iterator[Slice]:
    """A file's other definitions, and then its last one with the values that other code sets."""
    yield from _as_written(cut)
    if cut.overrules:
        as_run = Slice(cut.code, cut.script, cut.name, cut.root, as_run=True)
        if as_run.training() <= cut.training():
            yield as_run
    yield from _as_imported(cut)


def _as_imported(cut: Slice) -> Iterator[Slice]:
    """The answer as a notebook or a main script has it, if that changes it or its settings."""
    for script in cut.code.importers_of(cut.script):
        root = script.last_binding(cut.name)
        if root and script is not cut.script and _home(script, cut.name) is cut.script:
            imported = Slice(cut.code, script, cut.name, root)
            added = (
                kept - cut.statements.get(it, set()) for it, kept in imported.statements.items()
            )
            changes = any(not statement.alias for statement in chain.from_iterable(added))
            if changes and imported.training() <= cut.training():
                yield imported


def _as_written(cut: Slice) -> Iterator[Slice]:
    """A file's definitions, each without the changes that are made further down.

    The top one comes first, as it is in the starter code's place. Then come the latest ones.
    """
    script, name = cut.script, cut.name
    roots = [
        statement
        for statement, binds, _ in script.writes(name)
        if binds and statement.node and not (statement.alias or is_stub(statement.node))
    ]
    is_changed_later = any(each.index > cut.root.index for each in cut.statements[script])
    for root in roots[:1] + roots[:0:-1]:
        if root is not cut.root or is_changed_later:
            yield Slice(cut.code, script, name, root, as_written=True)


def _home(script: Script, name: str) -> Script:
    """The script that `name` is imported from, if it is."""
    binding = script.last_binding(name)
    target = script.targets.get(binding) if binding and binding.imports_unrenamed else None
    return _home(target.script, name) if target and target.script else script


def _definition(script: Script, name: str) -> Statement | None:
    """The statement that defines an answer. A file that merely imports it does not hold it."""
    binding = script.last_binding(name)
    if binding is None or binding.alias is None or not script.writes(name)[-1].binds:
        return binding
    origin = getattr(binding.node, "module", None) or ""
    is_own = binding in script.targets and script.targets[binding].links
    known = is_own or origin.partition(".")[0] in ("torch", "torchvision")
    return binding if known and not binding.imports_unrenamed else None


def _is_answered(script: Script, name: str) -> bool:
    return bool(_definition(script, name)) and not is_stub(script.writes(name)[-1].statement.node)


def _builds_on(cut: Slice, other: Slice) -> bool:
    return cut is not other and other.root in cut.statements.get(other.script, ())


def _rank(cut: Slice) -> tuple[object, ...]:
    script, key = cut.script, cut.script.key
    stem = stem_of(key)
    copy = COPY_SUFFIX.search(stem)
    return (
        bool(SIDELINED.search(key.lower())),
        cut.root.node is None or is_unfinished(cut.root.node),
        is_zipped(key),
        stem != STARTER,
        -sum(_is_answered(script, task) for task in script.tasks),
        key.count("/"),
        -int(copy[1] or copy[2] or 0) if copy else 0,
        cut.root.chunk.cell.number is None,  # a script may be an earlier export of the notebook
        key,
    )


def _meaning(cut: Slice) -> object:
    """Equal for two answers that differ only in layout, comments, docstrings and imports' order."""
    if broken := cut.first_broken():
        return broken.chunk.python.strip()
    return frozenset(
        tuple(_outline(statement.alias or statement.node))
        for statements in cut.statements.values()
        for statement in statements
        if statement.node and not statement.is_header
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
