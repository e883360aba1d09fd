"""A function that trains a model that the kit supplies."""
