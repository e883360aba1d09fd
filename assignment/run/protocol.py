"""What passes between the trusted side and a child: a JobRequest in, Messages out."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from assignment.kinds.common.evidence import Evidence, Section
from assignment.kinds.job import Job
from assignment.run.limits import Limits
from assignment.spec.failures import Stop
from assignment.spec.records import Location, Record

HEARTBEAT_BYTES = 8


class JobRequest(Record):
    job: Job | None  # None: only find out whether a child can start
    limits: Limits
    folder: Path
    token: str  # marks the kit's messages, to tell them from what student code writes

    @property
    def scratch(self) -> Path:
        """The child's working directory, and the only place where it may write."""
        return self.folder / "scratch"

    @property
    def output(self) -> Path:
        """All that the child prints."""
        return self.folder / "output"

    @property
    def heartbeat(self) -> Path:
        """The number of calls into student code so far."""
        return self.folder / "heartbeat"

    @property
    def stack_dump(self) -> Path:
        return self.folder / "stack"


class Handshake(Record):
    """The child's first line. No student code has run yet, so it can be believed."""

    pid: int  # on Windows, the process that we started may only be a launcher for Python
    refusal: str | None = None


class Message(Record):
    """A section of Evidence, a limit that was passed or, with neither, the end."""

    token: str
    section: Evidence | None = None
    limit: Literal["memory", "file_size", "output"] | None = None
    at: Location | None = None


def build_schemas() -> None:
    """Build now what pydantic builds on first use: before any thread starts, or any fork."""
    records: list[type[Record]] = [JobRequest, Handshake, Message, Evidence, Stop]
    for record in records + Section.__subclasses__():
        record.model_rebuild()
