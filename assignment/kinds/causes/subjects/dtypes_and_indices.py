"""Crashes on a wrong dtype or index, and on other arguments that torch refuses."""

import re

from assignment.kinds.causes.clues import Cause
from assignment.kinds.causes.conditions import at_its_use, with_dtype

CAUSES = (
    Cause(
        "index is not an integer",
        lambda c: (
            c.refused("getitem|setitem|gather|one_hot|index_select")
            and c.says("(?i)long|int64")
            and "float" in c.operands[-1].dtype
            and c.operands[-1]
        ),
        "`{it.text}` is used as an index, but it has dtype {it.dtype}",
        "indices must be whole numbers. Which step made them floats?",
    ),
    Cause(
        "float64 meets float32",
        lambda c: (
            c.refused(".+")
            and c.says("(?i)double|float64")
            and "float32" in c.dtypes
            and with_dtype(c, "float64")
        ),
        "{c.receiver} is given tensors of two dtypes: {c.dtypes}",
        "NumPy and `.double()` give float64. All tensors here need the same dtype as the input",
    ),
    Cause(
        "integers in place of floats",
        lambda c: (
            c.refused(".+")
            and c.says(r"Long|Bool|Byte|\b(long|bool)\b")
            and not c.calls("getitem|setitem")
            and with_dtype(c, "int64", "bool", "uint8")
        ),
        "{c.receiver} cannot work with the dtype {it.dtype}. It needs floats",
        "whole numbers and comparisons do not give float tensors. Check the dtype of each value",
    ),
    Cause(
        "mask of another shape",
        lambda c: c.refused("getitem|setitem") and c.says("shape of the mask"),
        "a tensor is indexed with a mask, and their shapes differ: {c.shapes}",
        "a mask needs one True or False for each position of the axes that it selects",
    ),
    Cause(
        "negative step",
        lambda c: c.raised("ValueError") and c.tries("index") and c.writes(r":[^:,]*:-\d"),
        "a slice of a tensor has a negative step. NumPy allows this, but torch does not",
        "torch has a function that reverses an axis",
    ),
    Cause(
        "too many indices",
        lambda c: (
            c.raised("IndexError")
            and c.tries("index")
            and c.says("too many indices|0-dim")
            and (c.arguments or [at_its_use(c.subject)])[0]
        ),
        "`{c.subject.text}` has shape {it.shape}, so it cannot take this many indices",
        "use at most one index for each axis. A tensor with one number has no axis",
    ),
    Cause(
        "index out of range",
        lambda c: c.raised("IndexError") and c.tries("index") and c.says("out of (range|bounds)"),
        "an index is too large for `{c.subject.text}`: {c.crash.message}",
        "the last index is the length minus 1. Does the length come from this same object?",
    ),
    Cause(
        "key not found",
        lambda c: c.raised("KeyError") and bool(c.tries("index")),
        "`{c.subject.text}` has no key {c.crash.message}",
        "which keys can arrive here? A tensor and a number are different keys",
    ),
    Cause(
        "arguments do not fit",
        lambda c: re.search(r"invalid combination.*? got (\(.*?\)), but", c.crash.message),
        "`{c.call}` cannot take arguments of these types and names: {it[1]}",
        "compare their order, names and types with the documentation. A list is not a tensor",
    ),
)
