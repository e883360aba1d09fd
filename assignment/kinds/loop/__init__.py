"""What the `training_loop` and `evaluation_loop` kinds share. This is not a kind itself."""
