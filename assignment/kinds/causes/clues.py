"""What a cause of a crash is, and the questions that it can ask about the crash."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from assignment.spec.failures import Crash, Operand
from assignment.spec.records import Block, Location

DEFINITION = re.compile(r"([ \t]*)def[ \t]+(\w+)[ \t]*\([ \t]*(\w*)")
# Python's own words for a call that does not fit a function's arguments.
BAD_CALL = re.compile(r"(\w+)\(\) (?:takes|missing|got)")
TYPE_NAMES = {
    "function": {"function", "method", "builtin_function_or_method"},
    "none": {"NoneType"},
    "array": {"ndarray"},
}


class Suspect(NamedTuple):
    """Something to name in the message, with the line to blame."""

    text: str
    at: Location | None = None


class DefLine(NamedTuple):
    text: str  # the function's name
    at: Location | None
    is_method: bool
    first_argument: str


@dataclass(frozen=True)
class ClassFacts:
    """What is known of the answer, if it is a class. A data set has only `methods`."""

    methods: Mapping[str, Location | None] = field(default_factory=dict)
    at: Location | None = None
    is_module: bool | None = None
    has_forward: bool = True
    misplaced_forward: Location | None = None
    batch: int | None = None  # the size of the batch that crashed
    lost_batch: object = None  # the operation that lost the batch axis, with its name and shape


def numbered_lines(code: Iterable[Block]) -> Iterator[Suspect]:
    for block in code:
        for number, line in enumerate(block.source.split("\n"), block.at.line):
            yield Suspect(line, block.at.replace(line=number))


def def_lines(code: Iterable[Block]) -> Iterator[DefLine]:
    for above, line in pairwise([Suspect(""), *numbered_lines(code)]):
        if found := DEFINITION.match(line.text):
            is_method = bool(found[1]) and not above.text.lstrip().startswith("@")
            yield DefLine(found[2], line.at, is_method, found[3])


class Clues:
    """One crash, and what its caller knows. A question about a missing fact may raise."""

    def __init__(self, crash: Crash, code: Sequence[Block], answer: ClassFacts) -> None:
        self.crash, self.code, self.answer = crash, code, answer
        self.name, self.layer, self.namesakes = crash.name, crash.layer, crash.namesakes
        self.line = line = crash.expression
        self.subject, self.owner, self.operands = line.subject, line.owner, line.operands
        self.arguments = crash.arguments
        # After these words torch objects to each form of the call, also to those never meant.
        self.message = crash.message.partition("but expected one of")[0]
        called = line.subject.text if line.form == "call" else ""
        self.call = crash.call or called.rpartition(".")[2]
        # The student's own spelling comes first, because it has a name and a line.
        self.given = [*line.operands, *crash.layer_arguments, *crash.arguments]

    @property
    def data(self) -> Operand:
        """The first argument of the torch call."""
        return self.arguments[0]

    @property
    def second(self) -> Operand:
        """Its second argument: a layer's weight, an operator's right side, a loss's labels."""
        return self.arguments[1]

    @property
    def input(self) -> Operand:
        """What the layer was given, or else the torch call."""
        return (self.crash.layer_arguments or self.arguments)[0]

    @property
    def tensors(self) -> list[Operand]:
        """The tensors of the torch call, also those in a list."""
        return self._arguments_of("tensor")

    @property
    def numbers(self) -> list[int]:
        """The whole numbers of the torch call, such as sizes and axes."""
        return [int(each.number or 0) for each in self._arguments_of("int")]

    def _arguments_of(self, kind: str) -> list[Operand]:
        return [it for each in self.arguments for it in (each, *each.parts) if it.kind == kind]

    @property
    def shapes(self) -> str:
        return " and ".join(str(each.shape) for each in self.tensors)

    @property
    def dtypes(self) -> str:
        return " and ".join(dict.fromkeys(each.dtype for each in self.tensors))

    @property
    def receiver(self) -> str:
        """What to call the layer or function that refused its values."""
        if self.layer.type:
            return f"`nn.{self.layer.type}`"
        return f"`{self.call}`" if self.call else "this operation"

    @property
    def similar(self) -> str:
        name = self.namesakes.similar
        return f". A similar name is `{name}`" if name else ""

    def raised(self, *errors: str) -> bool:
        return self.crash.error in errors

    def says(self, pattern: str) -> bool:
        """Whether the exception's message holds this pattern."""
        return bool(re.search(pattern, self.message))

    def lacks(self, pattern: str) -> bool:
        """Whether such a name or attribute was not found."""
        return bool(re.fullmatch(pattern, self.name or ""))

    def line_with(self, pattern: str) -> Suspect | None:
        """The first line of the answer that holds this pattern."""
        lines = numbered_lines(self.code)
        return next((line for line in lines if re.search(pattern, line.text)), None)

    def writes(self, pattern: str) -> bool:
        """Whether the statement that raised holds this pattern."""
        return bool(re.search(pattern, self.line.statement))

    def calls(self, pattern: str) -> bool:
        """Whether the call that raised has such a name."""
        return bool(re.fullmatch(pattern, self.call))

    def refused(self, pattern: str) -> bool:
        """Whether such a torch call took the types of its arguments, and refused their values."""
        return bool(self.crash.call) and self.calls(pattern) and not self.raised("TypeError")

    def makes(self, pattern: str = ".*") -> bool:
        """Whether the constructor of such a layer raised."""
        return self.layer.source == "__init__" and bool(re.fullmatch(pattern, self.layer.type))

    def tries(self, form: str, *kinds: str) -> Operand | None:
        """The subject of the failed expression, if it is used in this way and of such a kind."""
        fits = self.line.form in form.split() and (not kinds or self.subject.kind in kinds)
        on_this_line = not self.crash.inside or self.crash.call in ("getitem", "setitem")
        return self.subject if fits and on_this_line else None

    def given_a(self, *kinds: str) -> Operand | None:
        """The first value of such a kind that the failed call was given."""
        return self.first(lambda it: it.kind in kinds)

    def first(self, test: Callable[[Operand], object]) -> Operand | None:
        """The first of the values given to the failed call that passes the test."""
        return next(filter(test, self.given), None)

    def wrong_type(self, *kinds: str) -> Operand | None:
        """A value of such a kind that was used where its type does not work."""
        if not self.raised("TypeError", "AttributeError") or self.bad_call:
            return None
        if subject := self.tries("attribute index", *kinds):
            return subject
        # Python and torch both name the type that they refuse, whatever their other words.
        words = set(re.findall(r"\w+", self.message.partition("expected")[0]))
        inputs = () if self.makes() else self.crash.layer_arguments[:1]
        for it in [*self.operands, *inputs]:
            names = TYPE_NAMES.get(it.kind, {it.type})
            if it.kind in kinds and it.text != "None" and words & names:
                return it
        unknown = [it for it in self.operands if it.kind == "unknown"]
        is_named = any(words & TYPE_NAMES.get(kind, set()) for kind in kinds)
        return unknown[0] if is_named and len(unknown) == 1 and not self.layer.type else None

    @property
    def bad_call(self) -> str | None:
        """The name of the function whose arguments do not fit the call."""
        found = self.raised("TypeError") and BAD_CALL.search(self.message)
        return found[1] if found else None

    def method(self, name: str | None) -> Suspect | None:
        methods = self.answer.methods
        return Suspect(name, methods[name]) if name and name in methods else None

    def misspelt(self, name: str) -> Suspect | None:
        """The method that was meant to be `name`. No code of the student's calls it."""
        if name in self.answer.methods:
            return None
        text = "\n".join(block.source for block in self.code)
        called = re.findall(r"(?<!def )(?<!\)\.)\b(\w+)\(", text)  # `super().x()` is no call of it
        unused = (each for each in self.answer.methods if each not in called)
        bare = {each.replace("_", "").lower(): each for each in unused}
        close = difflib.get_close_matches(name.strip("_"), bare, n=1, cutoff=0.65)
        return self.method(bare[close[0]]) if close else None

    def method_without_self(self) -> DefLine | None:
        running = self.crash.functions[-1].name if self.name == "self" else self.bad_call
        suspects = (each for each in def_lines(self.code) if each.text == running)
        is_own = self.name == "self" or self.says(r"\w\.\w+\(\) (takes|got multiple)")
        wrong = (each for each in suspects if each.is_method and each.first_argument != "self")
        return next(wrong, None) if is_own else None


class Cause(NamedTuple):
    """One known cause of a crash.

    It fits if `when` returns a true value. If that value has a line, the line is blamed. `found`
    is a template, in which `c` is the clues and `it` is that value. `mistake` and `hint` are fixed
    text, because a student also sees them for a hidden input.
    """

    mistake: str
    when: Callable[[Clues], object]
    found: str
    hint: str
