"""The causes of a crash, with a file for each subject. `table.py` puts the files in order."""
