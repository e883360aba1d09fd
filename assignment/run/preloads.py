"""Slow work that the worker does once for all its children, when the first job needs it."""

from __future__ import annotations

import re

from assignment.kinds.common.kind import Preload
from assignment.kinds.job import Job
from assignment.kinds.registry import kind_of

# The worker imports only these, whatever a student's code says. Grading 10 students who use
# torchvision then takes 6 s of CPU time, and not 16 s.
SLOW_IMPORTS = {
    "torch._dynamo": re.compile(r"\boptim\."),  # an optimiser imports it
    "torchvision": re.compile(r"\btorchvision\b"),
    "matplotlib.pyplot": re.compile(r"\bmatplotlib\b"),
}


def preloads_for(job: Job | None) -> list[Preload]:
    if job is None or job.device != "cpu":
        return []  # an import may start the GPU's driver, which cannot be forked
    modules = [name for name, pattern in SLOW_IMPORTS.items() if job.program.mentions(pattern)]
    imports: list[Preload] = [("importlib:import_module", [name]) for name in modules]
    return imports + kind_of(job.task).preloads(job)
