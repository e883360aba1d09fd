"""A cell cut into top-level statements, so that a syntax error spoils only the one it is in."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from assignment.load.cells import Cell, module_name
from assignment.load.new_syntax import for_older_python, version_note
from assignment.load.program import Position, Problem
from assignment.spec.records import Block

TOKEN = re.compile(
    r"""\#.* | \"\"\"(?:[^\\]|\\[\s\S])*?(?:\"\"\"|\Z) | '''(?:[^\\]|\\[\s\S])*?(?:'''|\Z)
    | "(?:[^"\\\n]|\\[\s\S])*"? | '(?:[^'\\\n]|\\[\s\S])*'? | \\\n | [][(){}\n]""",
    re.VERBOSE,
)
MAGIC = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<target>\w[\w, ]*=[ \t]*)?%time[ \t]+(?P<timed>.*)"
    r"|%run(?:[ \t]+-\w)*[ \t]+(?P<run>\"[^\"\n]+|'[^'\n]+|(?:\\ |[^\s\"'])+).*"
    r"|(?:\w+[ \t]*=[ \t]*)?[!%](?:.*\\\n(?=.))*.*|[\w.]+\?+$)",
    re.MULTILINE,
)
MARGIN = re.compile(r"\f?[^\s#]")
CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
TAKES_CLAUSES = re.compile(r"(?:if|try|for|while)\b")
NEXT_STATEMENT = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b).", re.MULTILINE)
DECORATORS = re.compile(r"(?:@.*\n)*")
# No bracket can hold these, so one that is still open here was never closed.
DEFINITION = re.compile(r"^(?:class|def|import|from[ \t]+\S+[ \t]+import)[ \t]", re.MULTILINE)
PROSE = re.compile(r'"""(?:[^"]|"(?!""))*(?<![ \t])"""[ \t]*$', re.MULTILINE)
SCANS = 20  # how often, at worst, recovery reads a cell


@dataclass(frozen=True, eq=False)
class Chunk:
    """Whole lines of a cell, from index `start` up to `end`."""

    cell: Cell
    start: int
    end: int
    python: str
    statements: list[ast.stmt]
    offset: int  # from a node's line number to the student's
    problem: Problem | None = None

    def block(self) -> Block:
        return self.cell.block(self.start, self.end)

    def position(self, node: ast.stmt | ast.alias) -> Position:
        return node.lineno + self.offset, node.col_offset

    def source_of(self, node: ast.stmt | ast.expr) -> str:
        """Like `ast.get_source_segment`, which splits the whole text again on every call."""
        skipped = self.cell.first + self.start - self.offset
        *lines, last = self._lines[node.lineno - skipped : (node.end_lineno or 0) - skipped + 1]
        return b"\n".join([*lines, last[: node.end_col_offset]])[node.col_offset :].decode()

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.python.encode().split(b"\n")  # columns count bytes


def chunks_of(cell: Cell) -> list[Chunk]:
    text = "\n".join(cell.python) + "\n"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        parsed = _parse(text)
        if isinstance(parsed, SyntaxError):
            return list(_recover(cell, text))
    return list(_split(cell, 0, cell.python, parsed))


def _parse(text: str) -> list[ast.stmt] | SyntaxError:
    try:
        # Compiling also finds a stray `return`, and refuses a depth that would crash `ast`.
        compile(text, "", "exec", dont_inherit=True)
        return ast.parse(text, "").body
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError):
        return SyntaxError("the code is nested too deeply")
    except ValueError as error:
        return SyntaxError(str(error))


def _split(cell: Cell, start: int, lines: list[str], body: list[ast.stmt]) -> Iterator[Chunk]:
    groups: list[list[ast.stmt]] = []
    for statement in body:
        if groups and groups[-1][-1].end_lineno == statement.lineno:
            groups[-1].append(statement)
        else:
            groups.append([statement])
    for group in groups:
        first = min(node.lineno for node in [group[0], *getattr(group[0], "decorator_list", ())])
        last = group[-1].end_lineno or first
        # A backslash or a bracket can put the first token of a statement on an earlier line.
        while first > 1 and hasattr(group[0], "decorator_list") and _inside(lines[first - 1]):
            first -= 1
        python = "\n".join(lines[first - 1 : last])
        yield Chunk(cell, start + first - 1, start + last, python, group, cell.first + start - 1)


