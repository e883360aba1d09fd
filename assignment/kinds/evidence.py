"""All that is known about one answer."""

from __future__ import annotations

from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.function.evidence import Calls
from assignment.kinds.loop.evidence import Loop
from assignment.kinds.model.evidence import Derivation, Overfit, Portability, Structure
from assignment.spec.failures import Crash, Stop
from assignment.spec.records import Record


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
