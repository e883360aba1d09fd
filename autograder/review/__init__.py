"""The pages that `grade` writes: one for each student and one for the TA."""
