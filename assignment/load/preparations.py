"""The statements that prepare what an answer finds outside Python's names: files and settings."""

from __future__ import annotations

from collections.abc import Iterator

from assignment.load.archives import safe_path
from assignment.load.script import Script
from assignment.load.statements import Role, Statement
from assignment.load.usage import Usage, base_name

MAKES_FOLDER = {"makedirs", ".makedirs", ".mkdir"}
WRITES_FILE = {"w", "wb", "save", "savez", "savetxt", "write_text", "write_bytes"}
JOINS_PATHS = {"Path", ".Path", ".join", "str"}
READS_ENVIRONMENT = {"environ", "getenv"}


def file_makers(script: Script, files: set[str]) -> Iterator[tuple[Statement, bool]]:
    """The setup that makes a folder or one of these files, each with whether that is sure."""
    inside = {path for path in files if safe_path(path) == path}
    writers = _writers(script, set(map(base_name, files)))
    for statement in script.statements:
        makes_folder = bool(statement.usage.calls & MAKES_FOLDER) and not statement.declares
        whole = [statement, *statement.inside] if makes_folder or statement in writers else []
        if all(each.role <= Role.SETUP for each in whole):
            is_sure = makes_folder or bool(statement.usage.files & inside)
            yield from ((each, is_sure) for each in whole)


def environment_setters(script: Script) -> Iterator[Statement]:
    """`os.environ` is the one part of a library in which students keep their own settings."""
    for statement in script.statements:
        usage = statement.usage
        if "environ" in usage.words and "os" in usage.changes and statement.role <= Role.SETUP:
            yield statement


def _writers(script: Script, names: set[str]) -> set[Statement]:
    """The statements that may write files of these names, through variables and calls too."""
    stems = {name.rpartition(".")[0] for name in names}  # `np.save` adds the ending itself
    paths: set[str] = set()

    def names_one(usage: Usage) -> bool:
        return not names.isdisjoint(map(base_name, usage.files))

    def writes(usage: Usage) -> bool:
        is_meant = names_one(usage) or usage.reads & paths or usage.words & stems
        return bool(usage.words & WRITES_FILE and is_meant)

    usages = [statement.usage for statement in script.statements]
    for usage in usages:
        if names_one(usage) or (usage.reads & paths and usage.calls <= JOINS_PATHS):
            paths |= usage.binds
    routines = (routine for usage in usages for routine in usage.routines)
    callers = script.callers(it.called_as for it in routines if it.called_as and writes(it.usage))
    return {*callers, *(each for each in script.statements if writes(each.usage))}
