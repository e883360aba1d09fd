"""Labs inside an nbgrader course. Only `pinned` and `grade` can be imported without nbgrader."""
