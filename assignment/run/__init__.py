"""Run each Job in a process of its own, under limits, and bring back its Evidence.

The trusted side starts at `runner`. It gets a child from `processes`, talks to it in `supervise`
and holds it to its limits in `monitor`. `worker` and `child` are the other side, which has torch.
"""
