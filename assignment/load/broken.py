"""What a block that does not parse was meant to be, and why it does not parse."""

from __future__ import annotations

import ast
import re

from assignment.load.new_syntax import TOO_NEW

HEADER = re.compile(
    r"^([ \t]*)(?i:class|def)[ \t]+(\w+)[ \t]*(?:[(\[]|(?::[ \t]*)?(?:#|$))", re.MULTILINE
)
# Such as `clas Model(nn.Module):` or `class Model nn.Module):`, above methods.
MISTYPED_HEADER = re.compile(r"(?:\w+[ \t]+)?(\w+)\b.*(?:Module|Dataset)|class[ \t]+(\w+)")
METHOD = re.compile(
    r"^[ \t]+(?:@staticmethod\s+def[ \t]+(\w+)|def[ \t]+(\w+)[ \t]*\([ \t]*self\b)", re.MULTILINE
)
ASSIGNED = re.compile(r"(\w+)[ \t]*=(?!=)")
IMPORTED = re.compile(r"(?:from[ \t]+\S+[ \t]+)?import[ \t]([^#]*)")
# Python's words for a syntax error, and ours.
SYNTAX_CAUSES = {
    TOO_NEW: "check the line. If it works in your own Python, write it in a simpler way",
    "non-printable character": (
        "this line has an invisible character, such as a no-break space. It often comes from "
        "pasted text. Delete the line and type it again"
    ),
    "invalid character": (
        "this character only looks like a Python symbol. It comes from pasted text or from "
        "another keyboard layout. Type it again with an English layout"
    ),
    "was never closed": "a bracket opens here and is not closed. Count the brackets",
    "unmatched|does not match opening": (
        "this closing bracket has no opening bracket of the same kind. Count the brackets"
    ),
    "unterminated": "a string starts here and does not end. Check its quotation marks",
    "expected ':'": "a line that starts a block, such as `def`, `for` or `if`, ends with a colon",
    "forgot a comma": "two values have nothing between them. Is a comma or a bracket missing?",
    "TabError": "this block is indented with both tabs and spaces. Use only spaces",
    "expected an indented block": "a colon starts a block. The next line must be indented",
    "IndentationError": "all lines of one block must start in the same column. Count the spaces",
    "outside function": "this line is not inside a function. Check its indentation",
    "follows keyword argument": "in a call, arguments with a name come after those without a name",
    "follows (default|parameter)": "in a `def`, arguments with a default value come last",
    "argument repeated": "this call gives the same argument twice",
    "'=='|cannot assign": "`=` stores a value in a name, and `==` compares. Which do you need?",
    "invalid decimal literal": "a name cannot start with a digit. To multiply, write `*`",
}


def syntax_cause(message: str) -> str | None:
    return next((ours for words, ours in SYNTAX_CAUSES.items() if re.search(words, message)), None)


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
