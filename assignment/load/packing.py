"""A slice written down as a Program, with the data files that its code names."""

from __future__ import annotations

import ast
import base64
import posixpath
from collections import defaultdict
from collections.abc import Iterator

from assignment.load.archives import MB, Unreadable, safe_path, size_text
from assignment.load.cells import CODE_FILE
from assignment.load.chunks import Chunk
from assignment.load.program import Piece, Program, ProgramModule
from assignment.load.script import Script
from assignment.load.slicing import Slice
from assignment.load.statements import Statement
from assignment.load.tampering import find_tampering
from assignment.load.usage import FUNCTIONS, base_name

MAX_DATA = 16 * MB  # for one task


def program_of(cut: Slice) -> Program:
    name, definition = cut.name, cut.root.at
    if broken := cut.first_broken():
        chunk = broken.chunk
        return Program(
            name=name, definition=definition, problem=chunk.problem, asides=(chunk.block(),)
        )
    helpers = sorted(
        {*cut.statements, *cut.withheld, *cut.links} - {cut.script}, key=lambda s: s.key
    )
    strays = list(_strays(cut))
    program = Program(
        name=name,
        definition=definition,
        modules={script.key: _module(cut, script) for script in [cut.script, *helpers]},
        data=dict(_data(cut)),
        support=cut.code.packed_support,
        strays={stray: statement.at for stray, statement in strays},
        asides=tuple(statement.chunk.block() for _, statement in strays),
    )
    return program.replace(problem=problem) if (problem := find_tampering(program)) else program


def data_files(cut: Slice) -> dict[str, str]:
    """The submission's files that the code names, by the path at which it will look for them."""
    files: dict[str, str] = {}
    for text in sorted(text for text in cut.files if not CODE_FILE.search(text)):
        base = base_name(text)
        if found := cut.code.files_by_name.get(base):
            cut.code.effort.spend(10 * len(found))
            path = safe_path(text) or base
            nearest = min(found, key=lambda file: (_from_home(cut, file) != path, len(file)))
            paths = path, safe_path(_from_home(cut, nearest)) or path
            if cut.code.support.keys().isdisjoint(paths):  # or else staff's copy is there
                files |= dict.fromkeys(paths, nearest)
            # The code may put a path together from its folders, as in `Path("a") / "b" / name`.
            for file in found if path == base else ():
                own = safe_path(_from_home(cut, file))
                is_named = own and cut.words.issuperset(own.split("/")[:-1])
                if own and is_named and own not in cut.code.support:
                    files[own] = file
    return files


def _from_home(cut: Slice, path: str) -> str:
    home = posixpath.dirname(cut.code.path_of(cut.script.key))
    return posixpath.relpath(f"/{path}", f"/{home}")


def _data(cut: Slice) -> Iterator[tuple[str, str]]:
    listing, size = cut.code.listing, 0
    for path, file in sorted(data_files(cut).items(), key=lambda item: listing.files[item[1]].size):
        size += listing.files[file].size
        try:
            if size > MAX_DATA:
                raise Unreadable(f"was left out: a task's data may take {size_text(MAX_DATA)}")
            yield path, base64.b64encode(listing.read(file)).decode()
        except Unreadable as error:
            listing.unreadable[file] = str(error)


def _module(cut: Slice, script: Script) -> ProgramModule:
    chunks: dict[Chunk, list[Statement]] = defaultdict(list)
    for statement in sorted(cut.statements[script], key=lambda statement: statement.index):
        chunks[statement.chunk].append(statement)
    return ProgramModule(
        path=_from_home(cut, cut.code.path_of(script.key)),
        pieces=tuple(_piece(chunk, statements) for chunk, statements in chunks.items()),
        links=dict(sorted(cut.links[script].items())),
        withheld=dict(sorted(cut.withheld[script].items())),
        passes=2 if script in cut.out_of_order else 1,
    )


def _piece(chunk: Chunk, statements: list[Statement]) -> Piece:
    block = chunk.block()
    places = {chunk.position(each.alias or each.node): each for each in statements if each.node}
    return Piece(
        block=block,
        python=None if chunk.python == block.source else chunk.python,
        whole=tuple(place for place, each in places.items() if not each.is_header),
        headers=tuple(place for place, each in places.items() if each.is_header),
    )


def _strays(cut: Slice) -> Iterator[tuple[str, Statement]]:
    """Methods that lost their indentation, and so became functions after the class."""
    statements = cut.script.statements
    for index in range(cut.root.index + 1, len(statements)):
        statement = statements[index]
        if isinstance(statement.node, ast.ClassDef):
            return
        if isinstance(statement.node, FUNCTIONS) and statement not in cut.statements[cut.script]:
            takes_self = [argument.arg for argument in statement.node.args.args[:1]] == ["self"]
            if takes_self or "staticmethod" in statement.usage.calls:
                yield statement.node.name, statement
