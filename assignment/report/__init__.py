"""A result or a training run as people see it: in a terminal, in HTML and as plots."""
