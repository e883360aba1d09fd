"""Train a model with the recipe of its task, and record what it predicts."""
