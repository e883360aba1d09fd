"""The kinds of task. Each has a folder, and a line in `registry`."""
