"""Data sets, the one training loop, and the runs that it leaves on disk."""
