"""Checks of training and evaluation loops."""
