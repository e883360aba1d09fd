"""A lab's notebook, built from its handout and from a module of stubs or solutions."""

from __future__ import annotations

import ast
import hashlib
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from assignment.errors import UserError
from assignment.kinds.lab import Lab
from assignment.spec.questions import HOW_IN_A_NOTEBOOK, UNANSWERED, WRITTEN

if TYPE_CHECKING:
    from nbformat import NotebookNode

SETUP = """\
# On Colab, first upload your course's kit (one .zip, or two .whl files) to the Files pane.
import glob, importlib.util, subprocess, sys

_tools = importlib.util.find_spec("assignment")
if not (_tools and glob.glob(_tools.submodule_search_locations[0] + "/labs/{lab}")):
    _kits = glob.glob("torch-lab-kit*.zip") or glob.glob("torch_lab_kit*.whl")
    if not (_kits or _tools):
        raise SystemExit("Put the lab kit beside this notebook, then run this cell again.")
    for _kit in _kits:
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", _kit], check=True)
    importlib.invalidate_caches()
import assignment"""

HAND_IN_HEADING = "## How to hand in"
HAND_IN_TO_NBGRADER = f"""\
{HAND_IN_HEADING}

1. Run the first code cell each time that you open this notebook. After that, a command that
   starts with `lab` runs in a code cell if you put `!` before it, as in `!lab check`.
2. Write your answers, and save the notebook. If you answer a question in `answers.md`, write
   "See answers.md" in its cell.
3. Click **Validate** above the notebook. It checks your saved answers, and hands nothing in.
   The grader also tries other inputs, and may have more checks.
4. Open **Nbgrader > Assignment List** in the menu, and click **Submit** beside `{{lab}}`. This
   hands in the whole folder, with your runs. You can submit again.

In a terminal, step 4 is `nbgrader submit {{lab}}`, in the folder above this one.

"""

WRITTEN_TAG = "written-answer"
OUR_PROSE = {"handout", "title", "question"}
LONGEST_NAME = 50

# Lines after a definition that still belong to it: blanks, and comments that close its body.
TRAILING = re.compile(r"\s*$|\s+#|#+\s*END\b")


def build_notebook(lab: Lab, handout: str, source: str) -> NotebookNode:
    from nbformat import from_dict

    return from_dict(notebook_json(lab, handout, source))


def notebook_json(lab: Lab, handout: str, source: str) -> dict[str, object]:
    """The notebook as plain data. Importing nbformat takes 1.0 s, and `lab start` 0.2 s."""
    imports, answers = split_module(source, lab.tasks)
    setup = SETUP.format(lab=lab.name) + support_setup(lab)
    cells = [_cell("handout", handout.strip()), _cell("setup", setup), _cell("imports", imports)]
    for name, answer in answers.items():
        cells += [
            _cell("title", f"## `{name}`: {lab.tasks[name].title}", name),
            _cell("answer", answer, name),
            _cell("check", f"assignment.check({name})", name),
        ]
    for name, question in lab.asked.items():
        cells += _question_cells(name, question)
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def support_setup(lab: Lab) -> str:
    """The end of the first code cell. On Colab, the notebook comes with no files beside it."""
    return f'\n\nassignment.support_files("{lab.name}")' if lab.support else ""


def split_module(source: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The opening imports, and each task's text together with the helpers that precede it."""
    lines = source.replace("\r\n", "\n").split("\n")
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"the lab's models.py, line {error.lineno}: {error.msg}") from error
    body = module.body
    start = end = 0
    if ast.get_docstring(module) is not None:
        start = end = body.pop(0).end_lineno or 0
    while body and isinstance(body[0], ast.Import | ast.ImportFrom):
        end = body.pop(0).end_lineno or 0
    imports = "\n".join(lines[start:end]).strip("\n")

    ends = {
        node.name: node.end_lineno or 0
        for node in body
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name in names
    }
    if missing := [name for name in names if name not in ends]:
        raise UserError(f"the lab's models.py does not define {', '.join(missing)}")
    ends[max(ends, key=ends.__getitem__)] = len(lines)
    answers = {}
    for name in sorted(ends, key=ends.__getitem__):
        start, end = end, ends[name]
        while end < len(lines) and TRAILING.match(lines[end]):
            end += 1
        answers[name] = "\n".join(lines[start:end]).strip("\n")
    return imports, answers


def _question_cells(name: str, question: str) -> list[dict[str, object]]:
    """nbgrader stores marks by the answer cell's id, so that id never changes."""
    ending, heading = (
        ("", "Written answer") if name == WRITTEN else (f"-{name}", f"Question `{name}`")
    )
    asked = _cell("question", f"## {heading}\n\n{question.strip()}\n\n{HOW_IN_A_NOTEBOOK}")
    answer = _cell(WRITTEN_TAG, UNANSWERED)
    answer["metadata"] = {"tags": [WRITTEN_TAG], "lab": {"question": name}}
    return [asked | {"id": f"question{ending}"}, answer | {"id": f"{WRITTEN}{ending}"}]


def _cell(tag: str, source: str, task: str | None = None) -> dict[str, object]:
    """Each cell has one tag that says what it is for, and the same id on every build."""
    cell: dict[str, object] = {"id": tag, "metadata": {"tags": [tag]}, "source": source}
    if task is not None:
        # An id has at most 64 characters, all ASCII; a name in Python need not.
        fits = task.isascii() and len(task) <= LONGEST_NAME
        name = task if fits else hashlib.sha256(task.encode()).hexdigest()[:16]
        cell |= {"id": f"{tag}-{name}", "metadata": {"tags": [tag], "lab": {"task": task}}}
    if tag in OUR_PROSE or tag == WRITTEN_TAG:
        return cell | {"cell_type": "markdown"}
    return cell | {"cell_type": "code", "execution_count": None, "outputs": []}
