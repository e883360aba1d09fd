"""Grade a class, hand grades back, and publish labs."""

from assignment.command_line import run_commands


def main() -> None:
    run_commands(__name__)
