"""One student's written work, ready to be stored beside their result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from assignment.kinds.model.contract import ModelContract
from assignment.load.written.writing import MOST_LOOSE, Writing
from assignment.spec.records import Block, Location
from assignment.text import shortened
from autograder.grade.fingerprints import digest
from autograder.grade.written.facts import facts_about
from autograder.grade.written.runs import RECORD, read_runs, runs_table
from autograder.spec.results import AnswerState, StudentResult, Wording
from autograder.spec.staff_lab import StaffLab
from autograder.spec.written_work import Document, WrittenWork

MOST_CODE = 200_000  # characters
MOST_BLOCKS = 300
MOST_NOTES = 20


@dataclass(frozen=True)
class CollectedWork:
    states: dict[str, AnswerState]
    work: WrittenWork | None = None  # None if nothing was written or trained
    files: dict[str, bytes] = field(default_factory=dict)  # its pictures and documents


class WorkCollector:
    def __init__(self, staff_lab: StaffLab, wordings: Iterable[Wording] = ()) -> None:
        self._questions = list(staff_lab.questions)
        self._given = staff_lab.lab.given(staff_lab.folder)
        if not self._given.stubs and staff_lab.solution.exists():  # it has the stubs' docstrings
            solution = staff_lab.solution.read_text("utf-8-sig", "replace")
            self._given = replace(self._given, stubs=solution)
        versions = tuple(replace(self._given, **dict(wording)) for wording in wordings)
        self._given = replace(self._given, earlier=versions)
        tasks, bonus = staff_lab.lab.tasks, staff_lab.rubric.bonus
        self._models = [
            name
            for name, task in tasks.items()
            if isinstance(task, ModelContract) and task.learns_from_data_sets and name not in bonus
        ]

    def collect(self, path: Path, result: StudentResult) -> CollectedWork:
        try:
            return self._collect(Writing(path, self._given), result)
        except Exception as error:  # whatever the files hold, the automatic score stands
            why = shortened(
                f"the written work could not be read ({error!r}); see the download", 300
            )
            states = dict.fromkeys(self._questions, AnswerState(state="unsure"))
            return CollectedWork(states, WrittenWork(left_out=(ascii(why)[1:-1],)))

    def _collect(self, writing: Writing, result: StudentResult) -> CollectedWork:
        writing.unread += [flag.message for flag in result.flags if flag.kind == "unreadable"]
        if writing.is_empty and not any(map(RECORD.search, writing.listing.files)):
            return CollectedWork(dict.fromkeys(self._questions, AnswerState(state="blank")))
        answers = {name: writing.answer(name) for name in self._questions}
        documents = list(_documents(writing))
        outputs = writing.outputs()
        runs, left_out = read_runs(writing.listing, result)
        left_out += [*writing.unread, *writing.attachments.left_out]
        work = WrittenWork(
            answers={name: answer.passages for name, answer in answers.items()},
            unplaced=writing.unplaced,
            outputs=outputs,
            documents=tuple(documents),
            runs=tuple(runs),
            table=tuple(runs_table(runs)) if runs else (),
            facts=tuple(facts_about(runs, self._models)),
            code=tuple(_code(writing)),
            left_out=tuple(shortened(it, 300) for it in dict.fromkeys(left_out))[:MOST_NOTES],
        )
        # This fails now if the marker could not open it later.
        WrittenWork.model_validate_json(work.model_dump_json())
        states = {
            name: AnswerState(state=answer.state, digest=_digest(work, name))
            for name, answer in answers.items()
        }
        return CollectedWork(states, work, writing.attachments.contents)


def _documents(writing: Writing) -> Iterator[Document]:
    if len(writing.documents) > MOST_LOOSE:
        writing.unread.append(f"only {MOST_LOOSE} of {len(writing.documents)} documents are shown")
    for name in sorted(writing.documents, key=lambda it: it.count("/"))[:MOST_LOOSE]:
        if stored := writing.attachments.document(name):
            yield Document(name=shortened(name, 300), file=stored)


def _code(writing: Writing) -> Iterator[Block]:
    room = MOST_CODE
    cells = [(file, it) for file, texts in writing.texts.items() for it in texts]
    code = [(file, it) for file, it in cells if it.kind == "code" and "setup" not in it.tags]
    for file, text in code[:MOST_BLOCKS]:
        if text.text.strip() and room > 3:
            at = Location(file=shortened(file, 300), line=1, cell=text.cell)
            yield Block(at=at, source=shortened(text.text, room))
            room -= len(text.text)


def _digest(work: WrittenWork, question: str) -> str:
    """Of what the marker read. The names of files are left out, as a second upload changes them."""
    words = sorted(" ".join(it.markdown.split()) for it in work.answers[question] + work.unplaced)
    runs = sorted(
        f"{it.record.started} {it.record.task} {len(it.record.epochs)}" for it in work.runs
    )
    parts = [*words, *sorted(it.file for it in work.documents), *runs]
    return digest(*parts)[:16] if parts else ""
