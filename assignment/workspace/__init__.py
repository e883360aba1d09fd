"""The student's folder and the Python API under the `lab` commands."""
