"""Turn a failed validation of a YAML file into lines that its author can act on.

Pydantic gives only the path of a mistake. The path is followed through the YAML nodes to find its
line, and through the JSON Schema to find what is allowed there.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from assignment.text import shortened

MAX_SHOWN = 10
Rules = dict[str, Any]  # a piece of JSON Schema

EXPECTED = {
    "model_type": "keys with values",
    "model_attributes_type": "keys with values",
    "dict_type": "keys with values",
    "tuple_type": "a list, such as [a, b]",
    "list_type": "a list, such as [a, b]",
    "string_type": "text (put it in quotes)",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number, such as 2 or 0.5",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


@dataclass(frozen=True)
class ErrorPlace:
    """Where an error's location leads, in the file and in the schema."""

    line: int
    keys: str
    rules: list[Rules]  # for the value there
    siblings: list[str]  # the keys that are allowed beside it


def explain(error: ValidationError, root: yaml.Node, schema: type[BaseModel]) -> list[str]:
    """One line for each mistake, such as "line 4: tasks.Net: ..."."""
    rules = schema.model_json_schema()
    errors = error.errors(include_url=False)
    places = [_follow(details, root, rules) for details in errors]
    misspelt = {
        (*details["loc"][:-1], _nearest(details["loc"][-1], place.siblings))
        for details, place in zip(errors, places, strict=True)
        if details["type"] == "extra_forbidden"
    }
    lines: dict[tuple[int, str], str] = {}
    for details, place in zip(errors, places, strict=True):
        loc = details["loc"]
        if details["type"] == "missing" and loc in misspelt:
            continue
        if details["type"] == "too_short" and details["input"] and len(errors) > 1:
            continue  # it is short only because its items were refused
        where = ": ".join(filter(None, [f"line {place.line}", place.keys]))
        lines.setdefault((place.line, place.keys), f"{where}: {_problem(details, place)}")
    shown = [lines[place] for place in sorted(lines)]
    if len(shown) > MAX_SHOWN:
        return [*shown[:MAX_SHOWN], f"and {len(shown) - MAX_SHOWN} more mistakes"]
    return shown


def _problem(details: ErrorDetails, place: ErrorPlace) -> str:
    given, context = details["input"], details.get("ctx", {})
    shown = "nothing" if given is None else shortened(repr(given), 60)
    match details["type"]:
        case "extra_forbidden":
            return f"unknown key{choices(details['loc'][-1], place.siblings)}"
        case "missing":
            values = _constants(place.rules)
            return "this key is required" + (f"; allowed: {', '.join(values)}" if values else "")
        case "union_tag_not_found" | "union_tag_invalid":
            key = context["discriminator"].strip("'")
            tags = _constants(_under(place.rules, key))
            if "tag" not in context:
                return f"`{key}` is required; allowed: {', '.join(tags)}"
            return f"unknown {key} {context['tag']!r}{choices(context['tag'], tags)}"
        case "literal_error" | "enum":
            values = _constants(place.rules) or [context["expected"]]
            if given in values:
                return f"write {given} without quotes"
            return f"{shown} is not allowed{choices(given, values)}"
        case "value_error":
            return str(context["error"])
        case "too_short":
            return f"needs at least {context['min_length']} entry"
        case "too_long":
            return f"may have at most {context['max_length']} entries"
        case kind if kind in EXPECTED:
            return f"expected {EXPECTED[kind]}, found {shown}"
    return f"{details['msg'].removeprefix('Input ')}, found {shown}"


def choices(given: object, allowed: Sequence[str]) -> str:
    """The end of a message: the likeliest meaning of `given`, then all that is allowed."""
    nearest = _nearest(given, allowed)
    guess = f" (did you mean `{nearest}`?)" if nearest else ""
    return f"{guess}; allowed: {', '.join(allowed)}"


def _nearest(given: object, allowed: Sequence[str]) -> str | None:
    by_lower_case = {name.lower(): name for name in allowed}
    matches = difflib.get_close_matches(str(given).lower()[:100], by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def _follow(details: ErrorDetails, node: yaml.Node, schema: Rules) -> ErrorPlace:
    line, keys, siblings = node.start_mark.line, "", []
    rules = above = list(_branches([schema], schema))
    for position, step in enumerate(details["loc"], start=1):
        found = _child(node, step)
        is_missing = details["type"] == "missing" and position == len(details["loc"])
        if tagged := [rule for rule in rules if len(rules) > 1 and _is_tagged(rule, step)]:
            rules = tagged
        elif step == "[key]":
            rules = list(_branches((rule.get("propertyNames", {}) for rule in above), schema))
        elif found or is_missing:
            if found:
                line, node = found
            keys += f"[{step}]" if isinstance(step, int) else f".{step}"
            siblings = list(dict.fromkeys(k for rule in rules for k in rule.get("properties", ())))
            above, rules = rules, list(_branches(_under(rules, step), schema))
    if "discriminator" in details.get("ctx", {}):
        line, _ = _child(node, details["ctx"]["discriminator"].strip("'")) or (line, node)
    return ErrorPlace(line + 1, shortened(keys.removeprefix("."), 200), rules, siblings)


def _child(node: yaml.Node, step: int | str) -> tuple[int, yaml.Node] | None:
    if isinstance(node, yaml.MappingNode):
        for key, value in reversed(node.value):  # merged keys come first, and are overridden
            if key.value == str(step):
                return key.start_mark.line, value
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
        return node.value[step].start_mark.line, node.value[step]
    return None


def _branches(rules: Iterable[Rules], schema: Rules) -> Iterator[Rules]:
    """Every alternative, with references followed."""
    for rule in rules:
        if "$ref" in rule:
            yield from _branches([schema["$defs"][rule["$ref"].rpartition("/")[2]]], schema)
        elif alternatives := rule.get("oneOf") or rule.get("anyOf"):
            yield from _branches(alternatives, schema)
        else:
            yield rule


def _under(rules: Iterable[Rules], step: int | str) -> list[Rules]:
    """The rules for the value at this key or index."""
    found = (
        rule.get("properties", {}).get(step)
        or rule.get("items")
        or rule.get("additionalProperties")
        or next(iter(rule.get("patternProperties", {}).values()), None)
        for rule in rules
    )
    return [rule for rule in found if isinstance(rule, dict)]


def _constants(rules: Iterable[Rules]) -> list[str]:
    values = (value for rule in rules for value in rule.get("enum", [rule.get("const")]))
    return [str(value) for value in dict.fromkeys(values) if value is not None]


def _is_tagged(rule: Rules, step: int | str) -> bool:
    """In a tagged union, pydantic puts the tag, such as a task's kind, into the path."""
    return step in _constants(rule["properties"][key] for key in rule.get("required", ()))
