"""`comments.json`: comments that carry points, and that many marks can share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.spec.records import Record
from assignment.text import number
from autograder.gradebook.marking.files import MarksFiles
from autograder.gradebook.marking.log import Entry, Key
from autograder.gradebook.policy.grades import ZERO
from autograder.gradebook.policy.marks import short_digest
from autograder.gradebook.sheets.values import parse_number, rounded
from autograder.spec.results import Question

COMMENTS = "comments.json"


class Comment(Record):
    """It never changes: an edit makes a new one. So an id means the same on every TA's laptop."""

    id: str
    question: str
    text: str
    points: Decimal

    @classmethod
    def of(cls, question: str, text: str, points: float | Decimal) -> Comment:
        text, points = " ".join(text.split()), rounded(points) + 0
        name = short_digest(question, text, str(points))
        return cls(id=name, question=question, text=text, points=points)


class CommentsFile(Record):
    format: Literal[1] = 1
    comments: tuple[Comment, ...] = ()
    replaced: dict[str, str | None] = {}  # by id: the comment that took its place, if any did


def entry_of(start: Decimal, reused: Sequence[Comment], note: str, most: Decimal) -> Entry:
    """A plain zero is the same out of any number of points, so it names none."""
    points = max(ZERO, min(most, start + sum(each.points for each in reused)))
    comment = "\n".join(filter(None, [*(each.text for each in reused), note]))
    ids, out_of = " ".join(each.id for each in reused), most if points or reused else None
    return Entry(rounded(points), comment, ids, number(start) if reused else "", out_of=out_of)


class Comments:
    """The rubric's comments and the added ones. Changes last only once they are saved."""

    def __init__(self, path: Path, questions: Mapping[str, Question]) -> None:
        self._path, stored = path, CommentsFile()
        try:
            with suppress(FileNotFoundError):
                stored = CommentsFile.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise UserError(f"{path} is damaged; delete it, and every mark stays") from error
        in_rubric = [
            Comment.of(name, each.text, each.points)
            for name, question in questions.items()
            for each in question.comments
        ]
        self.known = {each.id: each for each in (*stored.comments, *in_rubric)}
        self._replaced = dict(stored.replaced)
        self._saved = stored
        self._points = {name: rounded(question.points) for name, question in questions.items()}

    def of(self, question: str) -> list[Comment]:
        """An edited comment keeps its place."""
        ids = (name for name, each in self.known.items() if each.question == question)
        return list(dict.fromkeys(filter(None, map(self.current, ids))))

    def current(self, name: str | None) -> Comment | None:
        """The comment as it reads now, or None if it was removed."""
        for _ in self._replaced:  # bounded, in case an edited file goes round in a circle
            if name not in self._replaced:
                break
            name = self._replaced[name or ""]
        return self.known.get(name or "")

    def start(self, question: str, most: Decimal) -> Decimal:
        """What comments are added to. The first one with points says which way they count."""
        first = next((each.points for each in self.of(question) if each.points), ZERO)
        return ZERO if first > 0 else most

    def parts(self, item: str, entry: Entry) -> tuple[list[Comment], str]:
        """A mark's comments and its note. Once a spreadsheet has changed it, it is all note."""
        with suppress(KeyError, ValueError):
            reused = [self.known[name] for name in entry.reused.split()]
            note = "\n".join(entry.comment.split("\n")[len(reused) :])
            most = entry.out_of or self._points[item]
            made = reused and entry_of(parse_number(entry.start), reused, note, most)
            if made and (made.points, made.comment) == (entry.points, entry.comment):
                return reused, note
        return [], entry.comment

    def marks_with(self, ids: set[str], files: MarksFiles) -> Iterator[tuple[Key, Entry]]:
        for key in files.by_key if ids else ():
            entry = files.agreed(key)
            if entry and any(each.id in ids for each in self.parts(key[1], entry)[0]):
                yield key, entry

    def edits_to(self, files: MarksFiles) -> dict[Key, Entry]:
        """The marks that still have a comment as it was before an edit, each as it now reads.

        Another TA's file may bring such marks, and so may a kill in the middle of an edit.
        """
        edited = {name for name, old in self.known.items() if self.current(name) not in (None, old)}
        edits = {}
        for (student, item), entry in self.marks_with(edited, files):
            old, note = self.parts(item, entry)
            new = [self.current(each.id) or each for each in old]
            start, most = parse_number(entry.start), entry.out_of or self._points[item]
            turned = any(a.points * b.points < 0 for a, b in zip(old, new, strict=True))
            if turned and start in (ZERO, most):  # a forgotten minus sign was added
                start = self.start(item, most)
            renewed = entry_of(start, list(dict.fromkeys(new)), note, most)
            edits[student, item] = replace(renewed, digest=entry.digest)
        return edits

    def add(self, comment: Comment) -> None:
        self.known[comment.id] = comment
        self._replaced.pop(comment.id, None)

    def replace(self, old: Comment, new: Comment | None) -> None:
        self._replaced[old.id] = new.id if new else None
        if new:
            self.add(new)

    def save(self) -> None:
        """The rubric's are stored too, so that marks keep them when the rubric changes."""
        now = CommentsFile(comments=tuple(self.known.values()), replaced=self._replaced)
        if now != self._saved:
            write_atomically(self._path, now.model_dump_json(indent=1))
            self._saved = now
