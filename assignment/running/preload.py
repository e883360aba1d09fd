"""Slow imports that the worker does once, when the first Job that needs them comes."""

from __future__ import annotations

import re

from assignment.job import Job

# The worker imports nothing but these, whatever a student's code says.
SLOW_IMPORTS = {
    "torchvision": re.compile(r"\btorchvision\b"),
    "torch._dynamo": re.compile(r"\boptim\b|\btorch\.compile\b"),
    "matplotlib.pyplot": re.compile(r"\bmatplotlib\b"),
}


def modules_for(job: Job) -> list[str]:
    text = "\n".join(block.source for block in job.program.code())
    return [module for module, mention in SLOW_IMPORTS.items() if mention.search(text)]
