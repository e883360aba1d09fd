"""Crashes on a value of the wrong type, such as None or a tuple in the place of a tensor."""

from __future__ import annotations

import re

from assignment.kinds.causes.clues import Cause, Clues, Suspect
from assignment.kinds.causes.conditions import CONVOLUTION, at_its_use
from assignment.spec.failures import Operand

TORCH_ONLY = r"to|float|double|long|unsqueeze|permute|dim|numel|detach|cpu|cuda|device|numpy|exp"
TENSOR_METHODS = rf"{TORCH_ONLY}|shape|size|view|reshape|flatten|mean|std|sum|item|max|argmax"
# Such as `x.max(1)` and `torch.max(x, dim=1)`, with nothing taken from the result.
PAIR_CALL = re.compile(
    r"(?<!np)(?<!numpy)\.(?:max|min|median|mode|sort|topk)"
    r"\((?:(?:[^()]|\([^()]*\))*, )?(?:dim=|axis=)?-?\d+(?:, keepdims?=\w+|, True)?\)(?![\[.])"
)


def sequence_as_tensor(c: Clues) -> Operand | None:
    it = c.wrong_type("list", "tuple")
    if it is None or it.type == "Size" or c.makes():
        return None
    holds_tensors = c.line.form == "call" and any(part.kind == "tensor" for part in it.parts)
    needs_tensor = c.says(r"be Tensor, not|slices, not tuple") or (
        c.calls(CONVOLUTION) and it in c.operands[:2]
    )
    if not (holds_tensors or needs_tensor or c.lacks(TENSOR_METHODS)):
        return None
    # A list is usually meant to be one. A tuple is usually a result that was not unpacked.
    return it if it.kind == "tuple" else at_its_use(it)


def layer_as_tensor(c: Clues) -> Operand | None:
    is_asked = c.lacks(TENSOR_METHODS) and c.subject.text != "self"
    it = c.wrong_type("layer") if c.raised("TypeError") or is_asked else None
    if it is None or (c.line.form == "index" and it.type.startswith(("Module", "Sequential"))):
        return None
    return at_its_use(it) if it.text.startswith("self.") else it


def pair_used(c: Clues) -> Operand | None:
    if not c.raised("TypeError", "AttributeError") or c.bad_call:
        return None
    if pair := c.tries("attribute", "pair") or c.given_a("pair"):
        return pair if pair.source else Operand(source=pair.type)
    # Comparing the pair with a tensor gives a plain False, which fails one step later.
    if not (c.says("return_types") or c.tries("attribute", "bool")):
        return None
    if pair := next((each for each in c.line.values if each.kind == "pair"), None):
        return pair
    return next((it for it in (*c.operands, c.subject) if PAIR_CALL.search(it.source)), None)


def counter_as_data(c: Clues) -> Suspect | None:
    """The first name of `for images, labels in enumerate(loader)`, given to the model."""
    if c.layer.source != "forward" or c.input.kind != "int":
        return None
    return c.line_with(rf"for {re.escape(c.operands[0].text)}, .* in enumerate\(")


