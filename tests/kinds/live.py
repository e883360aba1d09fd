"""Check source as a notebook does: run it as a cell, and pass the object to `assignment.check`."""

import itertools
import linecache

import assignment

CELL_NUMBERS = itertools.count(1)


def run_cell(source):
    name, namespace = f"<cell {next(CELL_NUMBERS)}>", {"__name__": "__main__"}
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace


def checked_live(source, task, lab):
    return assignment.check(run_cell(source)[task], lab=lab, show=False).result.tasks[task]
