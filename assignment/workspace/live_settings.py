"""A notebook's global value as text, so that a run's fingerprint follows the settings it read."""

from __future__ import annotations

import dataclasses
import inspect
import sys
from argparse import Namespace
from types import SimpleNamespace

PLAIN = (int, float, str, tuple, list, dict)


def setting_text(name: str, value: object) -> str | None:
    """None for what is no setting, such as a module, a tensor, or a function under its own name."""
    if isinstance(value, PLAIN):
        return repr(value)
    is_own = getattr(value, "__module__", None) == "__main__"
    is_config = isinstance(value, Namespace | SimpleNamespace) or dataclasses.is_dataclass(value)
    if inspect.isroutine(value) or (inspect.isclass(value) and not is_own):
        given = getattr(value, "__name__", name)
        return None if given == name else given  # as in `ACTIVATION = torch.relu`
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.nn.Module):
        return repr(value)
    if is_own or is_config:
        fields = getattr(value, "__dict__", {}).items()
        texts = ((key, setting_text(key, it)) for key, it in fields if _is_field(key, it))
        return ", ".join(f"{key}={text}" for key, text in texts if text) or None
    return None


def _is_field(name: str, value: object) -> bool:
    return not name.startswith("_") and (isinstance(value, PLAIN) or inspect.isroutine(value))
