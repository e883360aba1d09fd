"""A `Dataset` class, compared with the solution on examples as a function is."""
