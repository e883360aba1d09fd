"""Give a loop a model on the pretend GPU, to see whether it moves its batches there."""

from __future__ import annotations

import re
from typing import Any

import torch
from torch import Tensor

from assignment.kinds.common.job import JobFor
from assignment.kinds.devices.evidence import DeviceFault
from assignment.kinds.devices.pretend_gpu import GPU, PretendGpu
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.fixture import BATCH_SIZES, LoopFixture
from assignment.trace.call_tracker import TorchCall
from assignment.trace.harness import Harness

# Checks never find a GPU, and a file does not remember the pretend one.
NEEDS_A_REAL_GPU = re.compile(r"is_available|device_count|\baccelerator\b|\bload\(")


def device_fault(loop: Any, job: JobFor[LoopContract], harness: Harness) -> DeviceFault | None:
    """A crash is left out: the loop may have asked the pretend GPU for more than it has."""
    if job.program.mentions(NEEDS_A_REAL_GPU):
        return None
    fixture, gpu = LoopFixture(job.task, min(BATCH_SIZES)), PretendGpu(harness.tracker)

    def run() -> None:
        fixture.model.to(GPU)
        loop(*fixture.arguments(torch.device(GPU), note=lambda action: None))

    def note_move(call: TorchCall, result: object) -> None:
        """In a notebook, the line that chose a global device is not part of the program."""
        if call.name == "to" and isinstance(result, Tensor) and not gpu.tag(call.args[0]).on_gpu:
            stayed.append(not gpu.tag(result).on_gpu)

    stayed: list[bool] = []
    gpu.on_result = note_move
    harness.attempt_under(gpu, run)
    return None if any(stayed) else gpu.fault
