"""Give a loop a model on the pretend GPU, to see whether it moves its batches there."""

from __future__ import annotations

from typing import Any

import torch

from assignment.kinds.devices.evidence import DeviceFault
from assignment.kinds.devices.pretend_gpu import GPU, PretendGpu
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.fixture import BATCH_SIZES, LoopFixture
from assignment.trace.harness import Harness


def device_fault(loop: Any, task: LoopContract, harness: Harness) -> DeviceFault | None:
    """A crash is left out: the loop may have asked the pretend GPU for more than it has."""
    fixture, gpu = LoopFixture(task, min(BATCH_SIZES)), PretendGpu(harness.tracker)

    def run() -> None:
        fixture.model.to(GPU)
        loop(*fixture.arguments(torch.device(GPU), note=lambda action: None))

    harness.attempt_under(gpu, run)
    return gpu.fault
