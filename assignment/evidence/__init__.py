"""Plain facts about an answer, sent from the student's process to the one that judges."""
