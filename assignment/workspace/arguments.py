"""Constructor arguments as they are typed on the command line."""

from __future__ import annotations

from collections.abc import Sequence

from assignment.errors import UserError


def parse_arguments(pairs: Sequence[str]) -> dict[str, str]:
    """Split each `NAME=VALUE` that was given with `--arg`."""
    arguments = {}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        name = name.replace("-", "_")
        if not name.isidentifier() or not value:
            raise UserError(f"--arg takes NAME=VALUE, such as hidden_dim=20, not {pair!r}")
        arguments[name] = value
    return arguments
