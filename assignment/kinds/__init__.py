"""The kinds of task. Each is one folder here, and one line in `registry.py`.

A kind's `kind.py` ties its folder together; `common/kind.py` lists what it can provide. Only a
kind's `child` imports torch or runs a student's code.
"""
