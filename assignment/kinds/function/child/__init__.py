"""Call a function on the examples of its contract, and record what it does."""
