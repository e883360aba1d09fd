"""What students were handed, so that it is never taken for something that they wrote."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from assignment.spec import questions

# Students' folders from earlier releases ask this.
EARLIER_QUESTION = (
    "Justify the choices that you made, and compare your runs: what differs, and why? Add cells "
    "above for your experiments with `assignment.train` and `assignment.compare`. Answer in the "
    "next cell."
)
INSTRUCTIONS = (
    f"{questions.USUAL_QUESTION} {questions.HOW_IN_A_NOTEBOOK}",
    questions.HOW_IN_THE_FILE,
    EARLIER_QUESTION,
)
POINTS_TABLE = re.compile(r"^## Points\n\n\| task \| worth \|.*", re.DOTALL | re.MULTILINE)
EDITED_LINES = 2  # a handout that lacks more of ours is another version of it


def plain(line: str) -> str:
    """A line without what editors change: its spacing, and the marks of a heading or a quote."""
    return " ".join(line.lstrip("#> \t").split())


def words_in(text: str) -> list[str]:
    """Chinese and Japanese have no spaces, and about two characters to a word."""
    return re.findall(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+", text.casefold())


def plain_lines(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(plain, text.splitlines())))


@dataclass(frozen=True)
class Given:
    questions: Mapping[str, str]
    title: str
    task_titles: Collection[str]  # as the notebook's headings have them
    handout: str = ""
    stubs: str = ""
    files: Collection[str] = ()  # the paths of the lab's support files and folders
    earlier: Sequence[Given] = ()  # other versions, which a student may have started from

    @cached_property
    def titles(self) -> set[str]:
        return {version.title for version in (self, *self.earlier)}

    @cached_property
    def _questions(self) -> list[tuple[str, str]]:
        return [asked for version in (self, *self.earlier) for asked in version.questions.items()]

    @cached_property
    def asked(self) -> list[tuple[str, str]]:
        """Each question's name with each of its wordings, on one line."""
        return [(name, _on_one_line(text.splitlines())) for name, text in self._questions]

    @cached_property
    def prompts(self) -> str:
        """Every question and instruction, each on a line of its own."""
        others = (_on_one_line(text.splitlines()) for text in INSTRUCTIONS)
        return "\n".join([*(text for _, text in self.asked), *others])

    @cached_property
    def first_lines(self) -> set[str]:
        return {plain(text.strip().partition("\n")[0]) for _, text in self._questions}

    @cached_property
    def stub_lines(self) -> frozenset[str]:
        return plain_lines(self.stubs.replace('"""', "\n"))

    @cached_property
    def stub_words(self) -> frozenset[str]:
        return frozenset(words_in(self.stubs))

    @cached_property
    def _handout_lines(self) -> frozenset[str]:
        return plain_lines(self.handout)

    def added_to_handout(self, text: str, is_labelled: bool) -> str | None:
        """What a student typed into their copy of the handout. None if this is no such copy."""
        if text.strip() == self.handout.strip():
            return ""
        lines = plain_lines(text)
        versions = (version._handout_lines for version in (self, *self.earlier))
        ours = min(filter(None, versions), key=lambda it: len(it ^ lines), default=frozenset[str]())
        if not is_labelled and len(lines & ours) < max(5, 0.8 * len(lines)):
            return None
        if not ours or len(ours - lines) > EDITED_LINES:
            return ""
        added = POINTS_TABLE.sub("", text).splitlines()
        return "\n".join(line for line in added if plain(line) not in ours)


def _on_one_line(lines: Iterable[str]) -> str:
    return " ".join(filter(None, map(plain, lines)))
