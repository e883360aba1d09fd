"""Read the YAML files that people write, with errors that name the file, the line and the key."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from assignment.errors import UserError

Schema = TypeVar("Schema", bound=BaseModel)

MAX_BYTES = 1_000_000
MAX_DEPTH = 30
MAX_VALUES = 200_000
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
TAG = "tag:yaml.org,2002:"


class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads scalars as people mean them: `1e-3` is a number, and a date or `1:30` is text."""


Loader.yaml_implicit_resolvers = {
    first: [entry for entry in entries if entry[0].removeprefix(TAG) in ("bool", "null", "merge")]
    for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
Loader.add_implicit_resolver(TAG + "int", re.compile(r"[-+]?\d+(_\d+)*$"), "-+0123456789")
Loader.add_implicit_resolver(
    TAG + "float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"), "-+.0123456789"
)
Loader.add_constructor(TAG + "int", lambda _, node: int(node.value))  # 010 is ten, not octal


class Refusal(Exception):
    """Well-formed YAML that the kit will not read."""

    def __init__(self, message: str, mark: Any) -> None:
        super().__init__(f"line {mark.line + 1}: {message}")


def read_yaml(path: Path, schema: type[Schema]) -> Schema:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        return _parse(path, content, schema)
    except UserError as error:
        if NO_BREAK_SPACE not in content:
            raise
        line = content.count(b"\n", 0, content.index(NO_BREAK_SPACE)) + 1
        note = f"line {line} holds a no-break space, which YAML does not take for a space"
        raise UserError(f"{error}\n{path}: {note}") from error


def _parse(path: Path, content: bytes, schema: type[Schema]) -> Schema:
    try:
        _refuse_excess(content)
        root = yaml.compose(content, Loader)
        if root is None:
            raise UserError(f"{path} is empty; its keys are {', '.join(schema.model_fields)}")
        _refuse_repeated_keys(root)
        document = Loader("").construct_document(root)
    except Refusal as error:
        raise UserError(f"{path}, {error}") from error
    except yaml.MarkedYAMLError as error:
        raise UserError(f"{path}, {_syntax_problem(error, content)}") from error
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise UserError(f"{path}, line {line}: {error.reason}; save it as UTF-8 text") from error
    except (ValueError, KeyError) as error:
        raise UserError(f"{path}: cannot read a value: {error}") from error
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        from assignment.spec.yaml_errors import explain

        lines = [f"{path}, {mistake}" for mistake in explain(error, root, schema)]
        raise UserError("\n".join(lines)) from error


def _refuse_excess(content: bytes) -> None:
    """Measure the document with its aliases written out, before anything recurses into it."""
    anchors: dict[str, tuple[int, int]] = {}  # the values and the depth that each stands for
    open_nodes: list[tuple[str | None, int]] = []
    deepest = [0]  # below each open node
    count = 0
    for event in yaml.parse(content, Loader):
        values, depth = 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
            deepest.append(0)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, count_before = open_nodes.pop()
            values, depth = 0, deepest.pop() + 1
            if anchor:
                anchors[anchor] = (count - count_before, depth)
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_nodes):
                raise Refusal(f"*{event.anchor} is used inside itself", event.start_mark)
            values, depth = anchors.get(event.anchor or "", (1, 0))
        count += values
        deepest[-1] = max(deepest[-1], depth)
        if len(open_nodes) + depth > MAX_DEPTH:
            raise Refusal(f"values may be nested at most {MAX_DEPTH} deep", event.start_mark)
        if count > MAX_VALUES:
            message = f"the file may hold at most {MAX_VALUES:,} values, aliases included"
            raise Refusal(message, event.start_mark)


def _refuse_repeated_keys(node: yaml.Node) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(item)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Refusal("a key must be a plain name", key.start_mark)
            if key.value in lines:
                message = f"`{key.value}` is given twice; it is also on line {lines[key.value]}"
                raise Refusal(message, key.start_mark)
            lines[key.value] = key.start_mark.line + 1
            _refuse_repeated_keys(value)


def _syntax_problem(error: yaml.MarkedYAMLError, content: bytes) -> str:
    line = error.problem_mark.line if error.problem_mark else 0
    text = b"".join(content.splitlines()[line : line + 1])
    if re.match(rb" *\t", text):
        return f"line {line + 1}: it is indented with a tab; YAML allows only spaces"
    if text.lstrip().startswith(b"```"):
        return f"line {line + 1}: remove this Markdown fence"
    message = f"line {line + 1}: {error.problem}"
    if error.context and error.context_mark:
        message += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    if text.count(b": ") > 1 and b"{" not in text:
        return f"{message}; put quotes around text that holds a colon"
    if re.search(rb"[\[,:] *\*", text) and "alias" in f"{error.context} {error.problem}":
        return f"{message}; put quotes around text that starts with *"
    return f"{message}; check the indentation, brackets and quotes"
