"""The reference solution of the `birds` lab."""
