"""Sort the texts of one file under the questions that they answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from assignment.load.cells import CODE_FILE
from assignment.load.written.given import Given, plain, words_in
from assignment.load.written.headings import OURS, QuestionHeading, heading_in
from assignment.load.written.texts import OUR_CODE, Text, remarks_in
from assignment.spec.questions import UNANSWERED, WRITTEN

PLACEHOLDER = re.compile(rf"(# ?)?[*_]{{0,2}}{UNANSWERED}[*_]{{0,2}}", re.IGNORECASE)
WORDS_OF_A_PROMPT = 5  # fewer may be the student's own by chance
WORDS_OF_A_REMARK = 20
NOT_AN_ANSWER = re.compile(r"#{1,6} .{0,60}|[-=*_>\s]*|<!--.*-->")
FORMAL = re.compile(r"^(#|question|answer|q\d)", re.IGNORECASE | re.MULTILINE)


@dataclass
class Stretch:
    """Consecutive lines that stand under one question, or under none."""

    origin: Text
    question: str | None
    lines: list[str] = field(default_factory=list)
    is_sure: bool = True  # code or a heading below a question may or may not be the answer
    is_code: bool = False
    is_spare: bool = False  # also part of another answer; used only if its question has no other

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")

    @property
    def says_something(self) -> bool:
        return self.is_code or not all(NOT_AN_ANSWER.fullmatch(it.strip()) for it in self.lines)


class PlacedFile:
    def __init__(self, name: str, texts: Sequence[Text], given: Given) -> None:
        self._given, self._names = given, list(given.questions)
        self._stretches: list[Stretch] = []
        self._current = self._by_name(name)
        self.announced: set[str] = set()  # the questions that have a heading or a cell here
        self._ours = {text.question for text in texts} | {
            found[found.lastindex or 0].lower()
            for text in texts
            if text.kind == "prose" and "handout" not in text.tags
            for found in OURS.finditer(text.text)
            if not text.text.endswith("#", 0, found.start())
        }
        for text in texts:
            self._add(text)
        written = [it for it in self._stretches if it.text.strip(" \t\n-=*_>")]
        for stretch in written:
            stretch.is_sure &= stretch.says_something
        self.stretches = [it for it in written if it.question or it.says_something]

    def _by_name(self, file: str) -> str | None:
        """`choices.md` is about that question, and `answers.md` about a lab's only one."""
        stem = file.rpartition("/")[2].partition(".")[0]
        if CODE_FILE.search(file):
            return None
        if len(self._names) == 1 and "answer" in stem.lower():
            return self._names[0]
        heading = heading_in(stem, self._names)
        return heading.question if heading else None

    def _add(self, text: Text) -> None:
        is_answer_cell = text.question in (*self._names, WRITTEN)
        if text.question and is_answer_cell:
            self._announce(text.question)
        if text.kind == "code":
            self._add_code(text, is_answer_cell)
        else:
            self._add_prose(text, text.text)

    def _add_prose(self, origin: Text, text: str) -> None:
        added = self._given.added_to_handout(text, "handout" in origin.tags)
        if added is None:
            self._stretches += self._split(origin, text)
        else:
            self._current = None
            self._stretches.append(Stretch(origin, None, added.split("\n")))

    def _add_code(self, code: Text, is_answer_cell: bool) -> None:
        if any(tag in code.tags for tag in OUR_CODE):
            return
        below = self._current if code.cell else None
        found = []
        for remark in remarks_in(code.text):
            if remark.kind == "prose":
                self._add_prose(remark, remark.text)
            else:
                found += self._in_remark(replace(remark, cell=code.cell))
        if below and (source := PLACEHOLDER.sub("", code.text)).strip():
            own = " ".join(stretch.text for stretch in found if stretch.question == below)
            is_sure = is_answer_cell or len(words_in(own)) >= WORDS_OF_A_PROMPT
            self._stretches.append(Stretch(code, below, source.split("\n"), is_sure, is_code=True))
            found = [stretch for stretch in found if stretch.question != below]
        self._stretches += [it for it in found if it.question or self._may_be_an_answer(it)]

    def _in_remark(self, remark: Text) -> list[Stretch]:
        """A heading in a comment holds only to the end of that comment."""
        own = [it for it in remark.text.split("\n") if plain(it) not in self._given.stub_lines]
        before, text = self._current, "\n".join(own)
        stretches = self._split(remark, text) if any(own) else []
        self._current = before
        for stretch in stretches:  # `# sizes: a list` is more likely about the code
            is_long = len(words_in(stretch.text)) >= WORDS_OF_A_REMARK
            stretch.is_sure = bool(before or is_long or FORMAL.search(text))
        return stretches

    def _may_be_an_answer(self, remark: Stretch) -> bool:
        """A comment under no question is about the code, unless it is long or ends the file."""
        words = words_in(remark.text)
        if "last" in remark.origin.tags:
            return len(words) >= WORDS_OF_A_PROMPT
        new = set(words) - self._given.stub_words
        return len(words) >= WORDS_OF_A_REMARK and len(new) >= WORDS_OF_A_REMARK / 2

    def _split(self, origin: Text, text: str) -> list[Stretch]:
        stretch, spare = Stretch(origin, self._current), None
        stretches = [stretch]
        for line, heading, is_given in self._read_lines(text):
            if heading and self._is_inside(heading):
                spare = Stretch(origin, heading.question, is_spare=True)
                stretches.append(spare)
            elif heading:
                self._announce(heading.question)
                if spare or heading.question != stretch.question:
                    stretch, spare = Stretch(origin, heading.question), None
                    stretches.append(stretch)
            if is_given:
                continue
            is_bare = heading and heading.is_bare
            if spare or not is_bare:
                stretch.lines.append(line)
            if spare and not is_bare:
                spare.lines.append(line)
        return stretches

    def _read_lines(self, text: str) -> Iterator[tuple[str, QuestionHeading | None, bool]]:
        """Each line, with the question that it announces, and whether we wrote it."""
        in_fence, prompt = False, ""
        for line in text.split("\n"):
            bare = plain(line)
            prompt = self._prompt_so_far(prompt, bare) if bare else prompt
            in_fence ^= bare.startswith("```")
            if line.startswith("#") and bare in self._given.task_titles:
                yield line, QuestionHeading(None, is_ours=True), True
            elif not bare or (line.startswith("#") and bare in self._given.titles):
                yield line, None, bool(bare)
            else:
                heading = heading_in(line, self._names) or self._restated(prompt)
                in_fence &= not (heading and heading.is_ours)  # the fence was never closed
                yield PLACEHOLDER.sub("", line), None if in_fence else heading, bool(prompt)

    def _prompt_so_far(self, before: str, line: str) -> str:
        """The given words that end with this line, wherever an editor has broken their lines."""
        prompts = self._given.prompts
        if before and f"{before} {line}" in prompts:
            return f"{before} {line}"
        is_long = line.count(" ") + 1 >= WORDS_OF_A_PROMPT
        return line if (is_long and line in prompts) or line in self._given.first_lines else ""

    def _restated(self, prompt: str) -> QuestionHeading | None:
        """A question's own words stand for its heading."""
        asked = self._given.asked if prompt else ()
        asking = {name for name, text in asked if name in self._names and text.startswith(prompt)}
        return QuestionHeading(asking.pop(), is_ours=False) if len(asking) == 1 else None

    def _is_inside(self, heading: QuestionHeading) -> bool:
        """Whether this is a heading within an answer, as the question has its own elsewhere."""
        is_another = self._current not in (None, heading.question)
        return is_another and not heading.is_ours and heading.question in self._ours

    def _announce(self, question: str | None) -> None:
        self._current = question
        if question:
            self.announced.add(question)
