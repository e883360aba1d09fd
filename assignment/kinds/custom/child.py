"""Run staff's own checks on an answer, in the answer's process."""

from __future__ import annotations

import functools
import inspect
import itertools
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import torch

from assignment.kinds.common.evidence import Section
from assignment.kinds.common.job import JobFor
from assignment.kinds.comparison.child.monitor import STAFF_CODE
from assignment.kinds.comparison.child.trial import LiveObservation, Trial
from assignment.kinds.comparison.child.weights import load_weights
from assignment.kinds.custom.evidence import (
    StaffCall,
    StaffCalls,
    StaffRun,
    draws_of,
    staff_runs,
)
from assignment.kinds.custom.failures import failure_of
from assignment.kinds.custom.streams import RandomStreams
from assignment.kinds.devices.pretend_gpu import GPU, PretendGpu
from assignment.trace.harness import Harness
from assignment.trace.torch_private import untracked

MOST_RESULTS = 200  # that one check yields


def observe_nothing(answer: Any, job: JobFor[Any], harness: Harness) -> Iterator[Section]:
    """A custom task has no checks but staff's."""
    return iter(())


def observe_staff_checks(answer: Any, job: JobFor[Any], harness: Harness) -> Iterator[Section]:
    calls: tuple[StaffCall, ...] = ()
    due = [run for run in staff_runs(job) if run.seeded.public != job.plan.is_hidden]
    for run in due:
        calls += (StaffTrial(answer, run, job, harness).call(),)
        yield StaffCalls(calls=calls)


class StaffTrial(Trial[Any]):
    def __init__(self, answer: Any, run: StaffRun, job: JobFor[Any], harness: Harness) -> None:
        self.gpu = PretendGpu(harness.tracker) if "device" in run.check.takes else None
        super().__init__(answer, run.seeded, job, harness, self.gpu)
        self.check, self.key, self.draws = run.check, run.key, draws_of(job)
        self.sources = job.task.staff.sources
        self.failure: str | None = None
        self._repeats = itertools.count()

    def call(self) -> StaffCall:
        usual = torch.get_default_dtype()
        self._notice_borrowed_code()
        with _staff_modules(self.sources):
            run = self.run(self._results, usual, self.draws)
            # An `assert` is about what was returned. A line that only wrote in place is innocent.
            at = self.monitor.returned_at if self.monitor.gave_value else None
            is_unsteady = False
            if run.observations and not (run.crash or self.draws):
                with self.monitor.switched_off():
                    is_unsteady = self.run(self._results, usual).values != run.values
        call = self.as_call(run, is_unsteady=is_unsteady, at=at)
        fault = self.gpu.fault if self.gpu else None
        return StaffCall(key=self.key, call=call, failure=self.failure, device=fault)

    def _notice_borrowed_code(self) -> None:
        """An answer that is, or extends, a forbidden thing runs it with no line of its own."""
        with self.monitor.watching():
            for part in getattr(self.answer, "__mro__", [self.answer]):
                module, name = getattr(part, "__module__", ""), getattr(part, "__name__", "")
                if str(module).partition(".")[0] in ("torch", "torchvision", "numpy"):
                    self.monitor.notice(str(name), f"{module}.{name}")

    def _results(self) -> Iterator[LiveObservation]:
        try:
            function = getattr(_module(self.check.file, self.sources), self.check.function)
            seed = self.seeded.seed + self.seeded.number
            streams = RandomStreams(seed, seed + next(self._repeats))
            given = self._fixtures(seed)
            step: Callable[[], Any] = functools.partial(function, self.answer, *given)
            if inspect.isgeneratorfunction(function):
                step = functools.partial(next, step(), StopIteration)
            for number in range(1, MOST_RESULTS + 1):
                with (
                    streams.seeded_together(),
                    self.monitor.watching(direct=False, on_crossing=streams.swap),
                ):
                    result = step()
                if result is StopIteration:
                    return
                if not inspect.isgeneratorfunction(function):
                    yield from () if result is None else self._named(result, "")
                    return
                yield from self._named(result, f"in part {number} of the check")
        except BaseException as error:
            names = {_code_name(file): source for file, source in self.sources.items()}
            self.failure = self.failure or failure_of(error, names)
            raise

    def _named(self, result: Any, when: str) -> Iterator[LiveObservation]:
        """The keys of a dict name its values in a finding."""
        is_named = (
            isinstance(result, Mapping) and result and all(isinstance(key, str) for key in result)
        )
        for name, value in result.items() if is_named else [("result", result)]:
            yield LiveObservation("values", name, value, self.monitor.result_at, when)

    def _fixtures(self, seed: int) -> list[Any]:
        def load(module: torch.nn.Module) -> torch.nn.Module:
            stated = self.weight_names if type(module) is self.answer else None
            with untracked():
                load_weights(module, seed, stated)
            return module

        inputs = self.inputs()
        known = dict(zip(inputs.values, inputs.passed(), strict=True))
        known = {"seed": seed, "device": torch.device(GPU, 0), "load_weights": load} | known
        known |= {name: _defined_beside(self.answer, name) for name in self.check.partners}
        return [known.get(name) for name in self.check.takes]


def _defined_beside(answer: Any, name: str) -> Any:
    """Another answer, from the file or notebook that holds this one."""
    for member in [answer, *getattr(answer, "__dict__", {}).values()]:
        function = inspect.unwrap(getattr(member, "__func__", member))
        if name in getattr(function, "__globals__", ()):
            return function.__globals__[name]
    raise AssertionError(f"this check also needs your `{name}`, in the same file or notebook")


@contextmanager
def _staff_modules(sources: Mapping[str, str]) -> Iterator[None]:
    """Each check gets the files afresh, and leaves no trace of them for later code."""
    names = [file.removesuffix(".py") for file in sources]
    before = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    try:
        yield
    finally:
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(before)


def _module(wanted: str, sources: Mapping[str, str]) -> ModuleType:
    """The public file comes first, so that the hidden one can import from it."""
    for file, source in sources.items():
        if (name := file.removesuffix(".py")) not in sys.modules:
            sys.modules[name] = module = ModuleType(name)
            exec(_compiled(source, file), vars(module))
        if file == wanted:
            break
    return sys.modules[wanted.removesuffix(".py")]


@functools.lru_cache(2)
def _compiled(source: str, file: str) -> Any:
    return compile(source, _code_name(file), "exec", dont_inherit=True, optimize=0)


def _code_name(file: str) -> str:
    return f"{STAFF_CODE}{file}>"