def _inside(line: str) -> bool:
    return not line.lstrip("\f").startswith(("@", "class", "def", "async"))


def _recover(cell: Cell, text: str) -> Iterator[Chunk]:
    start, line, budget = 0, 0, SCANS * len(text)
    while start < len(text):
        end, python, closed = _extent(text, start) if budget > 0 else _cut(text, start)
        budget -= end - start
        parsed = _parse(python)
        if isinstance(parsed, SyntaxError) and (older := for_older_python(python)) != python:
            python, parsed = older, _parse(older)
        if isinstance(parsed, SyntaxError) and not _holds_together(text, start, end, closed):
            end, python, _ = _cut(text, start)
            parsed = _parse(python)
        if budget > 0 and (length := _before_shifted_class(parsed, text[start:end])):
            end = start + length
            _, python, _ = _extent(text[start:end], 0)
            parsed = _parse(python)
        count = text.count("\n", start, end)
        if isinstance(parsed, SyntaxError):
            yield _broken(cell, line, python, parsed)
        else:
            yield from _split(cell, line, python.split("\n"), parsed)
        start, line = end, line + count


def _before_shifted_class(parsed: list[ast.stmt] | SyntaxError, text: str) -> int:
    """A space before `class` is that class's error, and not the one's above. 0 if there is none."""
    if isinstance(parsed, IndentationError) and "unindent" in parsed.msg:
        *before, rest = text.split("\n", (parsed.lineno or 1) - 1)
        if rest.lstrip().startswith("class "):
            return sum(len(line) + 1 for line in before)
    return 0


def _extent(text: str, start: int) -> tuple[int, str, bool]:
    """Where the statement at `start` ends, its text without magics, and if its brackets close."""
    parts, copied = [], start
    position, head, depth, line_starts = start, start, 0, True
    while True:
        if line_starts and depth <= 0 and (magic := MAGIC.match(text, position)):
            parts += [text[copied:position], _without_magic(magic)]
            copied = position = magic.end()
        token = TOKEN.search(text, position)
        if token is None or (token.end() == len(text) and token[0] != "\n"):
            return len(text), text[start:], False
        position, line_starts = token.end(), token[0] == "\n"
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if position == len(text) or (
            line_starts and depth > 0 and DEFINITION.match(text, position)
        ):
            break
        if line_starts and depth <= 0 and MARGIN.match(text, position):
            continues = CLAUSE.match(text, position) and TAKES_CLAUSES.match(text, start)
            if not continues and text[head] != "@":
                break
            head = position
    return position, "".join(parts) + text[copied:position], depth <= 0


def _without_magic(magic: re.Match[str]) -> str:
    path = (magic["run"] or "").lstrip("\"'").replace("\\ ", " ").replace("\\", "/")
    run = (name := module_name(path)) and f"from {name} import *"
    python = (magic["target"] or "") + (magic["timed"] or run or "pass")
    return magic["indent"] + python + "\n" * magic[0].count("\n")


def _holds_together(text: str, start: int, end: int, closed: bool) -> bool:
    """Whether a broken statement really ends at `end`, or only an open quote or bracket says so."""
    if PROSE.match(text, start, end):
        return True
    return closed and not DEFINITION.search(text, _after_head(text, start), end)


def _cut(text: str, start: int) -> tuple[int, str, bool]:
    """The statement at `start`, going by indentation alone."""
    following = NEXT_STATEMENT.search(text, _after_head(text, start))
    end = following.start() if following else len(text)
    return end, text[start:end], True


def _after_head(text: str, start: int) -> int:
    decorators = DECORATORS.match(text, start)
    return (decorators.end() if decorators else start) + 1


def _broken(cell: Cell, start: int, python: str, error: SyntaxError) -> Chunk:
    count = python.rstrip().count("\n") + 1
    offset = cell.first + start - 1
    message = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + offset), error.msg)
    index = start + min(max(error.lineno or 1, 1), count) - 1
    message += version_note(cell.python[index], error.msg)
    problem = Problem(
        kind="syntax",
        message=f"{type(error).__name__}: {message}",
        hint="Python cannot read this code. Check this line and the line before it.",
        at=cell.at(index),
    )
    return Chunk(cell, start, start + count, python, [], offset, problem)
