"""Where things are in Gradescope's container."""

from __future__ import annotations

import os
from pathlib import Path

LAB = "lab"
DATA = "data"


class Container:
    def __init__(self, root: Path) -> None:
        self.source = root / "source"  # the unpacked bundle
        self.lab = self.source / LAB
        self.data = self.source / DATA if (self.source / DATA).is_dir() else None
        self.submission = root / "submission"
        self.results = root / "results"

    def keep_downloads_private(self) -> None:
        """A downloaded data set holds the held-out labels."""
        os.environ["LAB_CACHE"] = str(self.source / "downloads")
