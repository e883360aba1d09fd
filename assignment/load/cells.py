"""A script or notebook as runs of Python lines that keep the student's own line numbers."""

from __future__ import annotations

import ast
import json
import posixpath
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import decode_source
from typing import Any

from assignment.load.archives import MB, Unreadable, safe_path
from assignment.spec.records import Block, Location
from assignment.text import decoded, valid_text

MAX_CODE = MB  # characters in one file
MAX_VALUES = 3_000_000  # in a notebook's JSON, where each takes memory

# Browsers and mail programs add the second ending.
CODE_FILE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
# What a browser or an LMS adds to a name that is already taken.
COPY_SUFFIX = re.compile(r"(?: ?\((\d{1,3})\)|-(\d{1,3})|-[0-9a-f]{8}-[0-9a-f-]{27})$")
NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*)"\s*:')
PASTED_IMAGE = re.compile(r"(data:image/[\w+]{1,20};base64,)[\w+/=]{1000,}")
CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
RUNS_ITS_BODY = {"time", "timeit", "capture", "prun", "memit"}
COLAB_MARK = "# Commented out IPython magic"
COLAB_LINE = re.compile(r"# ([ \t]*%(?:time|run) .*)")
EXPORTED_MAGIC = re.compile(r"([ \t]*(?:\w+ = )?)get_ipython\(\)\.run_(line|cell)_magic(\(.*\))")


@dataclass(frozen=True)
class Cell:
    file: str
    number: int | None  # None in a script
    first: int  # the number of its first line
    written: list[str]
    python: list[str]  # line for line

    def at(self, index: int) -> Location:
        return Location(file=self.file, cell=self.number, line=self.first + index)

    def block(self, start: int, end: int) -> Block:
        return Block(at=self.at(start), source="\n".join(self.written[start:end]))


def stem_of(path: str) -> str:
    return CODE_FILE.sub("", posixpath.basename(path))


def module_name(path: str) -> str:
    """The name that imports a file. `%run` also takes one such as `01 my helpers (2).ipynb`."""
    return re.sub(r"\W|^(?=\d)", "_", COPY_SUFFIX.sub("", stem_of(path)))


def read_cells(file: str, content: bytes) -> dict[str, list[Cell]]:
    """A file's code under "", and the lines of each file that it makes with `%%writefile`."""
    text = text_of(content)
    if is_notebook(file, text):
        cells, length = [], 0
        for number, source in _notebook_sources(text, ("code",)):
            length += len(source) + 1
            _check_length(length)
            cells.append(_cell(file, number, source))
    else:
        script = _cell(file, None, PASTED_IMAGE.sub(r"\1...", text))
        cells = list(_colab_cells(script) if COLAB_MARK in text else _jupyter_cells(script))
    modules: dict[str, list[Cell]] = {"": []}
    for cell in cells:
        _place(cell, modules)
    return modules


def read_text_cells(file: str, content: bytes) -> dict[int, str]:
    """The Markdown and raw cells of a notebook, by number. A script has none."""
    text = text_of(content)
    return dict(_notebook_sources(text, ("markdown", "raw"))) if is_notebook(file, text) else {}


def is_notebook(file: str, text: str) -> bool:
    by_name = ".ipynb" in file.lower().rpartition("/")[2] and not file.lower().endswith(".py")
    return by_name or bool(NOTEBOOK_START.match(text))


def text_of(content: bytes) -> str:
    """Read a file as Python would, by its coding line, and as any other text if Python cannot."""
    try:
        # ASCII needs no coding line, and one that names `punycode` would take minutes to obey.
        return content.decode() if content.isascii() else decode_source(content)
    except (SyntaxError, ValueError, LookupError):
        return decoded(content)


def _check_length(length: int) -> None:
    if length > MAX_CODE:
        raise Unreadable(f"holds more than {MAX_CODE // MB} MB of code")


def _cell(file: str, number: int | None, source: str) -> Cell:
    _check_length(len(source))
    lines = clean(source).split("\n")
    return Cell(file, number, 1, lines, lines)


