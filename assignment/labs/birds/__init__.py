"""Lab 2: tell birds from airplanes."""
