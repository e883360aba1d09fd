"""Staff only: rubrics, intake, confinement, batch grading, reports and publishing."""
