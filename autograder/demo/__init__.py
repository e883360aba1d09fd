"""An invented class, for a first look at the grader."""
