"""A submission's scripts, each read at most once, and the imports between them."""

from __future__ import annotations

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import dropwhile
from operator import not_
from pathlib import Path

from assignment.errors import UserError
from assignment.load.archives import Unreadable
from assignment.load.cells import (
    CODE_FILE,
    COPY_SUFFIX,
    MAX_CODE,
    Cell,
    module_name,
    read_cells,
    read_text_cells,
)
from assignment.load.chunks import chunks_of
from assignment.load.effort import Effort
from assignment.load.listing import Listing
from assignment.load.script import ImportTarget, Script
from assignment.load.statements import statements_of
from assignment.load.support import SupportFiles, is_unchanged, original_of, packed, top_modules
from assignment.load.tree import is_zip
from assignment.spec.records import Block, Location

MAX_SCRIPTS = 100  # that name a task or are imported
MAX_PARSED = 2 * MAX_CODE
LIBRARIES = {"torch", "torchvision", "numpy", *sys.stdlib_module_names}
SETS_FLOAT64 = re.compile(
    r"^[^#\n]{0,200}set_default_(dtype|tensor_type)\((?![\w.'\" ]{0,30}(32|16|Float|float\)))",
    re.MULTILINE,
)


class SubmissionCode:
    """`partners` has, for a task, the other tasks that its checks call."""

    def __init__(
        self,
        path: Path,
        tasks: Sequence[str],
        support: SupportFiles,
        partners: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        if not path.exists():
            raise UserError(f"there is no file or folder {path}")
        self.tasks, self.support, self.partners = frozenset(tasks), support, partners or {}
        self.support_modules, self.packed_support = top_modules(support), packed(support)
        self.listing = Listing.of(path)
        self._alone = not path.is_dir() and not is_zip(path.name)
        self.handed_in = list(self.listing.files)
        self.code_files = list(filter(CODE_FILE.search, self.handed_in))
        for name in support if self._alone else ():
            if (beside := path.parent / name).is_file():
                self.listing.add_file(name, beside.stat().st_size)
        self._at_hand = list(self.listing.files)  # without the other neighbours of a single file
        self._cells: dict[str, list[Cell]] = {}
        self._written: dict[str, str] = {}  # the paths of modules made with `%%writefile`, by key
        self._scripts: dict[str, Script | None] = {}
        self._parsed = 0
        self.effort = Effort()

    def answer_scripts(self) -> list[Script]:
        """The scripts that mention a task, except for copies of the lab's support files."""
        keys = [key for name in self.code_files for key in self._read(name)]
        texts = {key: self.text(key) for key in keys if not self._original_of(key)}
        named = [key for key in texts if any(task in texts[key] for task in self.tasks)]
        return [script for key in named if (script := self._script(key))]

    def importers_of(self, script: Script) -> list[Script]:
        """The scripts that may take every name from this one, and those that are read already."""
        name = module_name(self.path_of(script.key))
        takes_all = re.compile(rf"\b{name} import \*|%run .{{0,200}}\b{name}\b")
        self.effort.spend(len(self._cells))
        keys = [it for it in self._cells if it in self._scripts or takes_all.search(self.text(it))]
        return [importer for key in keys if (importer := self._script(key))]

    @cached_property
    def changed_support(self) -> list[str]:
        """The keys of the student's copies of support files that differ from staff's."""
        keys = [*self._at_hand, *self._written] if self.support else []
        return [
            key for key in keys if (name := self._original_of(key)) and self._differs(key, name)
        ]

    def _original_of(self, key: str) -> str | None:
        stem, suffix = posixpath.splitext(path := self.path_of(key))
        names = (original_of(it, self.support) for it in (path, COPY_SUFFIX.sub("", stem) + suffix))
        return next(filter(None, names), None)

    def _differs(self, key: str, name: str) -> bool:
        try:
            copy = self.text(key).encode() if key in self._written else self.listing.read(key)
        except (Unreadable, UnicodeError):
            return True
        return not is_unchanged(copy, self.support[name])

    def text(self, key: str) -> str:
        return "\n".join(line for cell in self._cells.get(key, ()) for line in cell.python)

    @cached_property
    def text_cells(self) -> list[Block]:
        """These are read only to explain why an answer is not in the code."""
        blocks = []
        for file in self.code_files:
            with suppress(Unreadable):
                for number, text in read_text_cells(file, self.listing.read(file)).items():
                    at = Location(file=file, cell=number, line=1)
                    blocks.append(Block(at=at, source=text))
        return blocks

    @cached_property
    def sets_float64(self) -> bool:
        """Whether any of the code seems to make that torch's default dtype."""
        texts = (self.text(key) for key in self._scripts)
        return any("set_default_" in text and SETS_FLOAT64.search(text) for text in texts)

    def path_of(self, key: str) -> str:
        return self._written.get(key, key)

    @cached_property
    def files_by_name(self) -> dict[str, list[str]]:
        if self._alone:  # the neighbours of a single file are listed only once it needs one
            neighbours = Listing(self.listing.root)
            neighbours.add_folder()
            self.listing.files |= neighbours.files
        files = defaultdict(list)
        for name in self.listing.files:
            files[posixpath.basename(name)].append(name)
        return files

    def _read(self, name: str) -> list[str]:
        self._cells[name] = []
        try:
            modules = read_cells(name, self.listing.read(name))
        except Unreadable as error:
            self.listing.unreadable[name] = str(error)
            return []
        for path in [path for path in modules if path and not path.endswith(".py")]:
            self._add_written_data(name, path, modules.pop(path))
        keys = {path: f"{name}:{path}" if path else name for path in modules}
        for path, key in keys.items():
            self._cells[key] = modules[path]
            if path:
                self._written[key] = posixpath.join(posixpath.dirname(name), path)
        return list(keys.values())

    def _add_written_data(self, notebook: str, path: str, cells: list[Cell]) -> None:
        if not CODE_FILE.search(path):
            bodies = ("\n".join(dropwhile(not_, cell.python)).removesuffix("\n") for cell in cells)
            content = "".join(f"{body}\n" for body in bodies).encode()
            file = replace(
                self.listing.files[notebook], size=len(content), stream=lambda: iter([content])
            )
            self.listing.files.setdefault(posixpath.join(posixpath.dirname(notebook), path), file)

    def _script(self, key: str) -> Script | None:
        """None for a folder, for an unreadable file, and while imports go round in a circle."""
        if key not in self._scripts and not key.endswith("/"):
            self._scripts[key] = None
            if key not in self._cells:
                self._read(key)
            self._parsed += len(self.text(key))
            try:
                if len(self._scripts) > MAX_SCRIPTS or self._parsed > MAX_PARSED:
                    raise Unreadable("was not read: the submission holds too much code")
                chunks = (chunk for cell in self._cells[key] for chunk in chunks_of(cell))
                statements = statements_of(chunks)
                self._scripts[key] = Script(key, statements, self.tasks, self.resolve, self.effort)
            except Unreadable as error:
                self.listing.unreadable[key] = str(error)
            except RecursionError:
                self.listing.unreadable[key] = "has too many brackets or blocks inside each other"
        return self._scripts.get(key)

    def resolve(
        self, importer: str, node: ast.Import | ast.ImportFrom, alias: ast.alias
    ) -> ImportTarget | None:
        """Where an import leads, or None if it means a library or a support module."""
        if isinstance(node, ast.Import):
            if (key := self._find(importer, alias.name)) is None:
                return None
            links = self._packages_around(importer, alias.name) | {alias.name: key}
            return ImportTarget(links, self._scripts_of(links))
        spec = "." * node.level + (node.module or "")
        if spec.partition(".")[0] in self.support_modules:
            # There is nothing to follow. But unlike a library's, this value may be added to.
            return None if alias.name == "*" else ImportTarget({}, [])
        inner = spec + ("." if node.module else "") + alias.name
        key, inner_key = self._find(importer, spec), self._find(importer, inner)
        if not (node.module or inner_key):  # `from . import NAME` means the package's own module
            package = posixpath.normpath(posixpath.join(importer, *[".."] * node.level))
            key = own if (own := f"{package}/__init__.py") in self.listing.files else None
        script = self._script(key) if key else None
        if inner_key and not (script and alias.name in script.binders and key != importer):
            whole = self._scripts_of({inner: inner_key})
            around = self._packages_around(importer, spec) | {spec: key or f"{spec}/"}
            return ImportTarget(
                around | {inner: inner_key}, whole, packages=self._scripts_of(around)
            )
        if key is None or key.endswith("/"):
            return None
        around = self._packages_around(importer, spec)
        return ImportTarget(around | {spec: key}, [], script, alias.name, self._scripts_of(around))

    def _packages_around(self, importer: str, spec: str) -> dict[str, str]:
        """For `a.b.c`, the keys of `a` and `a.b`."""
        specs = [spec[: dot.start()] for dot in re.finditer(r"(?<=\w)\.", spec)]
        self.effort.spend(len(specs) ** 2)
        return {each: self._find(importer, each) or f"{each}/" for each in specs}

    def _scripts_of(self, links: dict[str, str]) -> list[Script]:
        return [script for key in links.values() if (script := self._script(key))]

    @cached_property
    def _modules(self) -> dict[str, list[tuple[list[str], str]]]:
        """Each module's dotted path and key, by its last part. A folder's key ends in a slash."""
        paths = {name: name for names in self.files_by_name.values() for name in names}
        modules: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for key, path in (paths | self._written).items():
            if CODE_FILE.search(path):
                *folders, _ = path.split("/")
                stem = module_name(path)
                modules[tuple(folders if stem == "__init__" else [*folders, stem])].append(key)
                modules[tuple(folders)].append("/".join(folders) + "/")
        by_name = defaultdict(list)
        for parts, keys in modules.items():
            for key in set(keys) if parts else ():
                by_name[parts[-1]].append((list(parts), key))
        return by_name

    def _folders_on_path(self, key: str) -> set[str]:
        """The words on the lines that change `sys.path`."""
        lines = [line for cell in self._cells.get(key, ()) for line in cell.python]
        self.effort.spend(len(lines) // 100)
        lines = [line for line in lines if "sys.path" in line]
        return {word for line in lines for word in re.findall(r"[\w-]+", line)}

    def _find(self, importer: str, spec: str) -> str | None:
        """The nearest module of that name, wherever `sys.path` or an LMS may have put it."""
        wanted = spec.lstrip(".").split(".")
        top = spec.partition(".")[0]
        if top in LIBRARIES or top in self.support_modules or not wanted[0]:
            return None
        home = self.path_of(importer).split("/")[:-1]
        namesakes = self._modules.get(wanted[-1], ())
        self.effort.spend(len(namesakes))
        on_path = self._folders_on_path(importer) if len(namesakes) > 1 else set()

        def distance(module: tuple[list[str], str]) -> tuple[object, ...]:
            parts, key = module
            return (
                parts[-len(wanted) :] != wanted,
                key.endswith("/"),
                key == importer,
                -_shared_start(home, parts[:-1]),
                parts[:-1] != home and not on_path.issuperset(parts[-2:-1]),
                len(parts) - len(wanted),
                not key.startswith(f"{importer}:"),
                not key.endswith((f"{wanted[-1]}.py", "__init__.py")),
                key,
            )

        nearest = min(namesakes, key=distance, default=None)
        return nearest[1] if nearest else None


def _shared_start(one: list[str], other: list[str]) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))
