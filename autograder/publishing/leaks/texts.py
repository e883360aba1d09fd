"""Open archives and notebooks, down to every text that a student could read in them."""

from __future__ import annotations

import gzip
import html
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping

from assignment.errors import UserError
from assignment.text import decoded

MAX_DEPTH = 8
# Highlighted code is a run of tags around its words.
TAG = re.compile(r"</?[A-Za-z][^<>]*>")
# A picture inside a notebook or a page. Its letters spell "acc" now and then.
BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{64,}={0,2}\n?)+")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def texts(files: Mapping[str, bytes], depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each text with its place, such as `lab.zip/work/lab.ipynb, cell 3`."""
    for name, content in files.items():
        members = _members(name, content)
        if members is not None:
            if depth == MAX_DEPTH:
                raise UserError(f"{name} lies in more than {MAX_DEPTH} archives; unpack some")
            yield from texts({f"{name}/{each}": data for each, data in members.items()}, depth + 1)
        elif name.endswith(".ipynb"):
            yield from _notebook(name, content)
        else:
            text = decoded(content)
            if "\0" not in text:  # a picture's bytes spell a percentage now and then
                yield name, _plain(text, name.endswith((".html", ".svg")))


def _members(name: str, content: bytes) -> Mapping[str, bytes] | None:
    """Archives are known by their content, whatever they are called."""
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                return {each: archive.read(each) for each in archive.namelist()}
        if content.strip(b"\0") and tarfile.is_tarfile(io.BytesIO(content)):
            with tarfile.open(fileobj=io.BytesIO(content)) as tar:
                return {each.name: file.read() for each in tar if (file := tar.extractfile(each))}
        if content.startswith(b"\x1f\x8b"):
            return {name.rpartition("/")[2].removesuffix(".gz"): gzip.decompress(content)}
    except (zipfile.BadZipFile, tarfile.TarError, OSError, EOFError, RuntimeError) as error:
        raise UserError(f"cannot open {name} to search it for leaks: {error}") from error
    return None


def _notebook(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    try:
        notebook = json.loads(decoded(content))
        cells = notebook.pop("cells")
    except (ValueError, KeyError, TypeError, AttributeError):
        yield name, decoded(content)
        return
    for number, cell in enumerate(cells, 1):
        yield f"{name}, cell {number}", "\n\n".join(_strings(cell))
    yield f"{name}, metadata", "\n\n".join(_strings(notebook))


def _strings(value: object, key: str = "") -> Iterator[str]:
    """A notebook stores a text whole, or as a list of its lines."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = ("\n" if key == "traceback" else "").join(value)
    if isinstance(value, str):
        yield _plain(value, key in ("text/html", "image/svg+xml"))
    elif isinstance(value, list):
        for each in value:
            yield from _strings(each)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _strings(each, name)


def _plain(text: str, markup: bool) -> str:
    text = BASE64.sub(" ", text)
    return html.unescape(TAG.sub("", text)) if markup else COLOUR.sub("", text)
