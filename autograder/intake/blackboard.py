"""Blackboard: flat, `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from contextlib import suppress

from assignment.loading.archives import MB, Unreadable
from autograder.intake.claims import Claim, Reading, latest_attempts, time_in
from autograder.intake.tree import File, Folder
from autograder.results import Origin

ENTRY = re.compile(
    r"(?P<head>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
PERSON = re.compile(r"^Name:(?P<name>.*)\((?P<user>[^()\n]+)\)\s*?$", re.MULTILINE)
RENAMED = re.compile(r"Original filename:(?P<original>.{1,300})\n\s{0,9}Filename:(?P<stored>.*)")


def read_blackboard(root: Folder) -> Reading:
    attempts: dict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    for entry in root.entries:
        if found := ENTRY.fullmatch(entry):
            attempts[found["head"], found["time"]][entry] = found["file"]
    heads = sorted({head for head, _ in attempts})
    # Both the title and a username may hold underscores. The title is what all have in common.
    title = os.path.commonprefix([head.rpartition("_")[0] + "_" for head in heads])  # noqa: RUF071
    title = title[: title.rfind("_") + 1] if len(title) > 1 else ""
    receipts = {key: _receipt(root, *key) for key in attempts}
    people = {
        head: person
        for (head, _), receipt in receipts.items()
        if (person := PERSON.search(receipt, 0, 1000)) and head.endswith(person["user"])
    }
    claims = []
    for (head, time), entries in attempts.items():
        person = people.get(head)
        origin = Origin(
            layout="blackboard",
            name=person["name"].strip() if person else None,
            submitted_at=time_in(time.replace("-", "")),
        )
        claims.append(Claim(person["user"] if person else head.removeprefix(title), origin))
        originals = {
            found["stored"].strip(): re.split(r"[/\\]", found["original"].strip())[-1]
            for found in RENAMED.finditer(receipts[head, time])
        }
        for entry, file in sorted(entries.items(), key=lambda item: item[1] is None):
            content = root.entries[entry] if file else Folder("")
            claims[-1].add(entry, content, file and originals.get(entry, file))
    return latest_attempts("blackboard", claims)


def _receipt(root: Folder, head: str, time: str) -> str:
    receipt = root.entries.get(f"{head}_attempt_{time}.txt")
    with suppress(Unreadable):
        if isinstance(receipt, File) and receipt.size < MB:
            return receipt.text()
    return ""
