"""Judge Evidence against a contract. Checks are pure functions and run no student code."""
