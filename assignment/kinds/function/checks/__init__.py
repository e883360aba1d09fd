"""The checks of a function, which compare its results with those of the solution."""
