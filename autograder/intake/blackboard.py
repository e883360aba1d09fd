"""Blackboard: flat, `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each.

The word `attempt` and the receipt's labels are translated, so only their places are relied on.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from assignment.load.archives import MB
from assignment.load.tree import Folder
from autograder.intake.times import time_in
from autograder.intake.tree import text_of
from autograder.intake.uploads import LayoutMatch, Upload, latest_attempts

ENTRY = re.compile(
    r"(?P<head>.+?)_(?P<word>[^_\d]+)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
LABEL = re.compile("[:\N{FULLWIDTH COLON}]")
PERSON = re.compile(r"(?P<name>.*)\((?P<user>[^()]+)\)")


def read_blackboard(root: Folder) -> LayoutMatch:
    named = [found for entry in root.entries if (found := ENTRY.fullmatch(entry))]
    words = Counter(found["word"] for found in named)
    word = max(words, key=words.__getitem__, default="")
    # By head and time: the attempt's entries, each with its file name. The receipt has none.
    attempts: dict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    for found in named:
        if found["word"] == word:
            attempts[found["head"], found["time"]][found[0]] = found["file"]
    heads = sorted({head for head, _ in attempts})
    # Both the title and a username may hold underscores. The title is what all have in common.
    columns = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    title = "".join(f"{words[0]}_" for words in takewhile(lambda it: len(set(it)) == 1, columns))
    if not title and word != "attempt":  # students' own files, each with a time in its name
        return LayoutMatch("blackboard")
    receipts = {
        (head, time): _receipt(root, f"{head}_{word}_{time}.txt") for head, time in attempts
    }
    people = {
        head: person
        for (head, _), values in receipts.items()
        for person in map(PERSON.fullmatch, values[:1])
        if person and head.endswith(person["user"])
    }
    uploads = []
    for (head, time), entries in attempts.items():
        upload = Upload(head.removeprefix(title))
        if person := people.get(head):
            upload = Upload(person["user"], name=person["name"].strip())
        upload.submitted_at = time_in("{}-{}-{} {}:{}:{}".format(*time.split("-")))
        uploads.append(upload)
        # A receipt gives each file's original name, and on the next line its name in the download.
        originals = {
            stored: re.split(r"[/\\]", original)[-1]
            for original, stored in pairwise(receipts[head, time])
        }
        for entry, file in sorted(entries.items(), key=lambda item: item[1] is None):
            content = root.entries[entry] if file else Folder()
            upload.add(entry, content, file and originals.get(entry, file))
    return latest_attempts("blackboard", uploads)


def _receipt(root: Folder, name: str) -> list[str]:
    """The values of a receipt's `label: value` lines, in order."""
    lines = text_of(root.entries.get(name), MB).splitlines()
    split_lines = (LABEL.split(line[:1000], 1) for line in lines)
    return [parts[1].strip() for parts in split_lines if len(parts) == 2]
