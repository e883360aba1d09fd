"""Train a model, store the run, and put runs side by side."""
