"""Evidence for Jobs. It is stored, so that new points or a new page run no student code."""

from __future__ import annotations

import contextlib
import re
from collections.abc import MutableMapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from pydantic import ConfigDict, TypeAdapter, ValidationError

from assignment.files import write_atomically
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.run.limits import NO_DEADLINE, Deadline, Limits
from autograder.grade.fingerprints import digest, observer_version
from autograder.grade.interleaving import Steps
from autograder.spec.rubric import Rubric

if TYPE_CHECKING:
    from autograder.grade.cluster import Cluster
    from autograder.grade.machine import Machine

# A new torch or NumPy changes every key, so only other packages are looked for.
NEEDS_A_PACKAGE = re.compile(
    '"(ModuleNotFound|Import)Error"|"get_data"|shared object|"module \'(?!torch|numpy)'
)
BY_KEY = TypeAdapter(dict[str, Evidence], config=ConfigDict(defer_build=True))


class StoredEvidence:
    """The Evidence of one submission's latest Jobs, by key. Without a `file`, none is kept."""

    def __init__(self, file: Path | None = None, ignore_earlier: bool = False) -> None:
        self._file = file
        self.earlier: dict[str, Evidence] = {}
        self.latest: dict[str, Evidence] = {}
        if file and not ignore_earlier:
            with contextlib.suppress(OSError, ValidationError):
                self.earlier = BY_KEY.validate_json(file.read_bytes())

    def save(self) -> None:
        if self._file and self.latest.keys() - self.earlier.keys():
            reusable = {key: seen for key, seen in self.latest.items() if _is_reusable(seen)}
            write_atomically(self._file, BY_KEY.dump_json(reusable))


def _is_reusable(evidence: Evidence) -> bool:
    """Our own fault must be tried again, and the packages may have changed since."""
    error = evidence.error or (evidence.hidden and evidence.hidden.error)
    return not error and not NEEDS_A_PACKAGE.search(evidence.model_dump_json())


@dataclass(frozen=True)
class EvidenceSource:
    """Identical work, such as that of a group's members, shares one run.

    Equal single tasks do not, since they would then share a child with a classmate's other tasks.
    """

    backend: Machine | Cluster
    rubric: Rubric
    deadline: Deadline = NO_DEADLINE
    _runs: MutableMapping[tuple[str, ...], Future[list[Evidence]]] = field(
        default_factory=WeakValueDictionary
    )

    def evidence(self, jobs: Sequence[Job], stored: StoredEvidence) -> Steps[list[Evidence]]:
        """Run those of one student's Jobs that are not stored, in children that are still new."""
        keys = [None if job.program.problem else self._key(job) for job in jobs]
        due: dict[Limits, dict[str, Job]] = {}  # a child has one set of limits
        for key, job in zip(keys, jobs, strict=True):
            if key in stored.earlier:
                stored.latest[key] = stored.earlier[key]
            elif key:
                due.setdefault(self.rubric.limits_for(job.program.name), {})[key] = job
        runs = [self._run(group, limits) for limits, group in due.items()]
        for group, run in zip(due.values(), runs, strict=True):
            yield run
            stored.latest.update(zip(group, run.result(), strict=True))
        return [stored.latest[key] if key else Evidence() for key in keys]

    def _run(self, group: dict[str, Job], limits: Limits) -> Future[list[Evidence]]:
        keys, jobs = tuple(group), list(group.values())
        run = self._runs.get(keys) or self.backend.submit(jobs, limits, self.deadline)
        return self._runs.setdefault(keys, run)

    def _key(self, job: Job) -> str:
        work = job.model_dump_json(exclude={"data": {"folder"}, "task": {"title"}})
        limits = self.rubric.limits_for(job.program.name).model_dump_json()
        return digest(observer_version(), self.backend.confinement, work, limits)
