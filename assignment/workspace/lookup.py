"""Which lab a student is working on, so that they need not say."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.lab import Lab, built_in_labs, lab_folder, read_lab
from assignment.learn.store import RUNS

# `lab start` leaves this folder. It holds a built-in lab's name, or any other's public contracts.
MARKER = ".lab"
NAME_FILE = "name"
RELEASED_WORK = "work"  # where a released zip has the starter files


def find_lab_folder(path: Path, lab: str | Path | None = None, task: str | None = None) -> Path:
    """The lab that is named, or started at `path`, or that has `task`, or that `path` answers."""
    if not path.exists():
        raise UserError(f"there is no file or folder {str(path)!r}")
    if lab is not None:
        return lab_folder(lab)
    started = started_lab(path)
    if started is not None and (task is None or task in read_lab(started).tasks):
        return started
    if task is None:
        return lab_folder(_answered_lab(path))
    match built_in_with(task):
        case [only]:
            return lab_folder(only)
        case []:
            labs = [read_lab(started)] if started else _built_in().values()
            known = "; ".join(f"{each.name} has {', '.join(each.tasks)}" for each in labs)
            raise UserError(f"there is no task {task!r}: {known}")
        case several:
            raise UserError(f"{' and '.join(several)} each have a task {task!r}; choose with --lab")


def started_lab(path: Path) -> Path | None:
    marker = work_folder(path) / MARKER
    if (marker / "lab.yaml").is_file():
        return marker
    if (marker / NAME_FILE).is_file():
        return lab_folder((marker / NAME_FILE).read_text("utf-8-sig", "replace").strip())
    return None


def work_folder(path: Path) -> Path:
    """The folder where the lab was started, at or above `path`; or else the folder of `path`."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    # A student may forget to go from the unpacked zip into its folder of starter files.
    places = (folder, *folder.parents, *([folder / RELEASED_WORK] if path.is_dir() else []))
    return next((each for each in places if (each / MARKER).is_dir()), folder)


def runs_folder(path: Path = Path()) -> Path:
    """Where the lab that holds `path` was started; otherwise in the current folder."""
    return work_folder(path if started_lab(path) else Path()) / RUNS


def built_in_with(task: str) -> list[str]:
    return [name for name, lab in _built_in().items() if task in lab.tasks]


@cache
def _built_in() -> dict[str, Lab]:
    return {name: read_lab(name) for name in built_in_labs()}


def _answered_lab(path: Path) -> str:
    from assignment.load.answers import find_answers

    labs = _built_in()
    is_released = any(work_folder(path).glob("torch_lab_kit_*.whl"))  # then it may be another lab
    if len(labs) == 1 and not is_released:
        return next(iter(labs))
    names = sorted({task for lab in labs.values() for task in lab.tasks})
    answers = find_answers(path, names)
    defined = {name for name, program in answers.programs.items() if program.definition}
    # A class is surer evidence than a function: any lab's script may have a training function.
    scores = {
        name: (sum(task[0].isupper() for task in shared), len(shared))
        for name, lab in labs.items()
        if (shared := defined & lab.tasks.keys())
    }
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) == 1:
        return best[0]
    if best:
        cause = f"it holds answers to {' and '.join(best)}"
    elif answers.unreadable:
        cause = answers.unreadable[0].removesuffix(".")
    else:
        cause = "it defines no task of any lab"
    raise UserError(
        f"cannot tell which lab {str(path.resolve())!r} is for ({cause}). Go to the folder that "
        f'has your work. Or name one of {", ".join(labs)} with --lab (in Python, lab="NAME"), '
        "or begin with `lab start LAB`"
        + (". If your lab is not named here, run `pip install *.whl` first" * is_released)
    )