CAUSES = (
    Cause(
        "values and indices used as one tensor",
        pair_used,
        "`{it.source}` gives a pair of tensors: the values and their indices. "
        "The pair is used as one tensor",
        "with a `dim`, `max`, `min`, `sort` and `topk` return two results. Which one do you need?",
    ),
    Cause(
        "method not called",
        lambda c: c.wrong_type("function"),
        "`{it.text}` is a function or a method, and it is not called",
        "without parentheses, you get the method itself and not its result",
    ),
    Cause(
        "class not called",
        lambda c: (
            c.raised("TypeError", "AttributeError")
            and c.writes(r"^with [\w.]+:")
            and c.says("context manager|__enter__")
        ),
        "the name after `with` is not called",
        "without parentheses, you get the class itself and not an object of it",
    ),
    Cause(
        "layer used as a tensor",
        layer_as_tensor,
        "`{it.text}` is a layer or a model, and it is used like a tensor",
        "a layer gives a tensor only when you call it on its input",
    ),
    Cause(
        "gradient is None",
        lambda c: (it := c.wrong_type("none")) and it.text.endswith(".grad") and at_its_use(it),
        "`{it.text}` is None, but a value is needed",
        "a tensor has no gradient until `backward` reaches it. Which tensors must you skip?",
    ),
    Cause(
        "value is None",
        lambda c: (
            c.raised("TypeError", "AttributeError")
            and (c.tries("call loop unpack", "none") or c.wrong_type("none"))
        ),
        "`{it.text}` is None, but a value is needed",
        "where does it come from? A function with no `return` gives None, and so does `append`",
    ),
    Cause(
        "batch not unpacked",
        lambda c: (
            c.layer.source == "forward"
            and not c.layer.at
            and [part.dtype for part in c.input.parts][1:] == ["int64"]
            and c.operands[0]
        ),
        "the model is given `{it.text}`, which holds both the images and the labels",
        "each batch of a `DataLoader` has two parts. Which part is the input of the model?",
    ),
    Cause(
        "counter used as data",
        counter_as_data,
        "`{c.operands[0].text}` is the counter of `enumerate`, and it is given to the model",
        "`enumerate` gives two things: a counter, and the whole batch",
    ),
    Cause(
        "NumPy array given to torch",
        lambda c: c.wrong_type("array") if not c.tries("attribute index") else None,
        "`{it.text}` is a NumPy array, but a tensor is needed",
        "torch does not convert arrays for you. Can you make this value with torch?",
    ),
    Cause(
        "tensor given to NumPy",
        lambda c: (
            c.raised("TypeError")
            and c.subject.text.startswith(("np.", "numpy."))
            and c.operands[0].kind == "tensor"
        ),
        "`{c.subject.text}` is a NumPy function, and it is given a tensor",
        "torch has its own version of nearly every NumPy function",
    ),
    Cause(
        "several values in place of a tensor",
        sequence_as_tensor,
        "`{it.text}` is a Python {it.type}, and it is used like a tensor: {c.crash.message}",
        "take out the one tensor that you need, or make one tensor from the items",
    ),
    Cause(
        "tensors not in a list",
        lambda c: (
            c.calls("cat|concat|concatenate|stack")
            and c.raised("TypeError")
            and c.operands[0].kind == "tensor"
        ),
        "`{c.call}` is given a tensor as its first argument. It takes a list of tensors",
        "all the tensors to join go together in the first argument",
    ),
    Cause(
        "axes not in a tuple",
        lambda c: (
            c.raised("TypeError")
            and c.calls("mean|sum|amax|amin|std|var")
            and sum(it.kind == "int" for it in c.operands) > 1
        ),
        "`{c.call}` is given several axes as separate arguments",
        "`dim` is one argument. How can one argument hold several numbers?",
    ),
    Cause(
        "backward on a number",
        lambda c: c.name == "backward" and c.tries("attribute", "float", "int", "array"),
        "`{it.text}` has type {it.type}. It is not a tensor, so it has no gradient",
        "`.item()` keeps only the number. Which value does `backward` need?",
    ),
    Cause(
        "number used as a tensor",
        lambda c: (
            c.raised("TypeError", "AttributeError")
            and (c.line.form != "attribute" or c.lacks(TENSOR_METHODS))
            and bool(
                c.tries("attribute index", "int", "float", "bool")
                or (c.says("must be Tensor") and c.wrong_type("int", "float"))
            )
        ),
        "a Python number is used like a tensor: {c.crash.message}",
        "which step gives a plain number? `.item()`, `len` and `.size(0)` all do",
    ),
    Cause(
        "value called like a function",
        lambda c: (
            c.raised("TypeError")
            and c.says("not callable")
            and c.tries("call")
            and c.subject.type
            and Suspect(c.subject.text)
        ),
        "`{it.text}` has type {c.subject.type}. It is not a function, so it cannot be called",
        "use `[ ]` to take an item. Check also for a missing `*`, or a name that is used twice",
    ),
    Cause(
        "DataLoader used wrongly",
        lambda c: c.raised("TypeError", "AttributeError") and c.says("'DataLoader' object"),
        "a `DataLoader` cannot be used in this way: {c.crash.message}",
        "a `DataLoader` is not a tensor or a list. It gives its batches in a `for` loop",
    ),
    Cause(
        "generator used as a list",
        lambda c: (
            c.raised("TypeError")
            and c.says("has no len|not subscriptable")
            and next(
                (it for it in c.line.values if it.type in ("generator", "filter", "map", "zip")),
                None,
            )
        ),
        "`{it.text}` is a `{it.type}` object. It has no length, and it cannot be indexed",
        "it gives its items only once, in a loop. Which type stores them?",
    ),
    Cause(
        "loop over a number",
        lambda c: c.raised("TypeError") and c.tries("loop") and c.says("'(int|float)' object"),
        "this loop goes over `{c.subject.text}`, which is one number",
        "a loop needs a sequence. How do you get the numbers from 0 up to a limit?",
    ),
    Cause(
        "one number used as a sequence",
        lambda c: c.raised("TypeError") and c.says("0-d tensor"),
        "a tensor with no axis is used like a sequence. It holds only one number",
        "without a `dim`, `max`, `sum` and `mean` give one number for the whole tensor",
    ),
    Cause(
        "wrong number of names",
        lambda c: c.raised("ValueError", "TypeError") and c.tries("unpack") and len(c.operands),
        "this line has {it} names for one value: {c.crash.message}",
        "write one name for each part. How many parts does the value have?",
    ),
    Cause(
        "tuple changed",
        lambda c: c.raised("TypeError") and c.tries("index", "tuple") and c.says("assignment"),
        "`{c.subject.text}` is a tuple, and the items of a tuple cannot be changed",
        "make a new tuple from the parts that you want",
    ),
    Cause(
        "NumPy and torch names mixed",
        lambda c: (
            c.raised("AttributeError")
            and (
                (c.tries("attribute", "array") and c.lacks(TORCH_ONLY))
                or (c.tries("attribute", "tensor") and c.lacks("astype|copy"))
            )
        ),
        "`{c.subject.text}` has type {c.subject.type}, which has no `{c.name}`",
        "NumPy arrays and torch tensors have different methods. Which of the two is this value?",
    ),
    Cause(
        "data set read by attribute",
        lambda c: (
            c.raised("AttributeError")
            and c.name in ("data", "targets", "labels", "classes")
            and c.subject.kind == "dataset"
            and c.subject.text != "self"
        ),
        "`{c.subject.text}` has no attribute `{c.name}`. Only some data sets have it",
        "every data set has a length and can be indexed. Use only these two things",
    ),
    Cause(
        "unknown attribute",
        lambda c: (
            c.raised("AttributeError")
            and c.name
            and c.line.form == "attribute"
            and c.crash.inside in (None, "__getattr__")
        ),
        "`{c.subject.text}` (type {c.subject.type}) has no attribute `{c.name}`{c.similar}",
        "check the spelling and the capital letters. Is it the right object, and is the name set?",
    ),
)
