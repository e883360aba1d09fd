"""The reference solution of the `mnist` lab."""
