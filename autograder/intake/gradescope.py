"""Gradescope: `submission_<id>/` folders, and `submission_metadata.yml` to say whose they are."""

from __future__ import annotations

import re
from typing import Any

import yaml

from assignment.errors import UserError
from assignment.load.archives import Unreadable
from assignment.load.tree import File, Folder
from assignment.text import decoded
from autograder.intake.times import time_in
from autograder.intake.uploads import LayoutMatch, Upload, latest_attempts
from autograder.spec.results import Flag

METADATA = "submission_metadata.yml"
# The base loader keeps every value as text, and so keeps the zeros that lead an id.
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
DOCUMENT_MARK = re.compile(r"^(?:---|\.\.\.)[ \t\r]*$", re.MULTILINE)


def read_gradescope(root: Folder) -> LayoutMatch:
    metadata = root.entries.get(METADATA)
    if not isinstance(metadata, File):
        return LayoutMatch("gradescope")
    records = _records(metadata)
    folders = {name for name in root.folders() if name.startswith("submission_")}
    uploads = []
    for name in sorted(folders | records.keys()):
        for upload in _uploads(name, records.get(name)):
            upload.add(name, root.entries.get(name, Folder()))
            uploads.append(upload)
    return latest_attempts("gradescope", uploads, METADATA)


def _records(metadata: File) -> dict[str, Any]:
    try:
        records = yaml.load(DOCUMENT_MARK.sub("", decoded(metadata.read())), LOADER)
    except Unreadable as error:
        raise UserError(f"{METADATA} {error}; export the submissions again") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{METADATA} is damaged; export the submissions again\n{error}") from error
    if not isinstance(records, dict):
        raise UserError(f"{METADATA} lists no submissions; export them again")
    return records


def _uploads(folder: str, record: Any) -> list[Upload]:
    """One for each of those who handed in this folder together."""
    listed = _value(record, "submitters")
    people = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    if not people:
        flag = Flag(kind="ambiguous", message=f"{METADATA} does not say whose {folder} is")
        return [Upload(folder, flags=[flag])]
    return [
        Upload(
            _text(person, "sid") or _text(person, "email") or f"{folder}-{position}",
            name=_text(person, "name"),
            email=_text(person, "email"),
            submitted_at=time_in(_text(record, "created_at") or ""),
            group=folder if len(people) > 1 else None,
        )
        for position, person in enumerate(people, 1)
    ]


def _value(record: Any, key: str) -> Any:
    return record.get(f":{key}", record.get(key)) if isinstance(record, dict) else None


def _text(record: Any, key: str) -> str | None:
    value = _value(record, key)
    return value.strip() if isinstance(value, str) and value not in ("", "null", "~") else None
