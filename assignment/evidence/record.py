"""All that is known about one answer."""

from __future__ import annotations

from assignment.evidence.accuracy import Training
from assignment.evidence.common import Crash, Stop
from assignment.evidence.function import Calls
from assignment.evidence.loop import Loop
from assignment.evidence.model import Derivation, Overfit, Portability, Structure
from assignment.records import Record


class Evidence(Record):
    """Sections arrive one at a time, so those seen before a hang or a crash still count."""

    load: Crash | None = None
    derivation: Derivation | None = None
    structure: Structure | None = None
    portability: Portability | None = None
    overfit: Overfit | None = None
    calls: Calls | None = None
    loop: Loop | None = None
    training: Training | None = None
    stop: Stop | None = None
    error: str | None = None  # the kit's own fault

    def merged(self, later: Evidence) -> Evidence:
        return self.model_copy(update={name: value for name, value in later if value is not None})
