"""Crashes that any Python program can have."""

from assignment.kinds.causes.clues import Cause

CAUSES = (
    Cause(
        "^ used as a power",
        lambda c: c.refused("xor") and "float" in c.data.dtype,
        "`^` is used on floats. In Python, it means exclusive or",
        "Python writes a power with another operator",
    ),
    Cause(
        "division by zero",
        lambda c: c.raised("ZeroDivisionError"),
        "`{c.line.statement}` divides by zero",
        "follow the value that you divide by. Does any line increase it?",
    ),
    Cause(
        "endless recursion",
        lambda c: c.raised("RecursionError"),
        "a function calls itself again and again",
        "`self(x)` calls `forward`, and `len(self)` calls `__len__`. Does a method call itself?",
    ),
    Cause(
        "file not found",
        lambda c: c.raised("FileNotFoundError"),
        "the code opens a file that is not here: {c.crash.message}",
        "the checks run in another folder. Your answer should not need a file from your computer",
    ),
    Cause(
        "access denied",
        lambda c: c.raised("PermissionError"),
        "the code tries something that is not allowed here: {c.crash.message}",
        "the grader has no network. It does not start other programs or open other files",
    ),
)
