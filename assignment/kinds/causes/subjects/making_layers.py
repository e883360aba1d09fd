"""Crashes that come from how a layer or an optimiser is made."""

from __future__ import annotations

import re

from assignment.kinds.causes.clues import Cause, Clues, Suspect
from assignment.kinds.causes.conditions import CONVOLUTION, POOLING, at_its_use
from assignment.spec.failures import Operand


def trailing_comma(c: Clues) -> Operand | None:
    value = c.tries("call", "tuple") or c.wrong_type("tuple")
    if c.makes() and c.raised("TypeError"):
        value = c.given_a("tuple")
    return value if value and value.at and value.source.endswith(",)") else None


def uncalled_class(c: Clues) -> Suspect | None:
    if c.makes("Sequential|ModuleList") and c.raised("TypeError"):
        nested = ((each, part) for each in c.given for part in (each, *each.parts))
        return next((Suspect(it.type, each.at) for each, it in nested if it.kind == "class"), None)
    # The class was stored under another name, and that name is called on the data.
    stored_class = c.bad_call and c.subject.kind == "class" and c.subject.at and c.subject.type
    name = c.crash.layer_given_tensor or stored_class
    stored = name and c.line_with(rf"= *(torch\.)?nn\.{re.escape(name)} *(#.*)?$")
    return Suspect(name, stored.at) if name and stored else None


def float_size(c: Clues) -> Operand | None:
    if not c.raised("TypeError", "IndexError") or c.bad_call:
        return None
    # A layer keeps its stride or padding unchecked, so the fault shows only when it runs.
    candidates = [each.replace(at=c.layer.at) for each in c.layer.parts]
    takes_sizes = c.makes("Linear|Conv.*|.*Norm.*|Embedding") or c.line.form == "index"
    if takes_sizes or (c.says("float") and c.says(r"\bint(s|eger|egers)?\b")):
        candidates = [*c.given, *candidates]
    for whole in candidates:
        floats = [it.number or 0 for it in (whole, *whole.parts) if it.kind == "float"]
        if floats and floats[0] >= 1:  # a smaller one is a rate, such as `eps`
            return whole.replace(number=floats[0])
    return None


