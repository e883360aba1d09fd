"""Check, inspect, train and submit your PyTorch lab."""

from assignment.command_line import run_commands


def main() -> None:
    run_commands(__name__)
