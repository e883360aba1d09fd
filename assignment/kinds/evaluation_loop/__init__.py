"""A function that measures a model that the kit supplies."""
