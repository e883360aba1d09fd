"""Crashes on a tensor of the wrong shape."""

from __future__ import annotations

import math
import re

from assignment.kinds.causes.clues import Cause, Clues, Suspect, numbered_lines
from assignment.kinds.causes.conditions import CONVOLUTION, LOSS, POOLING, at_its_use

RESHAPE = "view|reshape"
ELEMENTWISE = (
    r"[ri]?(add|sub|mul|div|truediv|pow|eq|ne|[lg][te]|maximum|minimum|where|masked_fill"
    r"|mse_loss)_?"
)
BARE_LAYER_CALL = re.compile(r" +(self\.(?!_)\w+|F\.\w+pool\dd)\((\w+)[^()]*\) *(#.*)?")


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


CAUSES = (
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
        "batch taken for positions",
        lambda c: (
            c.calls("multi_head_attention_forward")
            and c.answer.batch
            and c.says(rf"attn_mask .* should be \({c.answer.batch}, {c.answer.batch}\)")
        ),
        "the mask does not fit, because attention takes the {c.answer.batch} samples for positions",
        "which axis does this layer take for the batch? Read about `batch_first`",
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
            and at_its_use(c.first(lambda it: any(part.shape for part in it.parts)))
        ),
        "`torch.tensor` is given a {it.type} of tensors. It takes only numbers",
        "torch has other functions that join several tensors into one",
    ),
)
