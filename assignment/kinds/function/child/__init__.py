"""Observe functions and data sets on the examples of their contract."""
