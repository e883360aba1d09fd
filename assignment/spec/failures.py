"""Ways in which any answer can go wrong while it runs."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from assignment.spec.records import Location, Record

Limit = Literal[
    "cpu_time", "call_time", "wall_time", "memory", "file_size", "output", "evidence", "analysis"
]

MAX_TEXT = 200
MAX_OPERANDS = 12
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Sizes = Annotated[tuple[Annotated[int, Field(ge=0, le=2**63)], ...], Field(max_length=64)]
OperandKind = Literal[
    "tensor",
    "array",
    "layer",
    "dataset",
    "class",
    "function",
    "module",
    "pair",  # values and indices, as `max` gives them
    "tuple",
    "list",
    "dict",
    "bool",
    "int",
    "float",
    "none",
    "other",
    "unknown",  # only running the code again would tell
]
Form = Literal["call", "attribute", "index", "operator", "unpack", "loop", "other"]


class Operand(Record):
    """One value that was in use at a crash."""

    kind: OperandKind = "unknown"
    text: Text = ""  # as the student wrote it, or the name of a library's argument
    type: Text = ""  # of a class or function, its own name
    shape: Sizes = ()
    dtype: Text = ""
    requires_grad: bool = False
    is_leaf: bool = True
    contiguous: bool = True
    number: float | None = None
    length: int | None = None
    parts: Annotated[tuple[Operand, ...], Field(max_length=MAX_OPERANDS)] = ()  # the first ones
    at: Location | None = None  # the line that made it
    source: Text = ""  # the expression that made it


Operands = Annotated[tuple[Operand, ...], Field(max_length=MAX_OPERANDS)]


class FailedExpression(Record):
    """The part of the student's line that raised."""

    form: Form = "other"
    statement: Text = ""
    subject: Operand = Field(default_factory=Operand)  # what is called, indexed or unpacked
    owner: Operand = Field(default_factory=Operand)  # of a method that is called
    operands: Operands = ()  # arguments, indices, the sides of an operator, or names to fill
    values: Operands = ()  # all that is known on the line


class RunningFunction(Record):
    name: Text
    at: Location | None = None  # its `def`
    calls_super: bool = False


class Namesakes(Record):
    """What the code does have, when a name or an attribute was not found."""

    similar: Text = ""
    attribute: Location | None = None  # where `self.name` is set, or the method is defined
    constructor_local: Location | None = None
    constructor_argument: bool = False


class Crash(Record):
    """An exception that came out of the student's code."""

    error: str
    message: str
    at: Location | None = None
    name: str | None = None  # the variable or attribute that was not found
    inside: str | None = None  # the library function that raised, such as `Module.__setattr__`
    call: str | None = None  # the torch call that refused its arguments
    arguments: Operands = ()  # of that call
    gradients_off_at: Location | None = None  # the `no_grad` around that call
    layer: Operand = Field(default_factory=Operand)  # torch's, running or being made
    layer_arguments: Operands = ()
    layer_given_tensor: str | None = None  # as in `nn.ReLU(x)`, which makes a layer
    expression: FailedExpression = Field(default_factory=FailedExpression)
    functions: tuple[RunningFunction, ...] = ()  # the student's outermost and innermost
    namesakes: Namesakes = Field(default_factory=Namesakes)

    def __str__(self) -> str:
        return f"{self.error}: {self.message}".removesuffix(": ")


class Stop(Record):
    """The process ended early. The trusted side writes this, never the student's."""

    limit: Limit | None  # None: it exited or died by itself
    message: str  # "it used more than 20 s of CPU time in one call"
    at: Location | None = None


def not_followed(cause: str) -> Stop:
    """The kit's own code failed on an answer. That is our bug, or else the answer's forgery."""
    return Stop(limit="analysis", message=f"the checks could not follow what it does ({cause})")
