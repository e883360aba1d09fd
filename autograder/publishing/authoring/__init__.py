"""What staff need to write a lab: a scaffold, schemas, and the data behind its tasks."""
