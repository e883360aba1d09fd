"""A lab's hidden side, and the records that `grade` stores."""
