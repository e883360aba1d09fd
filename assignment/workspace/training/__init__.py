"""`lab train` and `lab compare`: train a student's model, and put stored runs side by side."""
