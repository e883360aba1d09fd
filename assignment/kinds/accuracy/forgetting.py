"""Replace the numbers in a recording, so that no trained weights can be handed in with it.

A tensor is drawn afresh with its own mean and spread, so a custom initialisation keeps its scale.
Only a few small or regular ones stay, such as the means of the channels. Size is measured after
compression, since a large tensor that repeats itself can hold little.
"""

from __future__ import annotations

import lzma
import zlib

import torch
from torch import Tensor

from assignment.kinds.accuracy.contract import DESIGN_BYTES, KEPT_BYTES
from assignment.kinds.accuracy.passes import TrainingPasses
from assignment.trace.recording.packing import raw_bytes
from assignment.trace.recording.reader import RecordingReader
from assignment.trace.recording.steps import Pass
from assignment.trace.tensors import as_real

AUGMENTATION_BYTES = 256  # of each tensor that only train mode makes, such as a rotation's matrix
MOMENT_BYTES = 8


def forget(reader: RecordingReader[TrainingPasses]) -> list[Tensor]:
    """Draw the tensors afresh, from torch's generator. Returns those that this has changed."""
    in_evaluation = _tensors_of(reader.passes.evaluation)
    sizes = {tensor: _compressed_size(tensor) for tensor in reader.tensors}
    room, drawn = KEPT_BYTES, []
    # A fixed tensor comes first, because training cannot mend it.
    for number, tensor in sorted(
        enumerate(reader.tensors), key=lambda each: (each[1].requires_grad, sizes[each[1]])
    ):
        size, is_layer = sizes[tensor], tensor.requires_grad and tensor.dim() > 1
        if reader.leaves[tensor].role == "made_in_forward" and number not in in_evaluation:
            stays = size <= AUGMENTATION_BYTES
        elif stays := not size or (size <= room and not is_layer):
            room -= size
        if not stays:
            tensor.data = _drawn_like(tensor.detach())
            drawn.append(tensor)
    return drawn


def passes_that_fit(reader: RecordingReader[TrainingPasses], drawn: list[Tensor]) -> list[Pass]:
    """As many training passes as fit the size limit, which keeps weights out of the steps too."""
    passes, forgotten = list(reader.passes.training), set(drawn)
    while passes:
        used = [reader.passes.evaluation, *passes]
        numbers = set().union(*map(_tensors_of, used))
        tensors = [tensor for number, tensor in enumerate(reader.tensors) if number in numbers]
        kept = [bytes(raw_bytes(tensor)) for tensor in tensors if tensor not in forgotten]
        steps = [each.model_dump_json(exclude_defaults=True).encode() for each in used]
        size = len(lzma.compress(b"".join(steps + kept), preset=2))
        if size + MOMENT_BYTES * (len(tensors) - len(kept)) <= DESIGN_BYTES:
            break
        passes = passes[: len(passes) // 2]
    return passes


def _tensors_of(written: Pass) -> set[int | None]:
    return {step.tensor for step in written.steps}


def _compressed_size(tensor: Tensor) -> int:
    """A tensor of one value counts as nothing, since drawing it afresh would keep it too."""
    flat = tensor.detach().to_dense().flatten()
    return 0 if (flat == flat[:1]).all() else len(zlib.compress(raw_bytes(tensor)))


def _drawn_like(tensor: Tensor) -> Tensor:
    if tensor.layout is not torch.strided:
        return _drawn_like(tensor.to_dense()).to_sparse(layout=tensor.layout)
    values = as_real(tensor).double().nan_to_num(0, 0, 0)
    drawn = torch.empty_like(values)
    if tensor.dtype == torch.bool:
        drawn.bernoulli_(float(values.mean().float()))
    elif not (tensor.is_floating_point() or tensor.is_complex()):  # indices stay in their range
        drawn = (values.min() + drawn.uniform_() * (values.max() - values.min() + 1)).floor()
    else:
        drawn = values.mean().float() + values.std().float() * drawn.normal_()
        drawn = drawn.abs() if values.min() >= 0 else drawn  # it may be a variance
    return (torch.view_as_complex(drawn) if tensor.is_complex() else drawn).to(tensor.dtype)
