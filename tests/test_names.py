"""A class name means one thing, so that a search for it finds one place."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_class_name_is_used_twice():
    files = [
        path
        for package in ("assignment", "autograder")
        for path in (ROOT / package).rglob("*.py")
        if not path.is_relative_to(ROOT / package / "labs")  # their classes are students' tasks
    ]
    text = "\n".join(path.read_text("utf-8") for path in files)
    counts = Counter(re.findall(r"^ *class (\w+)[(:]", text, re.MULTILINE))
    assert counts["Contract"] == 1
    assert [name for name, count in counts.items() if count > 1] == []
