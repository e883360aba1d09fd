"""Observations of a task whose answer is a model."""
