"""Where things are in Gradescope's container."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

LAB = "lab"
DATA = "data"


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def source(self) -> Path:
        """The unpacked bundle."""
        return self.root / "source"

    @property
    def lab(self) -> Path:
        return self.source / LAB

    @property
    def data(self) -> Path | None:
        folder = self.source / DATA
        return folder if folder.is_dir() else None

    @property
    def submission(self) -> Path:
        return self.root / "submission"

    @property
    def results(self) -> Path:
        return self.root / "results"

    def keep_downloads_private(self) -> None:
        """A downloaded data set holds the held-out labels."""
        os.environ["LAB_CACHE"] = str(self.source / "downloads")
