"""Invented submissions, and a way to see what loads from them."""

import json
from textwrap import dedent

from assignment.load.answers import find_answers
from assignment.load.execute import load
from tests.intake.layouts import write

TASKS = ["Model", "Other"]


def model(expression="'right'", name="Model"):
    return f"class {name}:\n    def forward(self):\n        return {expression}\n"


def stub(name="Model"):
    return dedent(f'''\
        class {name}:
            """Task."""

            def __init__(self):
                super().__init__()
                # YOUR CODE HERE
                raise NotImplementedError

            def forward(self):
                raise NotImplementedError()
    ''')


def notebook(*cells):
    """A cell is code, or a dict to use as it is."""
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(True)}
        if isinstance(cell, str)
        else cell
        for cell in cells
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def answers_in(folder, files):
    files = {"models.py": dedent(files)} if isinstance(files, str) else files
    return find_answers(write(folder / "work", files), TASKS)


def loaded(answers, name="Model"):
    program = answers.programs[name]
    assert program.problem is None, program.problem
    return load(type(program).model_validate_json(program.model_dump_json()))


def output(answers, name="Model"):
    return loaded(answers, name)().forward()
