"""A model that the grader trains, and scores by its accuracy."""
