"""From a download of a whole class to one folder for each student.

`download.read_class` lists the files (`tree`), tells whose they are (a module for each LMS, and
`plain`), and puts each student's in a folder of their own (`unpacking`).
"""
