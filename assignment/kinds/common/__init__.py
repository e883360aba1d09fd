"""What every kind of task is built from. Nothing here knows any one kind."""
