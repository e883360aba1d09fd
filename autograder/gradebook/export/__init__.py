"""Grades and feedback, in the forms that a spreadsheet or an LMS takes."""
