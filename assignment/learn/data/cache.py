"""Where downloaded and decoded data is kept."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("LAB_CACHE") or platformdirs.user_cache_path("torch-lab-kit"))
