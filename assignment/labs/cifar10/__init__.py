"""Lab 3: convolutional networks for ten classes."""
