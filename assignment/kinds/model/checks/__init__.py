"""The checks of a task whose answer is a model, a file each."""
