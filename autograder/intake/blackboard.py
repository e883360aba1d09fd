"""Blackboard: flat, `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each.

The word `attempt` and the receipt's labels are translated, so only their places are relied on.
"""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import pairwise

from assignment.load.archives import MB, Unreadable
from autograder.intake.claims import Claim, Reading, latest_attempts, time_in
from autograder.intake.tree import File, Folder
from autograder.spec.results import Origin

ENTRY = re.compile(
    r"(?P<head>.+?)_(?P<word>[^_\d]+)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
LABEL = re.compile("[:\N{FULLWIDTH COLON}]")
PERSON = re.compile(r"(?P<name>.*)\((?P<user>[^()]+)\)")


def read_blackboard(root: Folder) -> Reading:
    named = [found for entry in root.entries if (found := ENTRY.fullmatch(entry))]
    words = Counter(found["word"] for found in named)
    word = max(words, key=words.__getitem__, default="")
    attempts: dict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    for found in named:
        if found["word"] == word:
            attempts[found["head"], found["time"]][found[0]] = found["file"]
    heads = sorted({head for head, _ in attempts})
    # Both the title and a username may hold underscores. The title is what all have in common.
    title = os.path.commonprefix([head.rpartition("_")[0] + "_" for head in heads])  # noqa: RUF071
    title = title[: title.rfind("_") + 1] if len(title) > 1 else ""
    if not title and word != "attempt":  # students' own files, each with a time in its name
        return Reading("blackboard", [])
    receipts = {
        (head, time): _receipt(root, f"{head}_{word}_{time}.txt") for head, time in attempts
    }
    people = {
        head: person
        for (head, _), values in receipts.items()
        for person in map(PERSON.fullmatch, values[:1])
        if person and head.endswith(person["user"])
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
        # A receipt gives each file's original name, and on the next line its name in the download.
        originals = {
            stored: re.split(r"[/\\]", original)[-1]
            for original, stored in pairwise(receipts[head, time])
        }
        for entry, file in sorted(entries.items(), key=lambda item: item[1] is None):
            content = root.entries[entry] if file else Folder("")
            claims[-1].add(entry, content, file and originals.get(entry, file))
    return latest_attempts("blackboard", claims)


def _receipt(root: Folder, name: str) -> list[str]:
    """The values of a receipt's `label: value` lines, in order."""
    receipt = root.entries.get(name)
    with suppress(Unreadable):
        if isinstance(receipt, File) and receipt.size < MB:
            lines = (LABEL.split(line[:1000], 1) for line in receipt.text().splitlines())
            return [parts[1].strip() for parts in lines if len(parts) == 2]
    return []
