"""Run an answer and record what it does. This is the only code that touches live answers."""
