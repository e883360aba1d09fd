"""Crashes in a loss function or in autograd."""

import math

from assignment.kinds.causes.clues import Cause, Suspect
from assignment.kinds.causes.conditions import LOSS, with_dtype

CAUSES = (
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
)
