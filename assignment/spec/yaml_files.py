"""Read the YAML files that people write, with errors that name the file, the line and the key."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from assignment.errors import UserError

Schema = TypeVar("Schema", bound=BaseModel)

MAX_BYTES = 1_000_000
MAX_DEPTH = 30
MAX_VALUES = 200_000
TOO_DEEP = f"values may be nested at most {MAX_DEPTH} deep"
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
TAG = "tag:yaml.org,2002:"


class YamlLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads scalars as people mean them: `1e-3` is a number, and a date or `1:30` is text."""


YamlLoader.yaml_implicit_resolvers = {
    first: [entry for entry in entries if entry[0].removeprefix(TAG) in ("bool", "null", "merge")]
    for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
YamlLoader.add_implicit_resolver(TAG + "int", re.compile(r"[-+]?\d+(_\d+)*$"), "-+0123456789")
YamlLoader.add_implicit_resolver(
    TAG + "float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"), "-+.0123456789"
)
YamlLoader.add_constructor(TAG + "int", lambda _, node: int(node.value))  # 010 is ten, not octal


class RefusedYaml(Exception):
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
        _refuse_deep_nesting(content)
        root = yaml.compose(content, YamlLoader)
        if root is None:
            raise UserError(f"{path} is empty; its keys are {', '.join(schema.model_fields)}")
        _check_node(root, (), itertools.count(1))
        document = YamlLoader("").construct_document(root)
    except RefusedYaml as error:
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


def _refuse_deep_nesting(content: bytes) -> None:
    """This reads the parser's events, because building very deep nodes would crash PyYAML."""
    depth = 0
    for event in yaml.parse(content, YamlLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise RefusedYaml(TOO_DEEP, event.start_mark)


def _check_node(node: yaml.Node, parents: tuple[yaml.Node, ...], count: Iterator[int]) -> None:
    """Walk the document as if its aliases were written out, and stop at the first limit."""
    if next(count) > MAX_VALUES:
        message = f"the file may hold at most {MAX_VALUES:,} values, aliases included"
        raise RefusedYaml(message, node.start_mark)
    if isinstance(node, yaml.ScalarNode):
        return
    if node in parents:
        raise RefusedYaml("this value is used inside itself", node.start_mark)
    if len(parents) >= MAX_DEPTH:
        raise RefusedYaml(TOO_DEEP, node.start_mark)
    children = node.value
    if isinstance(node, yaml.MappingNode):
        _refuse_repeated_keys(node)
        children = itertools.chain.from_iterable(node.value)
    for child in children:
        _check_node(child, (*parents, node), count)


def _refuse_repeated_keys(mapping: yaml.MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise RefusedYaml("a key must be a plain name", key.start_mark)
        if key.value in lines:
            message = f"`{key.value}` is given twice; it is also on line {lines[key.value]}"
            raise RefusedYaml(message, key.start_mark)
        lines[key.value] = key.start_mark.line + 1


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
