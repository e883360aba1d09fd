"""Training runs, alone and side by side."""
