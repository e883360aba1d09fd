"""Results as a student sees them, in a terminal or a notebook."""
