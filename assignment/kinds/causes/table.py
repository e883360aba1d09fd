"""The known causes of a crash. The first entry that fits is the one that the student reads.

Add an answer with the new mistake to `tests/kinds/causes/answers.yaml` for each entry.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from assignment.kinds.causes.clues import Clues, Suspect
from assignment.kinds.causes.conditions import (
    CONVOLUTION,
    LOSS,
    POOLING,
    RESHAPE,
    TENSOR_METHODS,
    TORCH_ONLY,
    USUAL_IMPORTS,
    axis_out_of_range,
    batch_size_written,
    cannot_broadcast,
    counter_as_data,
    discarded_layer,
    float_size,
    here,
    hidden_method,
    is_unwritten,
    layer_as_tensor,
    pair_used,
    sequence_as_tensor,
    spatial_axes,
    trailing_comma,
    uncalled_class,
    with_dtype,
    wrong_features,
    wrong_number_of_axes,
)


class Cause(NamedTuple):
    """`when` gives a false value, or `it`. If `it` has a line, that line is blamed.

    `found` is a template over the clues `c` and `it`. `mistake` and `hint` are fixed, because a
    student also sees them for a hidden input.
    """

    mistake: str
    when: Callable[[Clues], object]
    found: str
    hint: str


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
            (c.calls("super") and c.operands[0].kind == "class")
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
    # Names and attributes.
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
    # Making layers.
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
        lambda c: (
            c.makes("Sequential") and here(c.first(lambda it: it.kind in ("list", "tuple", "dict")))
        ),
        "`nn.Sequential` is given a {it.type}. It takes each layer as a separate argument",
        "how does Python pass the items of a list as separate arguments?",
    ),
    Cause(
        "function in nn.Sequential",
        lambda c: c.makes("Sequential") and c.first(lambda it: it.kind == "function"),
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
    # Values of the wrong type.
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
        lambda c: (it := c.wrong_type("none")) and it.text.endswith(".grad") and here(it),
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
            and c.subject.kind == "other"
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
    # Losses.
    Cause(
        "loss arguments swapped",
        lambda c: c.refused(LOSS) and c.data.dtype == "int64" and "float" in c.second.dtype,
        "the loss function is given the labels first and the scores second",
        "check the order of the two arguments in the documentation of the loss",
    ),
    Cause(
        "loss given predicted classes",
        lambda c: c.refused(LOSS) and "float" not in c.data.dtype and with_dtype(c, c.data.dtype),
        "the loss function is given whole numbers ({c.data.dtype}) in place of scores",
        "the loss needs a score for every class. Choosing the best class comes later",
    ),
    Cause(
        "labels are not integers",
        lambda c: (
            c.refused(LOSS)
            and c.second.dtype != "int64"
            and len(c.second.shape) < len(c.data.shape)
            and with_dtype(c, c.second.dtype)
        ),
        "the labels have dtype {c.second.dtype}, but class numbers must have dtype int64",
        "does a step change the dtype of the labels?",
    ),
    Cause(
        "index beyond the embedding",
        lambda c: c.refused("embedding") and c.raised("IndexError") and c.second.shape,
        "an index is outside the table of this embedding, which has {it[0]} rows",
        "the first argument of `nn.Embedding` is its number of rows. How many are needed?",
    ),
    Cause(
        "label out of range",
        lambda c: c.refused(LOSS) and c.raised("IndexError") and len(c.data.shape) > 1,
        "a label is not one of the {c.data.shape[1]} classes: {c.crash.message}",
        "class numbers start at 0, and each class needs its own score",
    ),
    Cause(
        "scores and labels do not match",
        lambda c: c.refused(LOSS) and c.data.shape[:1] + c.data.shape[2:] != c.second.shape,
        "the loss function is given scores {c.data.shape} and labels {c.second.shape}",
        "this loss takes one row of scores and one class number for each sample",
    ),
    # Gradients.
    Cause(
        "backward under no_grad",
        lambda c: (
            c.refused("backward")
            and not c.data.requires_grad
            and c.crash.gradients_off_at
            and Suspect("", c.crash.gradients_off_at)
        ),
        "gradients are turned off here, so `backward` has no steps to follow",
        "turn gradients off only when you measure a model, not when you train it",
    ),
    Cause(
        "loss has no gradient",
        lambda c: c.refused("backward") and not c.data.requires_grad and c.owner,
        "`{c.owner.text}` is not connected to the weights, so `backward` has no steps to follow",
        "`detach`, `item`, `argmax`, `torch.tensor` and `no_grad` all cut this connection",
    ),
    Cause(
        "backward on many values",
        lambda c: c.refused("backward") and math.prod(c.data.shape) != 1 and c.says("scalar"),
        "`backward` is called on a tensor of shape {c.data.shape}. It needs one number",
        "which single number says how wrong the model is on the whole batch?",
    ),
    Cause(
        "mask is not bool",
        lambda c: c.refused("masked_fill_?|masked_select|where") and c.says("(?i)bool"),
        "this call needs a mask of dtype bool, and it is given one that holds numbers",
        "a comparison, such as `==`, gives a tensor of True and False",
    ),
    Cause(
        "no backward method",
        lambda c: c.raised("NotImplementedError") and c.says("autograd.Function"),
        "this `autograd.Function` has no method `forward`, or none named `backward`",
        "check the spelling and the indentation of both methods",
    ),
    Cause(
        "wrong number of gradients",
        lambda c: c.says("incorrect number of gradients"),
        "`backward` does not return one value for each input of `forward`",
        "`ctx` does not count. For an input that needs no gradient, return `None`",
    ),
    Cause(
        "gradient of the wrong shape",
        lambda c: c.says("returned an invalid gradient"),
        "`backward` returns a gradient that does not fit its input: {c.crash.message}",
        "each gradient must have the shape of the input that it belongs to",
    ),
    Cause(
        "backward twice",
        lambda c: c.raised("RuntimeError") and c.says("second time"),
        "`backward` goes through steps that an earlier `backward` has already used",
        "call it once for each forward pass. Does your loss include the loss of an earlier batch?",
    ),
    Cause(
        "value changed before backward",
        lambda c: c.raised("RuntimeError") and c.says("modified by an in.?place"),
        "`backward` needs a value that was changed in place after the forward pass used it",
        "look for `+=`, `inplace=True`, a method that ends in `_`, or an early `step`",
    ),
    Cause(
        "weight changed in place",
        lambda c: c.raised("RuntimeError") and c.says("leaf Variable"),
        "this line changes a weight in place while autograd is recording",
        "autograd must not record a change to a weight. How do you pause it for a few lines?",
    ),
    Cause(
        "NumPy on a tensor with gradients",
        lambda c: c.refused("numpy|array") and c.data.requires_grad,
        "a tensor that records gradients is converted to a NumPy array",
        "NumPy cannot record gradients. Use torch's functions, or `.item()` for one number",
    ),
    Cause(
        "gradients of integers",
        lambda c: c.raised("RuntimeError") and c.says("floating point.*require gradients"),
        "a tensor of whole numbers is asked to record gradients",
        "only floats have gradients. `1` and `1.0` give tensors of different dtypes",
    ),
    # Shapes.
    Cause(
        "batch size written in the code",
        batch_size_written,
        "`{c.call}` asks for {it} rows, but this batch has {c.data.shape[0]} samples",
        "the batch size changes from call to call. Where can you read it?",
    ),
    Cause(
        "batch axis lost",
        lambda c: c.refused(".+") and c.answer.lost_batch,
        "`{it.name}` gives shape {it.shape}, without one row for each of the "
        "{c.answer.batch} samples",
        "axis 0 must stay the batch, at every batch size. Where can you read that size?",
    ),
    Cause(
        "two sizes of -1",
        lambda c: c.refused(RESHAPE) and c.numbers.count(-1) > 1,
        "`{c.call}` is given -1 for more than one axis",
        "PyTorch can calculate only one missing size. You must give the others",
    ),
    Cause(
        "view after transpose",
        lambda c: c.refused("view") and not c.data.contiguous and not c.says("^shape"),
        "`view` cannot work here: the values are not in order in memory (not contiguous)",
        "`permute`, `transpose` and slices do this. Read how `view` and `reshape` differ",
    ),
    Cause(
        "impossible reshape",
        lambda c: c.refused(RESHAPE) and c.says("^shape") and tuple(c.numbers),
        "`{c.call}` cannot turn shape {c.data.shape} into {it}: the number of values differs",
        "a reshape keeps all values. Calculate the sizes before it. Do they depend on the input?",
    ),
    Cause(
        "result of a reshape not stored",
        lambda c: (
            wrong_features(c)
            and len(c.data.shape) > 2
            and c.line_with(r"^ +\w+\.(view|reshape|flatten)\(.*\) *(#.*)?$")
        ),
        "the result of this line is not stored, so the shape is still {c.data.shape}",
        "`view`, `reshape` and `flatten` return a new tensor. They do not change the old one",
    ),
    Cause(
        "result of a layer not stored",
        discarded_layer,
        "the result of this line is not stored, so a later layer is given shape {c.data.shape}",
        "a layer returns a new tensor. It does not change its argument",
    ),
    Cause(
        "missing flatten",
        lambda c: (
            (takes := wrong_features(c))
            and len(c.data.shape) > 2
            and len(c.second.shape) <= 2  # a product of two batches of matrices needs no flatten
            and (len(c.data.shape) > 3 or math.prod(c.data.shape[1:]) == takes)
            and takes
        ),
        "{c.receiver} takes {it} features, but it is given {c.data.shape}. This is not flattened",
        "`nn.Linear` uses only the last axis. It needs one vector for each sample",
    ),
    Cause(
        "wrong width",
        lambda c: c.calls("linear") and wrong_features(c) and c.layer,
        "{c.receiver} takes {c.second.shape[1]} features, but it is given shape {c.data.shape}",
        "`in_features` must equal the size that the step before gives. Follow the sizes in order",
    ),
    Cause(
        "matrix sizes do not match",
        wrong_features,
        "a matrix product is given shapes {c.shapes}",
        "the last size of the left side must equal the number of rows of the right side",
    ),
    Cause(
        "kernel without channel axes",
        lambda c: (
            c.refused(CONVOLUTION)
            and len(c.second.shape) != spatial_axes(c) + 2
            and c.first(lambda it: it.shape == c.second.shape)
        ),
        "the kernel of `{c.call}` has shape {it.shape}. That is the wrong number of axes",
        "a kernel also has an axis for the output channels and one for the input channels",
    ),
    Cause(
        "wrong number of axes",
        wrong_number_of_axes,
        "{c.receiver} is given shape {c.input.shape}. That is the wrong number of axes",
        "a `2d` layer takes (batch, channels, height, width). Check `1d`, `2d` or `3d`, and "
        "where you flatten",
    ),
    Cause(
        "wrong number of channels",
        lambda c: c.refused(CONVOLUTION) and c.says("channels") and c.layer,
        "{c.receiver} has weights {c.second.shape}, which do not fit the channels of its "
        "input {c.data.shape}",
        "`in_channels` must equal the channels that the step before gives. They are on axis 1",
    ),
    Cause(
        "image too small",
        lambda c: c.refused(f"{CONVOLUTION}|{POOLING}") and c.says("too small|greater than actual"),
        "{c.receiver} is given {c.data.shape}. The image is smaller than the kernel, "
        "so no pixel is left",
        "pooling, strides and kernels without padding shrink the image. Follow its size in order",
    ),
    Cause(
        "batch norm on one sample",
        lambda c: (
            c.refused("batch_norm")
            and c.raised("ValueError")
            and math.prod(c.data.shape) == c.data.shape[1]
        ),
        "batch normalisation in train mode is given {c.data.shape}: only one value per channel",
        "it needs several samples to train. Does it follow the model into eval mode?",
    ),
    Cause(
        "wrong size of normalisation",
        lambda c: (
            c.refused("(batch|layer|group|instance)_norm")
            and c.says("should contain|normalized_shape|num_features|channels")
            and c.layer
        ),
        "{c.receiver} was made for another size than its input {c.data.shape}",
        "batch norm takes the size of axis 1. `nn.LayerNorm` takes the sizes of the last axes",
    ),
    Cause(
        "axis does not exist",
        axis_out_of_range,
        "`{c.call}` asks for an axis that does not exist in shape {c.tensors[0].shape}",
        "axes are counted from 0. Did an earlier step, such as a sum, remove an axis?",
    ),
    Cause(
        "permute without every axis",
        lambda c: c.refused("permute") and len(set(c.numbers)) != len(c.data.shape),
        "`permute` does not name each axis of shape {c.data.shape} once",
        "count the axes. The batch is an axis too",
    ),
    Cause(
        "joined shapes do not match",
        lambda c: (
            c.refused("cat|concat|concatenate|stack")
            and (len({it.shape for it in c.tensors}) > 1 or c.says("zero-dimensional"))
        ),
        "`{c.call}` cannot join the shapes {c.shapes}",
        "`cat` joins along an axis that exists, and the other sizes must be equal. "
        "`stack` needs equal shapes",
    ),
    Cause(
        "gather with other axes",
        lambda c: c.refused("gather") and len({len(it.shape) for it in c.tensors}) > 1,
        "`gather` is given the shapes {c.shapes}",
        "the indices need the same number of axes as the tensor",
    ),
    Cause(
        "shapes do not broadcast",
        cannot_broadcast,
        "the shapes {c.shapes} cannot be combined value by value",
        "broadcasting compares sizes from the last axis. Each pair must be equal, or one must be 1",
    ),
    Cause(
        "many values used as one",
        lambda c: c.refused("item|float|int") and math.prod(c.data.shape) != 1,
        "a tensor of shape {c.data.shape} is converted to one Python number",
        "this works only for a tensor with one value. How should the values be combined first?",
    ),
    Cause(
        "tensor used as a condition",
        lambda c: c.refused("bool") and math.prod(c.data.shape) != 1,
        "a tensor of shape {c.data.shape} is used as one True or False",
        "`if`, `and`, `or` and Python's `max` need one value. Use torch's own functions",
    ),
    Cause(
        "torch.tensor on a list of tensors",
        lambda c: (
            c.calls("tensor|Tensor|as_tensor")
            and c.raised("ValueError", "TypeError")
            and here(c.first(lambda it: any(part.shape for part in it.parts)))
        ),
        "`torch.tensor` is given a {it.type} of tensors. It takes only numbers",
        "torch has other functions that join several tensors into one",
    ),
    # Dtypes and indices.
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
            and (c.arguments or [here(c.subject)])[0]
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
    # Plain Python.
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
