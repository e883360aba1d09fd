"""Judge the weights that a loop has left, against the kit's own model and data."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from torch import Tensor

from assignment.kinds.common.job import JobFor
from assignment.kinds.loop.contract import LoopContract
from assignment.kinds.loop.evidence import ROUNDING, Snapshots, VerifiedLoop, VerifiedRun, Weights
from assignment.kinds.loop.fixture import LoopFixture, fixtures_for, flat
from assignment.trace.recording.packing import BadRecording, unpack
from assignment.trace.tensors import agree


def verify_loop(
    data: bytes, job: JobFor[LoopContract], heartbeat: Callable[[], None]
) -> Iterator[VerifiedLoop]:
    snapshots, tensors = unpack(data, Snapshots)
    runs = []
    for fixture, steps in zip(fixtures_for(job), snapshots.steps, strict=True):
        heartbeat()
        if len(tensors) <= steps:
            raise BadRecording("some of the weights are missing")
        runs.append(_verified(fixture, tensors[:steps], tensors[steps], job.task))
        tensors = tensors[steps + 1 :]
    yield VerifiedLoop(runs=tuple(runs))


def _verified(
    fixture: LoopFixture, stepped_from: list[Tensor], last: Tensor, task: LoopContract
) -> VerifiedRun:
    first = flat(fixture.first_weights)
    # Each batch is measured with the weights that it met, so a wrong update costs one check only.
    met = [*stepped_from, *[first] * fixture.due][: fixture.due]
    batches = [fixture.measure(fixture.shaped(each), n)[0] for n, each in enumerate(met)]
    weights: Weights = "other"
    if agree(first, last, 0):
        weights = "unchanged"
    elif task.trains and last.shape == first.shape:
        wanted = flat(fixture.trained(fixture.due)) - first
        weights = "trained" if agree(wanted, last - first, ROUNDING) else "other"
    return VerifiedRun(batches=tuple(batches), weights=weights)
