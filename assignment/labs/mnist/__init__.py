"""Lab 1: four ways to classify handwritten digits."""
