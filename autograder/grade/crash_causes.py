"""Crashes that may come from the grader's machine, or from the way that the work was saved."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from assignment.kinds.common.evidence import Evidence
from assignment.load.new_syntax import TOO_NEW
from assignment.load.program import PLACEHOLDER, Program
from assignment.spec.failures import Crash
from assignment.spec.records import Record, source_line
from assignment.text import shortened
from autograder.spec.results import Flag

USUALLY_IMPORTED = re.compile(
    r"torch|torchvision|nn|F|init|optim|np|numpy|plt|tqdm|trange|transforms|datasets|assignment"
    r"|Tensor|Module|Parameter|Linear|Conv[123]d|Sequential|ReLU|Flatten|Dataset|DataLoader"
    r"|OrderedDict|partial|sqrt"
)
STAR_IMPORT = re.compile(r"\bimport\s*\*|\bexec\(")
WORKERS = re.compile(r"\bmultiprocessing\b|\bProcessPoolExecutor\b")
ENVIRONMENT = re.compile(r"\benviron\[")
ARGUMENTS = re.compile(r"\bargv\[|\bparse_(known_)?args\(")
ASKS_FOR_GPU = re.compile(r"no NVIDIA driver|not compiled with CUDA|No CUDA GPUs")
DATA_SET = re.compile(r"\b(MNIST|CIFAR10|datasets)\(")
# Not torch, whose missing names are nearly always misspelt, as `nn.Relu` is.
NOT_IN_LIBRARY = re.compile(r"module '(?!torch['.])|`np\.\w+` was removed")
# The sandbox's refusals, as Python and its network libraries report them.
DENIALS = re.compile(r"(Permission|OS|BlockingIO|URL|HTTP|\w*Connect\w*)Error|gaierror")

PACKAGE = Flag(kind="package", message="needs a package or module that the grader does not have")
NO_LIBRARY = Flag(kind="package", message="needs a library that is not on LD_LIBRARY_PATH")
NOT_INSTALLED = Flag(
    kind="package", message="needs a module of yours: install it, or make it a support file"
)
OTHER_VERSION = Flag(kind="package", message="may need another version of a library")
IMPORTS = Flag(kind="imports", message="uses a name whose import is missing, or failed")
LEFT_OUT = Flag(kind="imports", message="uses a name that is set by code that checks do not run")
NO_FILE = Flag(kind="denied", message="needs a file or typed input that the grader does not have")
NO_VARIABLE = Flag(kind="denied", message="may need an environment variable that is not set here")
NO_ARGUMENTS = Flag(kind="denied", message="may need command-line arguments, and gets none")
NO_GPU = Flag(kind="denied", message="asks for a GPU, and the checks have none")
DENIED = Flag(kind="denied", message="the sandbox refused it a file, a process or the network")
STAND_IN = Flag(kind="denied", message="may need the real data set, and gets only drawn samples")
NO_WORKERS = Flag(kind="denied", message="the sandbox allows no worker processes")


def outside_causes(program: Program, evidence: Evidence) -> Iterator[Flag]:
    """The flags name no task. Of the hidden run, they give only the kind of cause."""
    withheld = (each for module in program.modules.values() for each in module.withheld.values())
    for problem in filter(None, [program.problem, *withheld]):
        if problem.kind == "syntax" and TOO_NEW in problem.message:
            yield Flag(kind="package", message=f"{problem.at}: {problem.message}.")
    known: set[Flag] = set()
    public = [*evidence.sections.values(), evidence.load]
    for crashes, is_hidden in ((crashes_in(public), False), (crashes_in(evidence.hidden), True)):
        for crash in crashes:
            if (flag := _cause(crash, program)) and flag not in known:
                known.add(flag)
                detail = "on the hidden inputs" if is_hidden else crash.name or crash.error
                yield flag.replace(message=f"{flag.message} ({shortened(detail, 100)}).")


def _cause(crash: Crash, program: Program) -> Flag | None:
    if "shared object" in crash.message:
        return NO_LIBRARY
    if crash.error == "PermissionError" and crash.inside == "get_data":  # importlib's reader
        return NOT_INSTALLED
    if crash.error in ("ModuleNotFoundError", "ImportError"):
        return PACKAGE
    withheld = {name for module in program.modules.values() for name in module.withheld}
    if crash.error in ("AttributeError", "KeyError", "TypeError"):
        part = crash.name or crash.message.strip("'")
        if f".{part}" in withheld or ("NoneType" in crash.message and PLACEHOLDER in withheld):
            return LEFT_OUT
    if crash.error in ("SystemExit", "IndexError") and program.mentions(ARGUMENTS):
        return NO_ARGUMENTS
    if ASKS_FOR_GPU.search(crash.message):
        return NO_GPU
    if crash.error == "KeyError" and program.mentions(ENVIRONMENT):
        return NO_VARIABLE
    if crash.error == "AttributeError" and NOT_IN_LIBRARY.match(crash.message):
        return OTHER_VERSION
    if crash.error == "NameError" and (name := crash.name):
        if name in withheld:
            return LEFT_OUT
        is_library = USUALLY_IMPORTED.fullmatch(name) or name in sys.stdlib_module_names
        return IMPORTS if is_library or program.mentions(STAR_IMPORT) else None
    if crash.error in ("FileNotFoundError", "EOFError"):
        return NO_WORKERS if program.mentions(WORKERS) else NO_FILE
    if DENIALS.fullmatch(crash.error):
        return NO_WORKERS if program.mentions(WORKERS) else DENIED
    if crash.at and program.mentions(DATA_SET):
        own = [block for block in program.code() if block.at == program.definition]
        return STAND_IN if own and source_line(own, crash.at) is None else None
    return None


def crashes_in(value: object) -> Iterator[Crash]:
    if isinstance(value, Crash):
        yield value
    elif isinstance(value, (Record, dict, list, tuple)):
        parts = vars(value) if isinstance(value, Record) else value
        for part in parts.values() if isinstance(parts, dict) else parts:
            yield from crashes_in(part)
