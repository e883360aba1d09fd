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
from assignment.load.program import Module, Piece, Program
from assignment.load.script import Script
from assignment.load.slicing import Slice
from assignment.load.steps import Step
from assignment.load.usage import FUNCTIONS

MAX_DATA = 16 * MB  # for one task


def program_of(cut: Slice) -> Program:
    name, definition = cut.name, cut.root.at
    if cut.broken:
        chunk = cut.broken.chunk
        return Program(
            name=name, definition=definition, problem=chunk.problem, asides=(chunk.block(),)
        )
    helpers = sorted({*cut.steps, *cut.withheld, *cut.links} - {cut.script}, key=lambda s: s.key)
    strays = list(_strays(cut))
    return Program(
        name=name,
        definition=definition,
        modules={script.key: _module(cut, script) for script in [cut.script, *helpers]},
        data=dict(_data(cut)),
        strays={stray: step.at for stray, step in strays},
        asides=tuple(step.chunk.block() for _, step in strays),
    )


def data_files(cut: Slice) -> dict[str, str]:
    """The submission's files that the code names, by the path at which it will look for them."""
    texts = {text for steps in cut.steps.values() for step in steps for text in step.usage.files}
    files = {}
    for text in sorted(text for text in texts if not CODE_FILE.search(text)):
        base = posixpath.basename(text.replace("\\", "/"))
        if found := cut.work.files_by_name.get(base):
            cut.work.effort.spend(10 * len(found))
            path = safe_path(text) or base
            nearest = min(found, key=lambda file: (_from_home(cut, file) != path, len(file)))
            files[path] = nearest
            files[safe_path(_from_home(cut, nearest)) or path] = nearest
    return files


def _from_home(cut: Slice, path: str) -> str:
    home = posixpath.dirname(cut.work.path_of(cut.script.key))
    return posixpath.relpath(f"/{path}", f"/{home}")


def _data(cut: Slice) -> Iterator[tuple[str, str]]:
    listing, size = cut.work.listing, 0
    for path, file in sorted(data_files(cut).items(), key=lambda item: listing.files[item[1]].size):
        size += listing.files[file].size
        try:
            if size > MAX_DATA:
                raise Unreadable(f"was left out: a task's data may take {size_text(MAX_DATA)}")
            yield path, base64.b64encode(listing.read(file)).decode()
        except Unreadable as error:
            listing.unreadable[file] = str(error)


def _module(cut: Slice, script: Script) -> Module:
    chunks: dict[Chunk, list[Step]] = defaultdict(list)
    for step in sorted(cut.steps[script], key=lambda step: step.index):
        chunks[step.chunk].append(step)
    return Module(
        path=_from_home(cut, cut.work.path_of(script.key)),
        pieces=tuple(_piece(chunk, steps) for chunk, steps in chunks.items()),
        links=dict(sorted(cut.links[script].items())),
        withheld=dict(sorted(cut.withheld[script].items())),
        passes=2 if script in cut.out_of_order else 1,
    )


def _piece(chunk: Chunk, steps: list[Step]) -> Piece:
    block = chunk.block()
    places = [(step.kind, chunk.position(step.alias or step.node)) for step in steps if step.node]
    return Piece(
        block=block,
        python=None if chunk.python == block.source else chunk.python,
        whole=tuple(place for kind, place in places if kind != "header"),
        headers=tuple(place for kind, place in places if kind == "header"),
    )


def _strays(cut: Slice) -> Iterator[tuple[str, Step]]:
    """Methods that lost their indentation, and so became functions after the class."""
    steps = cut.script.steps
    for index in range(cut.root.index + 1, len(steps)):
        step = steps[index]
        if isinstance(step.node, ast.ClassDef):
            return
        if isinstance(step.node, FUNCTIONS) and step not in cut.steps[cut.script]:
            takes_self = [argument.arg for argument in step.node.args.args[:1]] == ["self"]
            if takes_self or "staticmethod" in step.usage.calls:
                yield step.node.name, step