CAUSES = (
    Cause(
        "comma after a value",
        trailing_comma,
        "the comma at the end of this line makes `{it.text}` a tuple with one item",
        "in Python, `a = b,` and `a = b` are different. Look at the end of the line",
    ),
    Cause(
        "list of layers called",
        lambda c: (
            c.tries("call", "list", "tuple", "dict")
            and c.raised("TypeError")
            and c.subject.parts[0].kind == "layer"
            and c.subject
        ),
        "`{it.text}` is a Python {it.type} of layers. It cannot be called like a layer",
        "which container of `torch.nn` runs its layers in order?",
    ),
    Cause(
        "layer class without parentheses",
        uncalled_class,
        "`{it.text}` is the layer class itself. Without parentheses, no layer is made",
        "a class makes a layer only when you call it. Compare it with your other layers",
    ),
    Cause(
        "list in nn.Sequential",
        lambda c: c.makes("Sequential") and at_its_use(c.given_a("list", "tuple", "dict")),
        "`nn.Sequential` is given a {it.type}. It takes each layer as a separate argument",
        "how does Python pass the items of a list as separate arguments?",
    ),
    Cause(
        "function in nn.Sequential",
        lambda c: c.makes("Sequential") and c.given_a("function"),
        "`nn.Sequential` is given the function `{it.type}`. It takes only layers",
        "most functions of `torch.nn.functional` also exist as a layer in `torch.nn`",
    ),
    Cause(
        "nn.ModuleList without a list",
        lambda c: c.calls("ModuleList") and c.raised("TypeError") and c.bad_call,
        "`nn.ModuleList` is given separate layers. It takes one list of layers",
        "compare the arguments of `nn.ModuleList` and `nn.Sequential` in the documentation",
    ),
    Cause(
        "layer class called on a tensor",
        lambda c: (
            c.crash.layer_given_tensor
            or (
                c.subject.kind == "class"
                and c.says("multiple values")
                and c.crash.functions[-1].name == "forward"
                and c.subject.type
            )
            or (
                c.bad_call == "__init__"
                and re.match(r"(torch\.)?nn\.", c.subject.text)
                and c.operands[0].kind == "tensor"
                and c.subject.type
            )
        ),
        "`{it}(...)` is given a tensor. This makes a new layer, and does not apply one",
        "there are two steps: first make the layer, then call it on the data",
    ),
    Cause(
        "function used as a layer",
        lambda c: (
            c.raised("TypeError")
            and c.says(r"missing \d.*input")
            and c.subject.kind == "function"
            and c.crash.functions[-1].name == "__init__"
        ),
        "`{c.subject.text}` is a function. It needs a tensor, and it does not make a layer",
        "functions are called in `forward`. Layers from `torch.nn` are made in `__init__`",
    ),
    Cause(
        "size is a float",
        float_size,
        "sizes and indices must be whole numbers, but `{it.text}` gives the float {it.number}",
        "in Python, division with `/` always gives a float. Which division gives an integer?",
    ),
    Cause(
        "shape in place of a size",
        lambda c: (
            c.raised("TypeError")
            and c.says(r"got \(torch.Size, int|(and|:) 'torch.Size'|Size' object cannot be int")
        ),
        "a whole shape is used where one size is needed",
        "`x.shape` and `x.size()` hold the size of every axis. Which axis do you need?",
    ),
    Cause(
        "size is not a number",
        lambda c: (
            c.raised("TypeError")
            and c.makes("Linear|.*Norm.*|Conv.*")
            and c.first(lambda it: re.search("_features|_channels", it.text) and it.kind != "int")
        ),
        "`{it.text}` of `nn.{c.layer.type}` must be one whole number, but it has type {it.type}",
        "this argument counts features or channels. It is not a shape or a tensor",
    ),
    Cause(
        "tensor in place of a parameter",
        lambda c: (
            c.raised("TypeError") and c.crash.inside == "__setattr__" and c.says("as parameter")
        ),
        "a plain value is assigned to a weight of a layer. A weight must be an `nn.Parameter`",
        "wrap the tensor, or copy its values into the weight that exists",
    ),
    Cause(
        "layer replaced by its result",
        lambda c: c.says("as child module") and c.writes(r"^self\.\w+ = "),
        "this line stores another value in an attribute that holds a layer",
        "keep the result of a layer in a local variable",
    ),
    Cause(
        "dropout probability",
        lambda c: (
            c.raised("ValueError")
            and (c.makes("Dropout.*") or c.calls("dropout.*"))
            and c.first(lambda it: it.number and not 0 <= it.number <= 1)
        ),
        "dropout is given {it.number:g}, but it takes a number from 0 to 1",
        "the argument is the share of values to drop. It is not a percentage or a size",
    ),
    Cause(
        "groups do not divide the channels",
        lambda c: c.raised("ValueError") and c.makes("Conv.*") and c.says("groups"),
        "`groups` does not fit the channels of this convolution: {c.crash.message}",
        "each group gets the same number of input channels and of output channels",
    ),
    Cause(
        "padding does not fit",
        lambda c: (
            (c.makes("Conv.*") or c.calls(f"{CONVOLUTION}|{POOLING}"))
            and c.says("padding=.same|padding string|pad should|'padding'.*not str")
            and c.layer
        ),
        "this layer cannot use this padding: {c.crash.message}",
        "read in the documentation which paddings work with your stride and kernel size",
    ),
    Cause(
        "optimiser without parameters",
        lambda c: c.raised("ValueError") and c.says("empty parameter list"),
        "the optimiser is given no parameters",
        "`parameters()` gives only the layers that are stored in the model, and gives them once",
    ),
)
