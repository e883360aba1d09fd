"""The pictures and documents that go with written answers, under names made from their bytes."""

from __future__ import annotations

import base64
import binascii
import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from assignment.load.archives import MB, Unreadable, size_text
from assignment.load.cells import joined, part
from assignment.load.listing import Listing
from assignment.load.written.texts import Text
from assignment.spec.questions import FILES
from assignment.text import shortened, valid_text

MOST_FILES = 100
MOST_BYTES = 50 * MB  # for one student
LARGEST = 30 * MB
MOST_OUTPUTS = 20  # of one cell
MOST_PRINTED = 5000

SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpg": rb"\xff\xd8\xff",
    "gif": b"GIF8",
    "webp": b"RIFF.{4}WEBP",
}
PICTURE_FILE = re.compile(r"\.(png|jpe?g|gif|webp)$", re.IGNORECASE)
PASTED = re.compile(r"data:image/[\w+]{1,20};base64,([\w+/=]+)")
LINK = re.compile(
    r"!\[(?P<alt>[^\[\]\n]{0,300})\]\((?P<to>(?:[^()\n]|\([^()\n]{0,9}\)){1,500})\)"
    r"|<img\s[^<>]{0,300}?src=[\"']?(?P<src>[^\"'<>]{1,500})[^<>]{0,300}>"
)
DEFINITION = re.compile(r"(?m)^(\[[^\[\]\n]{1,100}\]: *)(\S{1,500})")


class Attachments:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self.contents: dict[str, bytes] = {}  # by the name to store each under
        self.shown_by: dict[str, set[str]] = defaultdict(set)  # the pictures that each file shows
        self.left_out: list[str] = []
        self.missing: dict[str, None] = {}  # the links that lead to no picture
        self._links: dict[str, str | None] = {}

    def document(self, name: str) -> str | None:
        """The stored name. Only a real PDF is called one, so that no other file is opened."""
        content = self._read(name)
        ending = "pdf" if content.startswith(b"%PDF-") else "bin"
        return self._keep(content, ending, name) if content else None

    def picture_file(self, name: str) -> str | None:
        """The link to a picture among the submission's files."""
        if name not in self._links:
            self._links[name] = self._picture(self._read(name), name)
        return self._links[name]

    def with_pictures(self, markdown: str, file: str, cell: Text) -> str:
        """Every picture's link leads to a stored file, or says that there is none."""

        def stored(target: str) -> str | None:
            target = unquote(re.sub(r"\s[\"'].*", "", target.strip()).strip("<>"))
            if target.removeprefix(f"{FILES}/") in self.contents:
                return target
            if target.startswith("attachment:"):
                pasted = part(part(cell.raw, "attachments", dict), target.partition(":")[2], dict)
                return next(self._in_bundle(pasted), None)
            if name := self._find(target, file):
                self.shown_by[file].add(name)
            return name and self.picture_file(name)

        def shown(link: re.Match[str]) -> str:
            target = link["to"] or link["src"]
            if found := stored(target):
                return f"![{link['alt'] or ''}]({found})"
            self.missing[shortened(target, 100)] = None
            return f"*(The picture `{shortened(target, 100)}` was not handed in, or is not shown.)*"

        def defined(line: re.Match[str]) -> str:
            return line[1] + ((PICTURE_FILE.search(line[2]) and stored(line[2])) or line[2])

        markdown = PASTED.sub(lambda data: self._encoded(data[1]) or "pasted", markdown)
        return DEFINITION.sub(defined, LINK.sub(shown, markdown))

    def outputs(self, cell: Text) -> str:
        """What a cell drew and printed, as Markdown. Of HTML, only its pictures are taken."""
        parts = []
        for output in part(cell.raw, "outputs", list)[:MOST_OUTPUTS]:
            data = part(output, "data", dict)
            in_page = map(self._encoded, PASTED.findall(joined(data, "text/html")))
            links = list(self._in_bundle(data)) or list(filter(None, in_page))
            printed = joined(output, "text") or joined(data, "text/plain")
            if printed.strip() and not (links and printed.startswith("<")):
                text = valid_text(shortened(printed, MOST_PRINTED))
                parts.append(fenced(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)))
            parts += [f"![]({link})" for link in links]
        return "\n\n".join(parts)

    def _find(self, target: str, file: str) -> str | None:
        """Beside the file; else wherever a zip or an LMS has moved the only picture so named."""
        target = target.replace("\\", "/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), target))
        if beside in self._listing.files and PICTURE_FILE.search(beside):
            return beside
        tail = "/" + "/".join(target.split("/")[-2:]).lstrip("./")
        namesakes = self._pictures.get(posixpath.basename(target), [])[:MOST_FILES]
        found = [it for it in namesakes if f"/{it}".endswith(tail) or tail.endswith(f"/{it}")]
        return found[0] if len(found) == 1 and "://" not in target else None

    @cached_property
    def _pictures(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for name in filter(PICTURE_FILE.search, self._listing.files):
            by_name[posixpath.basename(name)].append(name)
        return by_name

    def _in_bundle(self, data: dict[str, object]) -> Iterator[str]:
        kinds = (kind for kind in data if kind.startswith("image/"))
        return filter(None, (self._encoded(joined(data, kind)) for kind in kinds))

    def _encoded(self, text: str) -> str | None:
        with suppress(binascii.Error, ValueError):
            return self._picture(base64.b64decode(text), "a picture in a notebook")
        return None

    def _picture(self, content: bytes, name: str) -> str | None:
        """SVG is never taken: it can hold a script."""
        for ending, signature in SIGNATURES.items():
            if re.match(signature, content, re.DOTALL):
                stored = self._keep(content, ending, name)
                return stored and f"{FILES}/{stored}"
        return None

    def _read(self, name: str) -> bytes:
        try:
            if self._listing.files[name].size > LARGEST:
                raise Unreadable(f"is over {size_text(LARGEST)}")
            return self._listing.read(name)
        except Unreadable as error:
            self.left_out.append(f"{name} {error}")
            return b""

    def _keep(self, content: bytes, ending: str, name: str) -> str | None:
        stored = f"{hashlib.sha256(content).hexdigest()[:20]}.{ending}"
        size = len(content) + sum(map(len, self.contents.values()))
        if stored not in self.contents and (len(self.contents) >= MOST_FILES or size > MOST_BYTES):
            limit = f"{MOST_FILES} pictures and documents, and {size_text(MOST_BYTES)}"
            self.left_out.append(f"{name} is past the limit of {limit}")
            return None
        self.contents[stored] = content
        return stored


def fenced(text: str, language: str = "") -> str:
    """The fence is longer than any in the text, so that the text stays text."""
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}{language}\n{text}\n{fence}"
