"""Slow work that the worker does once, when the first Job that needs it comes."""

from __future__ import annotations

import contextlib
import importlib
import re

from assignment.kinds.job import Job
from assignment.run.processes import Needs

# The worker imports nothing but these, whatever a student's code says.
SLOW_IMPORTS = {
    "torch._dynamo": re.compile(r"\boptim\.|\btorch\.compile\b"),  # an optimiser imports it
    "torchvision": re.compile(r"\btorchvision\b"),
    "matplotlib.pyplot": re.compile(r"\bmatplotlib\b"),
}


def needs_of(job: Job) -> Needs:
    """On the trusted side."""
    if job.device != "cpu":
        return Needs()  # an import may start the GPU's driver, which cannot be forked
    text = "\n".join(block.source for block in job.program.code())
    needs = Needs(modules=[name for name, mention in SLOW_IMPORTS.items() if mention.search(text)])
    if job.task.kind == "model":
        needs["samples"] = job.task.input_shape, job.task.outputs, job.plan.seed
    return needs


def preload(needs: Needs) -> None:
    """In the worker. What fails here fails again in the child, which reports it."""
    from assignment.kinds.model.child.subject import samples_for

    with contextlib.suppress(Exception):
        if "samples" in needs:
            shape, classes, seed = needs["samples"]
            samples_for(tuple(shape), classes, seed)
        for name in needs.get("modules", ()):
            importlib.import_module(name)
