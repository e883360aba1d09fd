"""What `lab submit` says about the zip."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from assignment.report.terminal.lines import labelled, plain
from assignment.spec.questions import ANSWERS_FILE, WRITTEN, State
from assignment.spec.result import Result

MOST_LISTED = 12


def receipt(
    out: Path,
    entries: Sequence[str],
    result: Result,
    unanswered: Mapping[str, State],
    missing_pictures: Sequence[str] = (),
) -> RenderableType:
    """`unanswered` are the questions that have no answer under their heading."""
    listed = list(entries[:MOST_LISTED])
    if more := len(entries) - len(listed):
        listed.append(f"and {more} more")
    problems = []
    if unfinished := [name for name, task in result.tasks.items() if not task.passed]:
        problems.append(f"It is packed although not every check passed ({', '.join(unfinished)}).")
    problems += [_no_answer(name, state) for name, state in unanswered.items()]
    if unanswered:
        problems.append(
            f"Write each answer below its question, in the notebook or in {ANSWERS_FILE}, and save "
            "the file. If your answers are in another file, add it with `--include FILE`."
        )
    problems += [
        f"Your answers show the picture {link}, but there is no such PNG or JPEG file in the zip."
        for link in missing_pictures[:MOST_LISTED]
    ]
    if problems:
        problems.append(
            "Nothing has been sent. You can upload the zip as it is, or finish your work and run "
            "`lab submit` again."
        )
    advice = [plain(text, "yellow") for text in problems]
    done = plain("Nothing has been sent: upload this file to hand it in.", "green")
    return Group(
        Text(),
        labelled("wrote  ", plain(out, "bold"), "green"),
        *(labelled("  ", name) for name in listed),
        *(labelled("", text) for text in advice or [done]),
    )


def _no_answer(name: str, state: State) -> str:
    answer = "The written answer" if name == WRITTEN else f"The answer to question `{name}`"
    if state == "blank":
        return f"{answer} is blank."
    return (
        f"{answer} was not found. Your teacher will look for it in the other text that you wrote."
    )
