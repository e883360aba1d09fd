"""Read and change a class's marks. A change is on disk before its method returns."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from filelock import FileLock, Timeout

from assignment.errors import UserError
from assignment.text import number, printable
from autograder.gradebook.lms.reading import read_gradebook
from autograder.gradebook.marking.comments import COMMENTS, Comment, Comments, entry_of
from autograder.gradebook.marking.files import MarksFiles
from autograder.gradebook.marking.log import Entry, Key, content_of
from autograder.gradebook.policy.columns import read_policy_sheet
from autograder.gradebook.policy.files import PolicyFiles
from autograder.gradebook.policy.graded_class import GradedClass, Student
from autograder.gradebook.policy.grades import ZERO
from autograder.gradebook.policy.marks import Item, is_question, plain_lines, short_digest
from autograder.gradebook.sheets.values import parse_number, rounded

LOCK_SECONDS = 20
LONGEST_TEXT = 10_000  # a spreadsheet's cell holds 32,767 characters
STALE = "this mark or this work has changed since you opened it. Reload the page, and look again."

Points = str | float | Decimal


@dataclass(frozen=True)
class StoredMark:
    version: str  # changes with the mark, and with the work that it judges
    points: Decimal | None = None  # None until it is marked
    comment: str = ""  # what the student reads: the reused comments, and then the note
    note: str = ""
    reused: tuple[str, ...] = ()
    is_typed: bool = False  # the points do not follow from the comments alone
    mistake: str = ""  # if it was set for everyone with this mistake
    work_changed: bool = False
    was_out_of: Decimal | None = None  # if the item's points have changed since
    conflict: str = ""


class StaleMark(UserError):
    """A write that was based on what is no longer there."""


class MarkStore:
    """Threads may share one store, and several processes may each have their own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._threads = threading.RLock()
        self._class_stamp: object = None
        self._comments_content: bytes | None = None
        self._read_class()
        self.refresh()

    @property
    def students(self) -> dict[str, Student]:
        return self.graded.students

    @property
    def questions(self) -> dict[str, Item]:
        return self.graded.questions

    @property
    def problems(self) -> list[str]:
        with self._threads:
            rows = [it.problem for file in self._files.files for it in file.lines if it.problem]
            doubled = [key for key, lines in self._files.by_key.items() if len(lines) > 1]
            conflicts = filter(None, map(self._conflict, doubled))
            return [*self._class_problems, *rows, *conflicts]

    @property
    def loss(self) -> str:
        """Until this is settled, no mark can be saved."""
        return self._files.loss

    def settle_loss(self, *, put_back: bool) -> None:
        with self._locked():
            self._files.settle_loss(put_back)

    def refresh(self) -> None:
        """Take in what a regrade, another process or a spreadsheet has changed."""
        with self._locked():
            pass

    def mark(self, student: str, item: str) -> StoredMark:
        with self._threads:
            digest = self._student(student, item).digests[item]
            entries = self._files.entries((student, item))
            said = (f"{it.points} {it.comment} {it.reused} {it.mistake}" for it in entries)
            most = self._most(item) if item in self.graded.items else ZERO
            version = short_digest(digest, str(most), *said)
            conflict = self._conflict((student, item))
            if conflict or not entries:
                return StoredMark(version, conflict=conflict)
            entry = entries[0]
            reused, note = self._comments.parts(item, entry)
            start = self._comments.start(item, entry.out_of or most)
            return StoredMark(
                version,
                entry.points,
                entry.comment,
                note,
                reused=tuple(each.id for each in reused),
                is_typed=not reused or parse_number(entry.start) != start,
                mistake=entry.mistake,
                work_changed=entry.digest not in ("", digest),
                was_out_of=None if entry.is_out_of(most) else entry.out_of,
            )

    def is_settled(self, student: str, item: str) -> bool:
        """It has one mark, for the work and the points as they are. Quick enough for a class."""
        with self._threads:
            entry = self._files.agreed((student, item))
            if entry is None or not entry.is_out_of(self._most(item)):
                return False
            return entry.digest in ("", self.students[student].digests[item])

    def exceptions(self, student: str) -> list[str]:
        """The items for which a member of this group has a row of their own."""
        with self._threads:
            keys = (key for file in self._files.files for key in file.exceptions)
            return sorted({item for owner, item in keys if owner == student})

    def marks_of(self, student: str) -> dict[str, StoredMark]:
        with self._threads:
            items = self._student(student).items
            return {
                it: self.mark(student, it) for it in items if self._files.entries((student, it))
            }

    def total(self, student: str) -> Decimal | None:
        """None while the grader's failure on a check has no mark in its place."""
        total = ZERO
        with self._threads:
            for name, item in self._student(student).items.items():
                entries = self._files.entries((student, name))
                score = entries[0].points if entries else item.score
                if score is None and not is_question(name):
                    return None
                total += score or ZERO
        return rounded(total)

    def set_mark(
        self,
        student: str,
        item: str,
        points: Points | None = None,
        note: str = "",
        reused: Iterable[str] = (),
        *,
        seen: str | None,
    ) -> StoredMark:
        """Without `points`, the comments decide. `seen` is the version that the marker saw."""
        with self._locked():
            self._require_seen(student, item, seen)
            comments = list(dict.fromkeys(self._comment(name, item) for name in reused))
            if points is not None and str(points).strip():
                start = self._within_range(item, points) - sum(each.points for each in comments)
            elif comments:
                start = self.start(item)
            else:
                raise UserError(f"give {item} its points, or choose a comment")
            entry = entry_of(start, comments, _typed_text(note), self._most(item))
            if comments:
                self._comments.save()
            self._files.save({(student, item): self._for_work_of(student, item, entry)})
            return self.mark(student, item)

    def clear_mark(self, student: str, item: str, *, seen: str | None) -> StoredMark:
        with self._locked():
            self._require_seen(student, item, seen)
            if self._files.by_key.get((student, item)):
                self._files.save({(student, item): None})
            return self.mark(student, item)

    def set_for_mistake(
        self, item: str, mistake: str, points: Points, reason: str, students: Sequence[str]
    ) -> None:
        """A student who has another mark there keeps it."""
        with self._locked():
            given = self._within_range(item, points)
            entry = entry_of(given, [], _typed_text(reason), self._most(item))
            changes = {
                (student, item): self._for_work_of(student, item, replace(entry, mistake=mistake))
                for student in students
                if all(it.mistake == mistake for it in self._files.entries((student, item)))
            }
            self._files.save(changes)

    def undo_for_mistake(self, item: str, mistake: str) -> None:
        with self._locked():
            keys = [
                key
                for key in self._files.by_key
                if key[1] == item and {it.mistake for it in self._files.entries(key)} == {mistake}
            ]
            self._files.save(dict.fromkeys(keys if mistake else ()))

    def comments(self, question: str) -> list[Comment]:
        with self._threads:
            return self._comments.of(question)

    def start(self, question: str) -> Decimal:
        with self._threads:
            return self._comments.start(question, self._most(question))

    def uses(self, comment: str) -> int:
        with self._threads:
            return len(list(self._comments.marks_with({self._comment(comment).id}, self._files)))

    def add_comment(self, question: str, text: str, points: Points) -> Comment:
        with self._locked():
            comment = self._new_comment(question, text, points)
            self._comments.add(comment)
            self._comments.save()
            return comment

    def change_comment(self, comment: str, text: str, points: Points) -> Comment:
        with self._locked():
            old = self._comment(comment)
            if old.id != comment:
                raise UserError(f"this comment was changed elsewhere; it now reads: {old.text}")
            new = self._new_comment(old.question, text, points)
            self._files.refuse_loss()
            self._comments.replace(old, new)
            self._comments.save()
            self._files.save(self._comments.edits_to(self._files))
            return new

    def remove_comment(self, comment: str) -> None:
        with self._locked():
            if count := self.uses(comment):
                raise UserError(f"take this comment off its marks first (marks: {count})")
            self._comments.replace(self._comment(comment), None)
            self._comments.save()

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        """No other writer runs inside this block, and the store is as the files are."""
        with self._threads:
            try:
                with FileLock(self.folder / ".marks.lock", timeout=LOCK_SECONDS):
                    self._read_changes()
                    yield
            except Timeout as error:
                raise UserError("another program is saving marks; try again") from error
            except OSError as error:
                self._comments_content, self._files = None, MarksFiles([], self.graded)
                with contextlib.suppress(OSError):
                    self._read_changes(follow=False)
                raise UserError(
                    f"the marks could not be saved ({error}). If a spreadsheet has marks.csv "
                    "open, close it and try again"
                ) from error

    def _read_class(self) -> None:
        """While `grade` runs there is no run.json, and the class stays as it was."""
        run = self.folder / "run.json"
        if self._class_stamp and not run.exists():
            return
        files = PolicyFiles().or_in(self.folder) if run.exists() else PolicyFiles()
        paths = filter(Path.exists, filter(None, (run, files.roster, files.gradebook)))
        stamp = [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
        if stamp == self._class_stamp:
            return
        graded = GradedClass(self.folder)
        problems = list(graded.damaged.values())
        try:
            roster = read_policy_sheet("roster", files.roster) if files.roster else None
            book = read_gradebook(files.gradebook, graded.run) if files.gradebook else None
            graded.identify(roster, book)
        except UserError as error:  # it stops the export, but need not stop the marking
            problems.append(str(error))
            graded.identify(None, None)
        self.graded, self._class_problems, self._class_stamp = graded, problems, stamp
        self._files = MarksFiles([], graded)

    def _read_changes(self, follow: bool = True) -> None:
        self._read_class()
        found = PolicyFiles().or_in(self.folder)
        paths = [found.marks or self.folder / "marks.csv", *found.more_marks]
        comments = self.folder / COMMENTS
        content = content_of(comments)
        is_current = self._files.are_as_on_disk(paths)
        if not is_current:
            self._files = MarksFiles(paths, self.graded)
        if not is_current or content != self._comments_content:
            self._comments = Comments(comments, self.graded.run.questions)
            self._comments_content = None
            if follow and not self._files.lost:
                self._files.save(self._comments.edits_to(self._files))
                self._comments_content = content

    def _for_work_of(self, student: str, item: str, entry: Entry) -> Entry:
        if not is_question(item) and not entry.comment:
            raise UserError(f"give a reason for the new points of {item}; the student reads it")
        return replace(entry, digest=self._student(student, item).digests[item])

    def _conflict(self, key: Key) -> str:
        lines = self._files.by_key.get(key, ())
        said = {(it.entry.points, it.entry.comment): it.path.name for it in lines if it.entry}
        if len(said) < 2:
            return ""
        marks = (f"{number(points)} in {file} ({text!r})" for (points, text), file in said.items())
        return f"{key[1]} of {key[0]} has different marks: {' and '.join(marks)}"

    def _require_seen(self, student: str, item: str, seen: str | None) -> None:
        if seen not in (self.mark(student, item).version, None):
            raise StaleMark(STALE)

    def _student(self, student: str, item: str | None = None) -> Student:
        if student not in self.students:
            raise UserError(f"the class has no student {student!r}")
        if item is not None and item not in self.students[student].items:
            raise UserError(f"{item!r} is not a check of {student}, or a question that has points")
        return self.students[student]

    def _most(self, item: str) -> Decimal:
        if item not in self.graded.items:
            raise UserError(f"{item!r} is not a check, or a question that has points")
        return rounded(self.graded.items[item].max_score)

    def _within_range(self, item: str, typed: Points, *, signed: bool = False) -> Decimal:
        try:
            points = rounded(parse_number(str(typed).strip()))
        except ValueError as error:
            raise UserError(str(error)) from error
        most = self._most(item)
        if not (-most if signed else 0) <= points <= most:
            raise UserError(f"{item} is out of {number(most)}, so it cannot get {number(points)}")
        return points

    def _comment(self, name: str, question: str | None = None) -> Comment:
        comment = self._comments.current(name)
        if comment is None or question not in (None, comment.question):
            raise UserError("this comment is not there any more; load the page again")
        return comment

    def _new_comment(self, question: str, text: str, points: Points) -> Comment:
        if not is_question(question) or not text.strip():
            raise UserError("a comment needs a question and some text")
        worth = self._within_range(question, str(points).strip() or 0, signed=True)
        return Comment.of(question, _typed_text(text), worth)


def _typed_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise UserError(f"a comment may have {LONGEST_TEXT:,} characters; this has {len(text):,}")
    return printable(plain_lines(text))
