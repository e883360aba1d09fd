"""The checks of a task whose answer is a model, with a file for each."""
