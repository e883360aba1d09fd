"""The conditions of the table that are too long to stand in it, or that several entries share."""

from __future__ import annotations

import math
import re

from assignment.kinds.causes.clues import Clues, Suspect, numbered_lines
from assignment.spec.failures import Crash, Operand

CONVOLUTION = r"conv(_transpose)?\dd"
POOLING = r"\w+_pool\dd\w*"
RESHAPE = "view|reshape"
LOSS = "cross_entropy|nll_loss"
ELEMENTWISE = (
    r"[ri]?(add|sub|mul|div|truediv|pow|eq|ne|[lg][te]|maximum|minimum|where|masked_fill"
    r"|mse_loss)_?"
)
USUAL_IMPORTS = (
    r"torch|torchvision|nn|F|np|numpy|math|random|optim|transforms|tqdm|plt|Tensor|Dataset"
    r"|DataLoader|OrderedDict|Module|Sequential|Linear|Flatten|ReLU|(Conv|MaxPool)\dd"
)
TORCH_ONLY = r"to|float|double|long|unsqueeze|permute|dim|numel|detach|cpu|cuda|device|numpy|exp"
TENSOR_METHODS = rf"{TORCH_ONLY}|shape|size|view|reshape|flatten|mean|std|sum|item|max|argmax"
MODULE_METHODS = ("train", "eval", "to", "parameters", "named_parameters", "children", "modules")
# Such as `x.max(1)` and `torch.max(x, dim=1)`, with nothing taken from the result.
PAIR_CALL = re.compile(
    r"(?<!np)(?<!numpy)\.(?:max|min|median|mode|sort|topk)"
    r"\((?:(?:[^()]|\([^()]*\))*, )?(?:dim=|axis=)?-?\d+(?:, keepdims?=\w+|, True)?\)(?![\[.])"
)
BARE_LAYER_CALL = re.compile(r" +(self\.(?!_)\w+|F\.\w+pool\dd)\((\w+)[^()]*\) *(#.*)?")


def is_unwritten(crash: Crash | None) -> bool:
    return bool(crash and crash.error == "NotImplementedError" and not crash.inside)


def hidden_method(c: Clues) -> Suspect | None:
    """A method that PyTorch called, under a name that the student took for something else."""
    if not c.crash.functions:
        return c.method(c.bad_call) if c.bad_call in MODULE_METHODS else None
    entered = c.crash.functions[0]
    hides = entered.name in MODULE_METHODS and not entered.calls_super
    return c.method(entered.name) if hides else None


def trailing_comma(c: Clues) -> Operand | None:
    value = c.tries("call", "tuple") or c.wrong_type("tuple")
    if c.makes() and c.raised("TypeError"):
        value = c.first(lambda it: it.kind == "tuple")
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
    return it if it.kind == "tuple" else here(it)


def layer_as_tensor(c: Clues) -> Operand | None:
    is_asked = c.lacks(TENSOR_METHODS) and c.subject.text != "self"
    it = c.wrong_type("layer") if c.raised("TypeError") or is_asked else None
    if it is None or (c.line.form == "index" and it.type.startswith(("Module", "Sequential"))):
        return None
    return here(it) if it.text.startswith("self.") else it


def here(it: Operand | None) -> Operand | None:
    """The same value, but the line that uses it is blamed, and not the line that made it."""
    return it and it.replace(at=None)


def pair_used(c: Clues) -> Operand | None:
    if not c.raised("TypeError", "AttributeError") or c.bad_call:
        return None
    if pair := c.tries("attribute", "pair") or c.first(lambda it: it.kind == "pair"):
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


def with_dtype(c: Clues, *dtypes: str) -> Operand | None:
    """The value of such a dtype in the torch call, under the student's name if it has one."""
    wrong = next((each for each in c.tensors if each.dtype in dtypes), None)
    return wrong and (c.first(lambda it: it.dtype == wrong.dtype) or wrong)


def batch_size_written(c: Clues) -> int | None:
    """The fixed first size of a reshape that fails, where axis 0 is the batch."""
    if not (c.refused(RESHAPE) and len(c.numbers) > 1 and c.answer.lost_batch is None):
        return None
    rows, *rest = c.numbers
    if c.data.shape[0] != (c.answer.batch or c.data.shape[0]) or rows in (-1, c.data.shape[0]):
        return None
    keeps_samples = rest == [math.prod(c.data.shape[1:])] or tuple(rest) == c.data.shape[1:]
    return rows if keeps_samples or (c.answer.batch and rest == [-1]) else None


def wrong_features(c: Clues) -> int | None:
    """The width that a matrix takes, if the data has another."""
    if not c.refused("linear|matmul|mm|bmm"):
        return None
    takes = c.second.shape[-1] if c.calls("linear") else c.second.shape[-2:][0]
    return takes if takes != c.data.shape[-1] else None


def discarded_layer(c: Clues) -> Suspect | None:
    """A line such as `self.pool(x)`, just before a layer that does not fit its input."""
    if not (wrong_features(c) or (c.refused(CONVOLUTION) and c.says("channels"))):
        return None
    lines = list(numbered_lines(c.code))
    crashed = [line.at for line in lines].index(c.crash.at)
    above, line, failing = lines[crashed - 2 : crashed + 1]
    call = BARE_LAYER_CALL.fullmatch(line.text)
    # After an open bracket or a comma, the call is an argument of something else.
    if not call or above.text.rstrip().endswith(tuple("([,")):
        return None
    return line if re.search(rf"\b{call[2]}\b", failing.text) else None


def spatial_axes(c: Clues) -> int:
    return int(re.findall(r"(\d)d", c.call)[0])


def wrong_number_of_axes(c: Clues) -> bool:
    if not c.refused(f"{CONVOLUTION}|{POOLING}"):
        return c.crash.inside == "_check_input_dim"
    other_axes = len(c.data.shape) - spatial_axes(c)
    # With one axis too few, torch reads the batch as the channels of a single image.
    return other_axes not in (1, 2) or (other_axes == 1 and c.says("channels"))


def axis_out_of_range(c: Clues) -> bool:
    return c.raised("IndexError") and not c.calls(LOSS) and c.says("(?i)dimension (out|specified)")


def cannot_broadcast(c: Clues) -> bool:
    if not c.refused(ELEMENTWISE):
        return False
    left, right = (each.shape[::-1] for each in c.tensors[-2:])
    unequal = any(a != b and 1 not in (a, b) for a, b in zip(left, right, strict=False))
    return unequal or c.says("broadcast shape")
