"""`lab train` and `lab compare`: from a student's answer and options to stored runs."""
