"""Grade many submissions: `grader` makes results, `grade_class` keeps them in a folder."""
