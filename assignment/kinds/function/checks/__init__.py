"""Checks of functions and data sets, against the results of the solution."""
