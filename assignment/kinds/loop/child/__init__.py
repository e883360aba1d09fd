"""Observe a training or evaluation loop at work on a model of the kit."""
