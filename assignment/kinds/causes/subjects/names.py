"""Crashes on a variable or an attribute of `self` that is not set."""

from assignment.kinds.causes.clues import Cause, Suspect

CAUSES = (
    Cause(
        "kept in a local variable",
        lambda c: (
            not c.namesakes.attribute
            and c.namesakes.constructor_local
            and c.crash.functions[-1].name != "__init__"
            and Suspect("", c.namesakes.constructor_local)
        ),
        "`{c.name}` is a local variable of `__init__`. It is gone when `__init__` ends",
        "where can one method store a value so that the other methods can use it?",
    ),
    Cause(
        "argument not stored",
        lambda c: not c.namesakes.attribute and c.namesakes.constructor_argument,
        "`{c.name}` is an argument of `__init__`, and `__init__` does not store it",
        "an argument exists only inside its own method. How can other methods get its value?",
    ),
    Cause(
        "self. is missing",
        lambda c: c.raised("NameError") and c.namesakes.attribute,
        "there is no variable `{c.name}`, but the object has an attribute with this name",
        "how does a method reach the attributes of its own object?",
    ),
    Cause(
        "attribute set too late",
        lambda c: c.raised("AttributeError") and c.namesakes.attribute,
        "`self.{c.name}` is used here, but the line that sets it ({c.namesakes.attribute}) "
        "has not run",
        "check the order of the lines. Does the line that sets it always run first?",
    ),
    Cause(
        "unknown name",
        lambda c: c.raised("NameError") and c.name and c.says("is not defined$"),
        "the name `{c.name}` is not defined{c.similar}",
        "check the spelling and the capital letters. Is the name set or imported before this line?",
    ),
    Cause(
        "variable used before it is set",
        lambda c: c.raised("UnboundLocalError"),
        "this line reads a variable before the function gives it a value: {c.crash.message}",
        "a sum or a counter needs a first value. Does every branch set the variable?",
    ),
)
