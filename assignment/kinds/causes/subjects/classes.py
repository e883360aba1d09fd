"""Crashes that come from the imports, or from how a class and its methods are defined."""

from __future__ import annotations

import re

from assignment.kinds.causes.clues import Cause, Clues, Suspect
from assignment.kinds.causes.conditions import is_unwritten

USUAL_IMPORTS = (
    r"torch|torchvision|nn|F|np|numpy|math|random|optim|transforms|tqdm|plt|Tensor|Dataset"
    r"|DataLoader|OrderedDict|Module|Sequential|Linear|Flatten|ReLU|(Conv|MaxPool)\dd"
)
MODULE_METHODS = ("train", "eval", "to", "parameters", "named_parameters", "children", "modules")


def hidden_method(c: Clues) -> Suspect | None:
    """A method that PyTorch called, under a name that the student took for something else."""
    if not c.crash.functions:
        return c.method(c.bad_call) if c.bad_call in MODULE_METHODS else None
    entered = c.crash.functions[0]
    hides = entered.name in MODULE_METHODS and not entered.calls_super
    return c.method(entered.name) if hides else None


CAUSES = (
    Cause(
        "not written yet",
        lambda c: is_unwritten(c.crash),
        "this part is not written yet",
        "the docstring says what to write. Write your code, then delete the `raise` line",
    ),
    # Imports.
    Cause(
        "missing package",
        lambda c: c.raised("ModuleNotFoundError"),
        "the package or file `{c.name}` is not installed here, and it is not part of your work",
        "check the spelling. Use only the course's packages, and hand in your own files too",
    ),
    Cause(
        "wrong import",
        lambda c: c.raised("ImportError"),
        "this import asks for a name that the package does not have: {c.crash.message}",
        "find the name in the documentation. Capital letters matter",
    ),
    Cause(
        "missing import",
        lambda c: c.raised("NameError") and c.lacks(USUAL_IMPORTS),
        "`{c.name}` is used here, but no `import` line gives this name",
        "keep the `import` lines of the starter file. A layer also needs `nn.` before its name",
    ),
    # The class and its methods.
    Cause(
        "not a module",
        lambda c: c.answer.is_module is False and Suspect("", c.answer.at),
        "the class does not inherit from `nn.Module`",
        "compare your `class` line with the one in the starter file",
    ),
    Cause(
        "misspelt __init__",
        lambda c: c.misspelt("__init__"),
        "Python never calls the method `{it.text}`. The constructor must be named `__init__`",
        "check the letters, and count the underscores on each side",
    ),
    Cause(
        "method hides one of nn.Module",
        hidden_method,
        "`nn.Module` already has a method `{it.text}`, and PyTorch calls it. Yours replaces it",
        "give your own method a different name",
    ),
    Cause(
        "method without self",
        lambda c: c.method_without_self(),
        "the method `{it.text}` does not have `self` as its first argument",
        "Python passes the object itself to every method. Which argument receives it?",
    ),
    Cause(
        "self outside a method",
        lambda c: c.raised("NameError") and c.name == "self",
        "`self` is used in a function that has no argument `self`",
        "a `@staticmethod` gets no object. It can use only its own arguments",
    ),
    Cause(
        "super names another class",
        lambda c: (
            c.says(r"^super\(type, obj\)")
            or (c.raised("NameError") and c.writes(rf"super\({re.escape(c.name or '?')}, "))
        ),
        "`super(...)` is given the name of another class, not the name of this class",
        "did you copy this line from another class? `super()` also works with no arguments",
    ),
    Cause(
        "super called wrongly",
        lambda c: (
            c.raised("TypeError", "AttributeError")
            and c.writes(
                r"^super(\.|\(self\)|\(.*\)\.(?!__init__)_*ini?t)|^super\(.*\)\.__init__\(\w"
            )
        ),
        "`{c.line.statement}` does not run the constructor of the parent class correctly",
        "compare this line with the starter file: the parentheses, underscores and arguments",
    ),
    Cause(
        "missing super().__init__()",
        lambda c: (
            c.raised("AttributeError")
            and (
                c.crash.inside in ("__setattr__", "register_parameter", "register_buffer")
                or c.lacks(r"_(parameters|modules|buffers|\w+ward_hooks)")
            )
        ),
        "the constructor of `nn.Module` has not run, so the model cannot hold layers yet",
        "what must the `__init__` of a subclass call first?",
    ),
    Cause(
        "container called",
        lambda c: (
            c.raised("NotImplementedError")
            and c.layer.type in ("ModuleList", "ModuleDict", "ParameterList")
        ),
        "an `nn.{c.layer.type}` only holds layers. It cannot be called like a layer",
        "call its layers one by one, or choose a container that runs them in order",
    ),
    Cause(
        "no forward",
        lambda c: (
            c.raised("NotImplementedError") and not c.answer.has_forward and c.misspelt("forward")
        ),
        "the class has a method `{it.text}`, but no method `forward`",
        "PyTorch finds the method by its exact name. Check the spelling",
    ),
    Cause(
        "forward outside the class",
        lambda c: (
            c.raised("NotImplementedError")
            and not c.answer.has_forward
            and c.answer.misplaced_forward
            and Suspect("", c.answer.misplaced_forward)
        ),
        "this `forward` is not a method of the class",
        "check the indentation. Each `def` of a class starts in the same column",
    ),
    Cause(
        "forward not defined",
        lambda c: c.crash.inside == "_forward_unimplemented",
        "`{c.layer.type}` is called, but its class has no method `forward`",
        "calling a model runs its `forward` method. Check its spelling and its indentation",
    ),
    Cause(
        "no __len__",
        lambda c: not c.crash.at and c.says(r"has no len\(\)") and (c.misspelt("__len__") or True),
        "the data set has no method named `__len__`",
        "`len(data)` calls this method. Check its spelling, underscores and indentation",
    ),
    Cause(
        "no __getitem__",
        lambda c: (
            not c.crash.at
            and (c.crash.inside == "__getitem__" or c.says("not subscriptable"))
            and (c.misspelt("__getitem__") or True)
        ),
        "the data set has no method named `__getitem__`",
        "`data[index]` calls this method. Check its spelling, underscores and indentation",
    ),
    Cause(
        "length is not an integer",
        lambda c: (
            not c.crash.at and c.says("as an integer|__len__.. should") and c.method("__len__")
        ),
        "`__len__` does not return a whole number of 0 or more: {c.crash.message}",
        "check that the method has a `return`, and that it returns one count",
    ),
    Cause(
        "__init__ returns a value",
        lambda c: not c.crash.at and c.says("should return None") and c.method("__init__"),
        "`__init__` returns a value. It must return nothing",
        "the constructor only stores things in `self`. Which method gives the result?",
    ),
    Cause(
        "method arguments",
        lambda c: not c.crash.at and c.method(c.bad_call),
        "`{it.text}` cannot be called with the arguments of the task: {c.crash.message}",
        "keep the arguments of the starter file. Give a default value to each one that you add",
    ),
)
