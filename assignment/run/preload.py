"""Slow work that the worker does once, when the first Job that needs it comes."""

from __future__ import annotations

import contextlib
import importlib
import pkgutil
import re

from assignment.kinds.job import Job
from assignment.kinds.registry import kind_of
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
    modules = [name for name, mention in SLOW_IMPORTS.items() if mention.search(text)]
    return Needs(modules=modules, calls=kind_of(job.task).preloads(job))


def preload(needs: Needs) -> None:
    """In the worker. What fails here fails again in the child, which reports it."""
    with contextlib.suppress(Exception):
        for function, arguments in needs.get("calls", ()):
            pkgutil.resolve_name(function)(*arguments)
        for name in needs.get("modules", ()):
            importlib.import_module(name)
