"""Run each Job in a process of its own, under limits, and bring back its Evidence.

Trusted side: `runner`, `processes`, `supervise`, `watch`, `blame`. Torch side: `worker`, `child`.
"""
