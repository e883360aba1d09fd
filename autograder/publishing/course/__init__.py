"""Labs inside an nbgrader course. All but `pinned` needs nbgrader, which is an optional extra."""
