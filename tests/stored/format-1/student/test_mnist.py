"""Run `pytest` here for one test per task and check. There is nothing to edit in this file."""

from assignment.workspace.pytest_checks import checks_beside

test_check = checks_beside(__file__)
