"""How a run's numbers are written, wherever they are shown."""

from __future__ import annotations

SYNTHETIC_MARK = "SYNTHETIC DATA"


def as_share(share: float) -> str:
    return f"{share:.2%}"


def as_loss(loss: float) -> str:
    return f"{loss:.4f}" if 1e-3 <= loss < 1000 else f"{loss:.1e}"


def as_value(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
