"""What a block that does not parse was meant to be, which says whose syntax error it is."""

from __future__ import annotations

import ast
import re

HEADER = re.compile(
    r"^([ \t]*)(?i:class|def)[ \t]+(\w+)[ \t]*(?:\(|(?::[ \t]*)?(?:#|$))", re.MULTILINE
)
# Such as `clas Model(nn.Module):` or `class Model nn.Module):`, above methods.
MISTYPED_HEADER = re.compile(r"(?:\w+[ \t]+)?(\w+)\b.*(?:Module|Dataset)|class[ \t]+(\w+)")
METHOD = re.compile(
    r"^[ \t]+(?:@staticmethod\s+def[ \t]+(\w+)|def[ \t]+(\w+)[ \t]*\([ \t]*self\b)", re.MULTILINE
)
ASSIGNED = re.compile(r"(\w+)[ \t]*=(?!=)")
IMPORTED = re.compile(r"(?:from[ \t]+\S+[ \t]+)?import[ \t]([^#]*)")


def meant_to_define(text: str, above: ast.stmt | None) -> set[str]:
    if text.startswith(('"""', "'''")):
        return set()
    headers = HEADER.findall(text)
    outermost = min((len(margin) for margin, _ in headers), default=0)
    names = {name for margin, name in headers if len(margin) == outermost}
    methods = {static or plain for static, plain in METHOD.findall(text)}
    if not methods:
        return names
    if header := MISTYPED_HEADER.match(text.lstrip()[:200]):
        return {header[1] or header[2]}
    # A stray line at the margin cuts a class in two, and its first half alone is not the answer.
    if isinstance(above, ast.ClassDef) and not re.search(r"\bclass[ \t]+\w+[(:]", text):
        own = {getattr(member, "name", None) for member in above.body}
        if not methods & own and "__init__" not in methods:
            return {above.name}
    return names


def meant_to_set(text: str) -> set[str]:
    found = ASSIGNED.match(text) or IMPORTED.match(text)
    return set(re.findall(r"\w+", found[1])) if found else set()
