"""Notice when the student saves their work."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import watchfiles

CODE = {".py", ".ipynb"}
QUIET_MS = 20  # an editor's save is a burst of events, and this much quiet ends it
WAKE_MS = 100


def saves(path: Path) -> Iterator[None]:
    """Yields as soon as the watch is on, and then after each change that may matter."""
    path = path.resolve()
    # The folder is watched, not the file: many editors save by renaming a new file over the old.
    folder = path if path.is_dir() else path.parent
    ordinary = watchfiles.DefaultFilter()

    def matters(change: watchfiles.Change, name: str) -> bool:
        file = Path(name)
        inside = file.relative_to(folder)
        hidden = any(part.startswith(".") for part in inside.parts)
        wanted = file == path or file.suffix.lower() in CODE
        return wanted and not hidden and ordinary(change, str(inside))

    batches = watchfiles.watch(
        folder,
        watch_filter=matters,
        step=QUIET_MS,
        rust_timeout=WAKE_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for number, changes in enumerate(batches):
        if changes or number == 0:
            yield