def notebook_cells(text: str) -> list[object]:
    if len(text) > 2 * MAX_VALUES and text.count(",") > MAX_VALUES:
        raise Unreadable(f"has more than {MAX_VALUES:,} lines of output. Clear the output")
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Unreadable(f"is not a valid notebook: its JSON is broken{where}") from error
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("is not a valid notebook: it has no list of cells")
    return cells


def part(parent: object, key: str, kind: type) -> Any:
    """`parent[key]` if it is of that kind, and otherwise an empty one."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def joined(parent: object, key: str) -> str:
    """A notebook keeps a text as one string, or as a list of its lines."""
    lines = part(parent, key, list) or [part(parent, key, str)]
    return "".join(line for line in lines if isinstance(line, str))


def clean(text: str) -> str:
    return valid_text(text).replace("\r\n", "\n").replace("\r", "\n")


def _notebook_sources(text: str, types: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    for number, cell in enumerate(notebook_cells(text), 1):
        if part(cell, "cell_type", str) in types:
            yield number, valid_text(joined(cell, "source"))


def _colab_cells(script: Cell) -> Iterator[Cell]:
    """Colab's "Download .py" comments out magics, and with `%%` the whole cell: undo that."""
    lines, start = script.written, 0
    python = [magic[1] if (magic := COLAB_LINE.match(line)) else line for line in lines]
    for index, line in enumerate(lines[:-1]):
        if index >= start and line.startswith(COLAB_MARK) and lines[index + 1].startswith("# %%"):
            end = index + 1
            while end < len(lines) and lines[end][:2] in ("#", "# "):
                end += 1
            hidden = lines[index + 1 : end]
            yield Cell(script.file, None, start + 1, lines[start:index], python[start:index])
            yield Cell(script.file, None, index + 2, hidden, [line[2:] for line in hidden])
            start = end
    yield Cell(script.file, None, start + 1, lines[start:], python[start:])


def _jupyter_cells(script: Cell) -> Iterator[Cell]:
    """Jupyter's export turns each magic into a call, with a whole cell in one string: undo that."""
    lines, python = script.written, list(script.written)
    start = number = last = 0
    for index, line in enumerate(lines):
        number += line.startswith("# In[")
        call = EXPORTED_MAGIC.fullmatch(line)
        match call and (call[1], call[2], _literal(call[3])):
            case before, "line", ("time" | "run" as name, str(rest)) if rest.isprintable():
                python[index] = f"{before}%{name} {rest}"
            case "", "cell", (str(name), str(rest), str(body)):
                yield Cell(script.file, None, start + 1, lines[start:index], python[start:index])
                # Its lines have no numbers in the script, so it goes by its place among the cells.
                number = last = max(number, last + 1)
                yield _cell(script.file, number, f"%%{name} {rest}\n{body}")
                start = index + 1
    yield Cell(script.file, None, start + 1, lines[start:], python[start:])


def _literal(text: str) -> object:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(text, "", "eval")  # this refuses a depth that would crash `ast`
            return ast.literal_eval(text)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return None


def _place(cell: Cell, modules: dict[str, list[Cell]]) -> None:
    code = (i for i, line in enumerate(cell.python) if line.lstrip()[:1] not in ("", "#"))
    index = next(code, None)
    if index is None:
        return
    magic = CELL_MAGIC.match(cell.python[index])
    if magic is None:
        modules[""].append(_dedented(cell, cell.python[index]))
        return
    body = replace(cell, python=[""] * (index + 1) + cell.python[index + 1 :])
    arguments = magic[2].split()
    if magic[1] in ("writefile", "file"):
        path = safe_path("".join(arguments[-1:]).strip("'\"").lstrip("/"))
        if path:
            appends = "-a" in arguments or "--append" in arguments
            modules[path] = modules.get(path, []) if appends else []
            modules[path].append(body)
    elif magic[1] in RUNS_ITS_BODY or (cell.number is None and cell.first == 1):
        modules[""].append(body)


def _dedented(cell: Cell, first_line: str) -> Cell:
    """IPython accepts a cell that is indented as a whole."""
    margin = first_line[: len(first_line) - len(first_line.lstrip(" \t"))]
    if not margin or cell.number is None:
        return cell
    return replace(cell, python=[line.removeprefix(margin) for line in cell.python])
