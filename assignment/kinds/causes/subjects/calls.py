"""Crashes on a call whose arguments do not fit the function."""

import math

from assignment.kinds.causes.clues import Cause
from assignment.kinds.causes.conditions import CONVOLUTION

CAUSES = (
    Cause(
        "unknown keyword",
        lambda c: c.bad_call and c.says("unexpected keyword"),
        "this call uses a name that the function does not have: {c.crash.message}",
        "find the names of the arguments in the documentation of the function",
    ),
    Cause(
        "missing argument",
        lambda c: c.bad_call and c.says(r"missing \d"),
        "this call has too few arguments: {c.crash.message}",
        "compare the call with the arguments in the documentation or in the `def` line",
    ),
    Cause(
        "several items appended",
        lambda c: c.bad_call == "append" and len(c.operands) > 1,
        "`append` is given several values, but it adds only one item",
        "how can one item hold several values?",
    ),
    Cause(
        "too many arguments",
        lambda c: c.bad_call and c.says("(was|were) given|multiple values"),
        "this call has too many arguments: {c.crash.message}",
        "compare the call with the documentation. For a method, Python counts `self` too",
    ),
    Cause(
        "number in place of the bias",
        lambda c: c.calls(CONVOLUTION) and c.says(r"got \(\w+, \w+, int\b"),
        "the third argument of `{c.call}` is the bias, but it is given a whole number",
        "give settings such as the stride and the padding with their names",
    ),
    Cause(
        "empty random range",
        lambda c: (
            c.raised("ValueError", "RuntimeError")
            and c.calls("randint|randrange|integers")
            and c.says("high|empty range|less than")
        ),
        "`{c.call}` is given a range with no number in it",
        "`random.randint` can give its upper limit. NumPy, torch and `randrange` never give it",
    ),
    Cause(
        "tensor given to math",
        lambda c: c.refused("float") and math.prod(c.data.shape) != 1 and c.writes(r"\bmath\."),
        "a function of `math` is given a tensor of shape {c.data.shape}. It takes only one number",
        "torch has its own version, which works on every value of a tensor",
    ),
)
