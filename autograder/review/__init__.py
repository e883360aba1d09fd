"""What `grade` writes for people to read: a page for each student, the TA's page and grades.csv."""
