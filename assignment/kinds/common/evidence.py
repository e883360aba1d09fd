"""All that was seen of one answer while it ran."""

from __future__ import annotations

from typing import Any, TypeVar

from pydantic import SerializeAsAny, field_validator

from assignment.load.program import Problem
from assignment.spec.failures import Crash, Stop
from assignment.spec.records import Record


class Section(Record):
    """One part of what a child reports. Each kind's sections are direct subclasses of this."""


SectionT = TypeVar("SectionT", bound=Section)


class Evidence(Record):
    """Sections arrive one at a time, so those seen before a hang or a crash still count."""

    sections: dict[str, SerializeAsAny[Section]] = {}  # by the name of their class
    load: Crash | None = None  # the answer's code failed before it could be checked
    tampering: Problem | None = None  # with this, none of the sections can be believed
    stop: Stop | None = None
    error: str | None = None  # the kit's own fault

    @field_validator("sections", mode="before")
    @classmethod
    def _each_as_its_class(cls, sections: Any) -> dict[str, Section]:
        known = {section.__name__: section for section in Section.__subclasses__()}
        if not isinstance(sections, dict) or not sections.keys() <= known.keys():
            raise ValueError(f"the sections are {', '.join(known)}")
        return {name: known[name].model_validate(section) for name, section in sections.items()}

    @classmethod
    def of(cls, section: Section) -> Evidence:
        return cls(sections={type(section).__name__: section})

    def find(self, wanted: type[SectionT]) -> SectionT | None:
        section = self.sections.get(wanted.__name__)
        return section if isinstance(section, wanted) else None

    def merged(self, later: Evidence) -> Evidence:
        return Evidence(
            sections=self.sections | later.sections,
            load=later.load or self.load,
            tampering=self.tampering or later.tampering,
            stop=later.stop or self.stop,
            error=later.error or self.error,
        )
