"""Which lab a student is working on, so that they need not say."""

from __future__ import annotations

from pathlib import Path

from assignment.contracts.lab import Lab, built_in_labs, read_lab
from assignment.errors import UserError

# `lab start` leaves this folder. It holds a built-in lab's name, or a copy of any other's lab.yaml.
MARKER = ".lab"
NAME_FILE = "name"


def find_lab(path: Path = Path(), lab: str | Path | None = None, task: str | None = None) -> Lab:
    """The lab that is named, or started at `path`, or that has `task`, or that `path` answers."""
    if lab is not None:
        return read_lab(lab)
    started = started_lab(path)
    if started is not None and (task is None or task in started.tasks):
        return started
    if task is None:
        return _answered_lab(path)
    match built_in_with(task):
        case [only]:
            return only
        case []:
            labs = [started] if started else [read_lab(name) for name in built_in_labs()]
            known = "; ".join(f"{each.name} has {', '.join(each.tasks)}" for each in labs)
            raise UserError(f"there is no task {task!r}: {known}")
        case several:
            raise UserError(f"{_names(several)} each have a task {task!r}; choose with --lab")


def started_lab(path: Path) -> Lab | None:
    marker = work_folder(path) / MARKER
    if (marker / "lab.yaml").is_file():
        return read_lab(marker)
    if (marker / NAME_FILE).is_file():
        return read_lab((marker / NAME_FILE).read_text("utf-8-sig", "replace").strip())
    return None


def work_folder(path: Path) -> Path:
    """The folder where the lab was started, at or above `path`; or else the folder of `path`."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    return next((each for each in (folder, *folder.parents) if (each / MARKER).is_dir()), folder)


def built_in_with(task: str) -> list[Lab]:
    return [lab for lab in map(read_lab, built_in_labs()) if task in lab.tasks]


def require_path(path: Path) -> Path:
    if not path.exists():
        raise UserError(f"there is no file or folder {str(path)!r}")
    return path


def _answered_lab(path: Path) -> Lab:
    from assignment.loading.answers import find_answers

    labs = [read_lab(name) for name in built_in_labs()]
    if len(labs) == 1:
        return labs[0]
    programs = find_answers(path, list({name: None for lab in labs for name in lab.tasks})).programs
    defined = {name for name, program in programs.items() if program.definition}
    # A model is surer evidence than a function: any lab's script may have its own `train`.
    scores = [
        (sum(name[0].isupper() for name in shared), len(shared))
        for shared in (defined & lab.tasks.keys() for lab in labs)
    ]
    best = [lab for lab, score in zip(labs, scores, strict=True) if score == max(scores)]
    if len(best) == 1:
        return best[0]
    problems = (each.problem for each in programs.values() if each.problem)
    broken = next((each for each in problems if each.kind != "missing"), None)
    if defined:
        cause = f"it holds answers to {_names(best)}"
    elif broken:
        cause = f"{broken.at}: {broken.message}" if broken.at else broken.message
    else:
        cause = "it defines no task of any lab"
    raise UserError(
        f"cannot tell which lab {str(path.resolve())!r} is for ({cause}). Name one of "
        f"{_names(labs)} with --lab, or begin with `lab start LAB`"
    )


def _names(labs: list[Lab]) -> str:
    return ", ".join(lab.name for lab in labs)
