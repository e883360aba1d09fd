"""A function that is compared with the solution on examples."""
