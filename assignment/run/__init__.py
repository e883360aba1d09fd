"""Run each Job in a process of its own, under limits, and bring back its Evidence.

`runner` is the way in. It gets a child from `processes`, and `supervise` and `watch` see it
through. `worker` and `child` are the other side, where torch is imported.
"""
