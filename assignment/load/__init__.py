"""From a student's files to the object that one task asks for.

`answers.find_answers` reads the files and runs nothing: `listing` finds them, `cells` and `chunks`
cut them into statements, `script` works out what each does, and `slicing` keeps what a task needs.
The result is a `Program`, which `execute.load` runs in the student's own process.
"""
